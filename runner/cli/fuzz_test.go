package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"runner/runner/cli"
	"runner/spec"
)

// FuzzLoader reads a text as a job, a config and a test file. It is here, and not in spec, to have the real kinds.
func FuzzLoader(f *testing.F) {
	for _, pattern := range []string{"../../testdata/diagnostics/*.yaml", "../../testdata/diagnostics/*.config", "../../jobs.d/*.yaml"} {
		seeds, _ := filepath.Glob(pattern)
		for _, path := range seeds {
			text, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(string(text))
		}
	}
	now := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		for _, files := range []savedFiles{
			{configFile: exampleContext[configFile], jobFile: text},
			{configFile: text, jobFile: "{prompt: {text: hi}, sink: team}"},
		} {
			loader := &spec.Loader{Catalog: cli.Catalog, Dir: "jobs.d", Read: func(name string) (string, error) {
				if saved, has := files[name]; has {
					return saved, nil
				}
				return "", fs.ErrNotExist
			}}
			config, problems := loader.Config()
			job, own := loader.Job(config, jobFile)
			if !own.Failed() {
				own = append(own, job.Advise(now)...)
			}
			_, asTests := loader.Tests(jobFile)
			for _, d := range append(append(problems, own...), asTests...) {
				if d.At.File == nil || d.At.Line < 1 || d.At.Column < 1 || d.Rule == "" || d.Message == "" {
					t.Errorf("a diagnostic lacks its place, rule or message: %+v", d)
				}
			}
		}
	})
}
