package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"runner/spec"
)

func TestAliasesAreBounded(t *testing.T) {
	nest := func(first, next string) string {
		text := "x-0: &a0 " + first + "\n"
		for i := 1; i <= 12; i++ {
			text += fmt.Sprintf("x-%d: &a%[1]d "+next+"\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		}
		return text
	}
	for name, text := range map[string]string{
		"lists":      nest("[1]", "[%s]") + "sink: {type: webhook, url: u, body: *a12}",
		"merges":     nest("{type: stdout}", "{<<: [%s]}") + "sink: *a12",
		"long text":  "x-a: &a {type: stdout, title: '" + strings.Repeat("{{.date}}", 1000) + "'}\nsink: [" + strings.Repeat("*a,", 1000) + "]",
		"cycle":      "sink: {type: webhook, url: u, body: &self [*self]}",
		"self merge": "sink: &self {type: stdout, <<: *self}",
		"fallbacks":  "sink: {type: stdout}\nsource: &self {type: file, path: p, fallback: *self}",
	} {
		t.Run(name, func(t *testing.T) {
			asDefaults := "defaults:\n  " + strings.ReplaceAll(text, "\n", "\n  ") + "\ncalendars: {c: {}}"
			for _, files := range []workspace{{jobPath: text}, {configPath: asDefaults, jobPath: "sink: {type: stdout}"}} {
				if _, problems := files.load(); len(problems) != 1 || problems[0].Rule != "limit" {
					t.Errorf("got %d problems: %.500s", len(problems), problems.Summary())
				}
			}
		})
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"timeout", "timezone", "sink", "title", "tls", "time", "url", "uid"}
	for got, want := range map[string]string{
		"timezoen": `did you mean "timezone"?`,
		"SINK":     `did you mean "sink"?`,
		"colour":   "use one of: sink, time, timeout, timezone, title, tls, uid, url",
		"titel":    `did you mean "title"?`,
		"ulr":      `did you mean "url"?`,
	} {
		equal(t, got, spec.Suggest(got, names), want)
	}
}
