package cli_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"runner/runner/cli"
)

var updateDiagnostics = flag.Bool("update-diagnostics", false, "rewrite testdata/diagnostics/*.want")

const (
	jobFile    = "jobs.d/job.yaml"
	configFile = "jobs.d/_config.yaml"
)

// savedFiles is a workspace: texts by their paths.
type savedFiles map[string]string

// run saves the files, and runs a command in their folder.
func (files savedFiles) run(t *testing.T, args ...string) (stdout string, code int) {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, log strings.Builder
	code = cli.Main(append(args, "--jobs", root+"/jobs.d", "--now", "2027-01-04T08:00:00+08:00"), &out, &log)
	t.Log(log.String())
	return strings.ReplaceAll(out.String(), root+"/", ""), code
}

// fakeToken takes the place of FAKE, so that the repository holds nothing that looks like a credential.
var fakeToken = strings.Repeat("0a", 24)

// diagnosticCase reads NAME.yaml as the job, and the case's other files by their endings. A first line of
// "# copies: N" adds so many jobs like it.
func diagnosticCase(stem string) savedFiles {
	files := savedFiles{"prompts/empty.md": "\n"}
	for ending, path := range map[string]string{".yaml": jobFile, ".yml": "jobs.d/job.yml", ".config": configFile,
		".tests": "jobs.d/job.test.yaml", ".md": "prompts/prompt.md"} {
		if text, err := os.ReadFile(stem + ending); err == nil {
			files[path] = strings.ReplaceAll(string(text), "FAKE", fakeToken)
		}
	}
	var copies int
	_, _ = fmt.Sscanf(files[jobFile], "# copies: %d", &copies) // most cases have none
	for i := range copies {
		files[fmt.Sprintf("jobs.d/job%d.yaml", i)] = files[jobFile]
	}
	return files
}

var findingLine = regexp.MustCompile(`(?m)^\S+:\d+:\d+: .* \[([\w-]+)\]\n`)

// NAME.want holds the lines expected of a case. Those named warn-… have only warnings.
func TestDiagnostics(t *testing.T) {
	cases, _ := filepath.Glob("../../testdata/diagnostics/*.yaml")
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range cases {
		stem := strings.TrimSuffix(path, ".yaml")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			files := diagnosticCase(stem)
			out, code := files.run(t, "validate")
			got := strings.Join(findingLine.FindAllString(out, -1), "")
			if *updateDiagnostics {
				if err := os.WriteFile(stem+".want", []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(stem + ".want"); err != nil || got != string(want) || got == "" {
				t.Fatalf("got:\n%swant (%v):\n%s", got, err, want)
			}
			if strings.Contains(out, fakeToken) {
				t.Errorf("a credential is shown:\n%s", out)
			}
			warns := strings.HasPrefix(filepath.Base(stem), "warn-")
			if code != map[bool]int{true: 0, false: 1}[warns] {
				t.Errorf("exit %d", code)
			}
			if warns {
				checkSilencing(t, files, findingLine.FindStringSubmatch(got)[1])
			}
		})
	}
}

// checkSilencing holds a warning to --strict, which fails unless a comment names its rule.
func checkSilencing(t *testing.T, files savedFiles, rule string) {
	job := files[jobFile]
	for _, c := range []struct {
		inJob, config string
		code          int
	}{
		{"", "", 1},
		{"# runner: ignore " + rule + "s", "", 1},
		{"# runner: ignore " + rule, "", 0},
		{"id: mine #runner: ignore other, " + rule, "", 0},
		{"", "# runner: ignore " + rule, 0},
	} {
		files[jobFile], files[configFile] = job+c.inJob, c.config
		if out, code := files.run(t, "validate", "--strict"); code != c.code || (out == "") != (code == 0) {
			t.Errorf("%+v: exit %d:\n%s", c, code, out)
		}
	}
}

func TestNoCommentSilencesAnError(t *testing.T) {
	if out, code := (savedFiles{jobFile: "sink: {type: stdout}\ncolour: red # runner: ignore unknown-key"}).run(t, "validate"); code != 1 {
		t.Errorf("exit %d:\n%s", code, out)
	}
}

func TestFindingFormats(t *testing.T) {
	files := savedFiles{"jobs.d/早,报.yaml": "sink: {type: stdout, name: 群, if_unsure: 5%}\n"}
	const message = `if_unsure cannot be "5%"; use one of: hold, resend`
	quoted, _ := json.Marshal(message)
	for format, parts := range map[string][]string{
		"text": {"jobs.d/早,报.yaml:1:42: error: " + message + " [value]\n    1 | sink: {type: stdout, name: 群, if_unsure: 5%}\n      | " +
			strings.Repeat(" ", 42) + "^\n"},
		"json":   {`{"path":"jobs.d/早,报.yaml","line":1,"column":42,"severity":"error","rule":"value","message":` + string(quoted) + "}\n"},
		"github": {`::error file=jobs.d/早%2C报.yaml,line=1,col=42,title=value::if_unsure cannot be "5%25"; use one of: hold, resend` + "\n"},
		"sarif": {`"version":"2.1.0"`, `"rules":[{"id":"value"}]`, `"columnKind":"unicodeCodePoints"`,
			`{"ruleId":"value","level":"error","message":{"text":` + string(quoted),
			`jobs.d/%E6%97%A9,%E6%8A%A5.yaml"},"region":{"startLine":1,"startColumn":42}`},
	} {
		out, code := files.run(t, "validate", "--format", format)
		for _, part := range parts {
			if code != 1 || !strings.Contains(out, part) || len(parts) == 1 && out != part {
				t.Errorf("%s: exit %d, got:\n%swant:\n%s", format, code, out, part)
			}
		}
	}
	clean := savedFiles{jobFile: "sink: {type: stdout}"}
	if out, code := clean.run(t, "validate", "--format", "sarif"); code != 0 || !json.Valid([]byte(out)) || !strings.Contains(out, `"results":[]`) {
		t.Errorf("without findings: exit %d, %s", code, out)
	}
	if _, code := clean.run(t, "validate", "--format", "xml"); code != 2 {
		t.Errorf("an unknown format: exit %d", code)
	}
}
