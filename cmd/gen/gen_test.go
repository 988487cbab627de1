package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"runner/spec"
)

const root = "../.."

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return text
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(root)
	must(t, err)
	for path, want := range files {
		if !bytes.Equal(read(t, filepath.Join(root, path)), want) {
			t.Errorf("%s is stale; run make generate", path)
		}
	}
}

func TestKeyWithoutDescriptionFails(t *testing.T) {
	b := &builder{comments: &comments{root: t.TempDir()}, page: &reference{}}
	b.document("budget", reflect.TypeFor[spec.Budget]())
	if len(b.problems) != 2 || !strings.Contains(b.problems[0].Error(), "Budget.Run") {
		t.Errorf("got %v", b.problems)
	}
}

// validator holds YAML texts to one of the saved schemas.
func validator(t *testing.T, name string) func([]byte) error {
	var saved schema
	must(t, json.Unmarshal(read(t, root+"/schemas/"+name+".schema.json"), &saved))
	resolved, err := saved.Resolve(nil)
	must(t, err)
	return func(text []byte) error {
		var data any
		must(t, yaml.Unmarshal(text, &data))
		asJSON, err := json.Marshal(data) // makes bare dates text, as they are to an editor
		must(t, err)
		must(t, json.Unmarshal(asJSON, &data))
		return resolved.Validate(data)
	}
}

func TestSchemas(t *testing.T) {
	job, config, test := validator(t, "job"), validator(t, "config"), validator(t, "test")
	shipped, _ := filepath.Glob(root + "/jobs.d/*.yaml")
	if len(shipped) == 0 {
		t.Fatal("there are no shipped jobs")
	}
	for _, path := range shipped {
		validate := config
		if _, isJob := spec.JobName(filepath.Base(path)); isJob {
			validate = job
		} else if _, isTest := spec.TestedJob(filepath.Base(path)); isTest {
			validate = test
		}
		if err := validate(read(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	// Each text passes, and fails once a part of it is replaced.
	for _, c := range []struct {
		validate          func([]byte) error
		text, part, wrong string
	}{
		{job, "{sink: team, jitter: 2m}", "jitter", "jiter"},
		{job, "{sink: team, jitter: 2m}", "2m", "2"},
		{job, "{sink: team, x-base: 1}", "x-base", "base"},
		{job, "{sink: team, mode: paused}", "paused", "pause"},
		{job, "{id: a, sink: team}", ", sink: team", ""},
		{job, "sink: [team]", "team", ""},
		{job, "sink: [team, {use: ops, title: t}]", "title", "titel"},
		{job, "sink: {use: ops, keyword: k}", "use: ops, ", ""},
		{job, "sink: {type: file, path: p}", "file", "fiel"},
		{job, "sink: {type: file, path: p}", ", path: p", ""},
		{job, "sink: {type: dingtalk, url: u, secret: s}", "dingtalk", "slack"},
		{job, "sink: {type: stdout, fallback: {type: stdout, title: t}}", "title", "titel"},
		{job, "{sink: s, source: {type: feed, url: [a, b], limit: 1}}", "1", "0"},
		{job, "{sink: s, prompt: {text: t}}", "text", "txt"},
		{job, "{sink: s, trigger: {type: file, path: p, settle: 1s}}", "settle", "timeout"},
		{job, "{sink: s, for_each: {a: , b: {n: 1}}}", "{n: 1}", "1"},
		{config, "defaults: {timezone: UTC}", "timezone", "timezoen"},
		{config, "models: {m: {type: openai, max_tokens: 9}}", "max_tokens", "max_token"},
		{config, "sinks: {s: {type: dingtalk}}", "type", "use"},
		{config, "calendars: {c: {work: 2027-07-10}}", "work", "wrok"},
		{test, "- {name: n, expect: {sinks: {team: {contains: a}}}}", "contains", "contain"},
	} {
		if err := c.validate([]byte(c.text)); err != nil {
			t.Errorf("%s: %v", c.text, err)
		}
		if wrong := strings.Replace(c.text, c.part, c.wrong, 1); c.validate([]byte(wrong)) == nil {
			t.Errorf("%s passes", wrong)
		}
	}
}
