package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"runner/runner/cli"
	"runner/runner/jobtest"
	"runner/spec"
)

// exampleContext is what the manual's examples may refer to, besides the repository's own files.
var exampleContext = savedFiles{
	configFile: `
models: {default: &m {type: openai, url: "${URL}", name: m}, local: *m}
sinks: {team: {type: dingtalk, url: "${URL}"}, ops: {type: wecom, url: "${URL}"}}
tools: {search: {type: search, url: "${URL}"}}
people: {alice: {dingtalk: "1"}}`,
	"prompts/news.md":      "{{ data .items }}",
	"prompts/report.md":    "{{ data .items }}",
	"prompts/triage.md":    "{{ data .items }}",
	"calendars/2028.json":  `{"year": 2028, "days": [{"name": "元旦", "date": "2028-01-01", "isOffDay": true}]}`,
	"calendars/office.ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Closed\nDTSTART;VALUE=DATE:20270708\nEND:VEVENT\nEND:VCALENDAR\n",
}

var (
	codeBlock  = regexp.MustCompile("(?ms)^ *```(\\w*)[^\n]*\n(.*?)^ *```")
	namedFile  = regexp.MustCompile(`^\s*# (\S+\.ya?ml)\b`)
	holdsAnyOf = regexp.MustCompile(`(?m)^(schedule|source|sinks?|models?|prompt): `)
)

// An example whose first line is a comment with a path is that whole file. Any other is a part of a job, of the config
// or of a test case.
func TestExamplesInTheManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	checked := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := spec.ReadText(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range codeBlock.FindAllStringSubmatchIndex(text, -1) {
			language, example := text[block[2]:block[3]], text[block[4]:block[5]]
			place := fmt.Sprintf("%s:%d", filepath.Base(page), strings.Count(text[:block[4]], "\n"))
			if language == "yaml" || language == "yml" {
				checked++
				if problems := checkExample(example); problems != "" {
					t.Errorf("%s:\n%s", place, problems)
				}
			} else if language == "" && holdsAnyOf.MatchString(example) {
				t.Errorf("%s: mark the block as yaml, so that it is checked", place)
			}
		}
	}
	if checked == 0 {
		t.Error("there are no examples")
	}
}

func TestWrongExamplesFail(t *testing.T) {
	for _, example := range []string{"jiter: 2m", "sink: taem", "limits: {seen_day: 3}", "replies: {txt: a}", "- {name: a, fire: b}", "a: [",
		"on: push", "# jobs.d/a.yaml\njitter: 2m", "# jobs.d/_config.yaml\nsink: team", "# jobs.d/hello.test.yaml\n- {name: a, fires: soon}"} {
		if checkExample(example) == "" {
			t.Errorf("%q passes", example)
		}
	}
}

func checkExample(example string) string {
	var data any
	if err := yaml.Unmarshal([]byte(example), &data); err != nil {
		return err.Error()
	}
	if named := namedFile.FindStringSubmatch(example); named != nil {
		if !strings.HasPrefix(named[1], "jobs.d/") { // another program's file
			return ""
		}
		return loadExample(named[1], example)
	}
	const testFile = "jobs.d/job.test.yaml"
	keys, isMapping := data.(map[string]any)
	if !isMapping {
		return loadExample(testFile, example)
	}
	job := example
	for key, value := range map[string]string{"sink": "team", "timezone": "UTC", "prompt": "prompts/news.md"} {
		if keys[key] == nil {
			job += "\n" + key + ": " + value
		}
	}
	var nearest string
	for path, text := range (savedFiles{jobFile: job, configFile: example, testFile: "- name: a\n  " + strings.ReplaceAll(example, "\n", "\n  ")}) {
		problems := loadExample(path, text)
		if problems == "" {
			return ""
		}
		if nearest == "" || len(problems) < len(nearest) {
			nearest = problems
		}
	}
	return nearest
}

func loadExample(path, text string) string {
	loader := &spec.Loader{Catalog: cli.Catalog, Dir: "jobs.d", Read: func(name string) (string, error) {
		if name == path {
			return text, nil
		}
		if supplied, has := exampleContext[name]; has {
			return supplied, nil
		}
		saved, err := os.ReadFile("../../" + name)
		return string(saved), err
	}}
	config, problems := loader.Config()
	if name, isTest := spec.TestedJob(strings.TrimPrefix(path, "jobs.d/")); isTest {
		if job, own := loader.Job(config, "jobs.d/"+name+".yaml"); !own.Failed() {
			return jobtest.Check(loader, job, path).Summary()
		}
		_, problems = loader.Tests(path)
	} else if path != configFile {
		_, problems = loader.Job(config, path)
	}
	return problems.Summary()
}
