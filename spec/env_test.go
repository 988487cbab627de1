package spec_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"runner/spec"
)

func TestParseEnv(t *testing.T) {
	env, problems := spec.ParseEnv(`# a comment

PLAIN=a b
export SPACED = x
WHOLE=p$ss#word${X}=
COMMENTED=v # why
BLANK= # nothing
HASH=#abc
SINGLE='a \n "b" # c' # why
DOUBLE="a\n\"b\" \\ \$c \d"
LINES="one
two"
LAST=1
LAST=2`)
	want := map[string]string{
		"PLAIN": "a b", "SPACED": "x", "WHOLE": "p$ss#word${X}=", "COMMENTED": "v", "BLANK": "", "HASH": "#abc",
		"SINGLE": `a \n "b" # c`, "DOUBLE": "a\n\"b\" \\ $c \\d", "LINES": "one\ntwo", "LAST": "2",
	}
	if len(problems) > 0 || !maps.Equal(env.Saved, want) {
		t.Errorf("got %q\nwant %q\n%s", env.Saved, want, problems.Summary())
	}
}

func TestParseEnvProblemsShowNoSecret(t *testing.T) {
	env, problems := spec.ParseEnv("A='one\ntwo'\nhunter2\nB=\"hunter2\nC=3\n")
	equal(t, "problems", problems.Summary(), `.env:3:1: error: this line is not NAME=value; start a comment with #
.env:4:1: error: the value of B opens a quote, so it must end with that quote`)
	equal(t, "excerpt", problems[0].At.File.Line(3), "")
	equal(t, "later value", env.Saved["C"], "3")
}

func TestEnvText(t *testing.T) {
	t.Setenv("TEST_BOTH", "process")
	env := spec.Env{Saved: map[string]string{"TEST_BOTH": "saved", "TEST_A": "a", "TEST_EMPTY": "", "TEST_NESTED": "${TEST_A}"}}
	for text, want := range map[spec.Text]string{
		"${TEST_BOTH}":                  "process",
		"x${TEST_A}${TEST_A:-d}y":       "xaay",
		"${TEST_EMPTY:-http://h:1/a-b}": "http://h:1/a-b",
		"${TEST_UNSET:-}":               "",
		"${TEST_NESTED}":                "${TEST_A}",
		"$${TEST_A} $TEST_A $$ }":       "${TEST_A} $TEST_A $$ }",
	} {
		got, err := env.Text(text)
		equal(t, string(text), err, nil)
		equal(t, string(text), got, want)
	}
	for _, name := range []string{"TEST_UNSET", "TEST_EMPTY"} {
		_, err := env.Text(spec.Text("a ${" + name + "}"))
		if unset, ok := errors.AsType[*spec.UnsetError](err); !ok || unset.Name != name {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSegments(t *testing.T) {
	segments, err := spec.Text("a${B:-c}d").Segments()
	if err != nil || len(segments) != 3 {
		t.Fatalf("got %v, %v", segments, err)
	}
	equal(t, "literals", segments[0].Literal+segments[2].Literal, "ad")
	equal(t, "variable", *segments[1].Variable, spec.Variable{Name: "B", Default: "c", HasDefault: true})
	for _, text := range []spec.Text{"${", "${A", "${}", "${1A}", "${A B}", "${A-b}", "${A:-${B}}"} {
		if _, err := text.Segments(); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestAnyTextCanBeEscaped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("${}:-A中"))).Draw(t, "text")
		if got, err := (spec.Env{}).Text(spec.Text(strings.ReplaceAll(text, "${", "$${"))); err != nil || got != text {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
