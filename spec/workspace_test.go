package spec_test

import (
	"io/fs"
	"testing"

	"runner/spec"
)

// reader, asker and poster stand in for the kinds, which live above this package.
type reader struct {
	Path spec.Template `yaml:"path" validate:"required"`
}

func (*reader) Check(*spec.Checker) {}

type asker struct {
	Name        spec.Text   `yaml:"name" validate:"required"`
	Key         spec.Secret `yaml:"key"`
	Temperature *float64    `yaml:"temperature" validate:"min=0,max=2"`
}

func (*asker) Check(*spec.Checker) {}

type poster struct {
	URL     spec.Template            `yaml:"url" validate:"required"`
	Secret  spec.Secret              `yaml:"secret"`
	Sign    bool                     `yaml:"sign"`
	Headers map[string]spec.Template `yaml:"headers"`
	Body    spec.Tree[spec.Template] `yaml:"body"`
}

func (*poster) Check(*spec.Checker) {}

type printer struct{}

func (*printer) Check(*spec.Checker) {}

var catalog = &spec.Catalog{
	Sources: spec.Kinds{"file": func() spec.Kind { return &reader{} }},
	Models:  spec.Kinds{"openai": func() spec.Kind { return &asker{} }},
	Sinks:   spec.Kinds{"webhook": func() spec.Kind { return &poster{} }, "stdout": func() spec.Kind { return &printer{} }},
	Compile: func(*spec.Job) spec.Diagnostics { return nil },
}

const (
	jobPath    = "jobs.d/job.yaml"
	configPath = "jobs.d/_config.yaml"
)

// workspace holds files by their paths.
type workspace map[string]string

func (w workspace) loader() *spec.Loader {
	return &spec.Loader{Catalog: catalog, Dir: "jobs.d", Read: func(path string) (string, error) {
		if text, exists := w[path]; exists {
			return text, nil
		}
		return "", fs.ErrNotExist
	}}
}

func (w workspace) load() (*spec.Job, spec.Diagnostics) {
	loader := w.loader()
	config, ofConfig := loader.Config()
	job, ofJob := loader.Job(config, jobPath)
	return job, append(ofConfig, ofJob...)
}

func (w workspace) job(t *testing.T) *spec.Job {
	t.Helper()
	job, problems := w.load()
	if len(problems) > 0 {
		t.Fatalf("the job does not load:\n%s", problems.Summary())
	}
	return job
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
