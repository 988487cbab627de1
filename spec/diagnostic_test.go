package spec_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runner/spec"
)

var update = flag.Bool("update", false, "rewrite the expected diagnostics")

// A case is NAME.yaml, the lines expected of it in NAME.want, and perhaps a config in NAME.config.
func TestDiagnostics(t *testing.T) {
	cases, _ := filepath.Glob("../testdata/diagnostics/*.yaml")
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range cases {
		stem := strings.TrimSuffix(path, ".yaml")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			job, err := spec.ReadText(path)
			if err != nil {
				t.Fatal(err)
			}
			files := workspace{jobPath: job, "prompts/empty.md": "\n"}
			if config, err := spec.ReadText(stem + ".config"); err == nil {
				files[configPath] = config
			}
			_, problems := files.load()
			got := problems.Summary() + "\n"
			if *update {
				if err := os.WriteFile(stem+".want", []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := spec.ReadText(stem + ".want"); err != nil || got != want || !problems.Failed() {
				t.Errorf("got:\n%swant (%v):\n%s", got, err, want)
			}
		})
	}
}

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
		"cycle":      "sink: {type: webhook, url: u, body: &self [*self]}",
		"self merge": "sink: &self {type: stdout, <<: *self}",
		"fallbacks":  "sink: {type: stdout}\nsource: &self {type: file, path: p, fallback: *self}",
	} {
		t.Run(name, func(t *testing.T) {
			_, problems := workspace{jobPath: text}.load()
			if len(problems) != 1 || problems[0].Rule != "limit" {
				t.Errorf("got %d problems: %.500s", len(problems), problems.Summary())
			}
		})
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"timeout", "timezone", "sink"}
	for got, want := range map[string]string{
		"timezoen": `did you mean "timezone"?`,
		"SINK":     `did you mean "sink"?`,
		"colour":   "use one of: sink, timeout, timezone",
	} {
		equal(t, got, spec.Suggest(got, names), want)
	}
}
