package scaffold_test

import (
	"encoding/json"
	"strings"
	"testing"

	"runner/runner/scaffold"
)

// check holds the clock, since some warnings depend on it.
func (f folder) check() {
	f.Helper()
	f.run("validate", "--strict", "--now", "2027-01-04T00:00:00Z")
	f.run("test")
}

func TestNewWorkspaceWorksOffline(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	f := newFolder(t, "new")
	f.run("init", f.root)
	f.check()
	f.holds(f.run("once", "hello"), "A job is one YAML file")
	f.holds(f.read(".gitignore"), ".env\n", ".runner/\n")
	f.holds(f.read(".env.example"), "\nOPENAI_API_KEY=\n", "\n#OPENAI_MODEL=", "!DINGTALK")
	f.holds(f.run("init"), "unchanged", "!created", "!extended", "!kept")
}

func TestSchemaLinesLeadToSchemas(t *testing.T) {
	f := newFolder(t, "new")
	f.run("init")
	for _, name := range []string{"hello.yaml", "hello.test.yaml", "_config.yaml"} {
		first, _, _ := strings.Cut(f.read("jobs.d/"+name), "\n")
		if schema := strings.TrimPrefix(first, "# yaml-language-server: $schema="); !json.Valid([]byte(f.read("jobs.d/" + schema))) {
			t.Errorf("%s is no JSON", schema)
		}
	}
}

func TestEveryExampleStandsAlone(t *testing.T) {
	for _, name := range scaffold.Examples() {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, "new")
			f.holds(f.run("init", "--example", name), name+".yaml", name+".test.yaml")
			f.check()
		})
	}
}

func TestExamplesAddUp(t *testing.T) {
	f := newFolder(t, "new")
	for _, name := range scaffold.Examples() {
		f.holds(f.run("init", "--example", name), "!kept")
	}
	f.check()
}

func TestWhatIsThereStays(t *testing.T) {
	f := newFolder(t, "mine")
	const head, tail = "# mine\r\nsinks: # where to\r\n", "    team:   {type: stdout}\r\n"
	f.write("jobs.d/_config.yml", head+tail)
	f.write("jobs.d/mine.yaml", "sink: team")
	f.write("prompts/etl-analysis.md", "My words")
	f.write(".gitignore", "*.log")
	f.holds(f.run("init", "--example", "etl-analysis"), "etl-sync.yaml", "kept", "!hello", "!workflows")
	f.holds(f.read("jobs.d/_config.yml"), head+"    ops: {", tail, "models:\r\n", "!dingtalk", "!defaults", "!people")
	f.holds(f.read("prompts/etl-analysis.md"), "My words")
	f.holds(f.read(".gitignore"), "*.log\n.env\n")
	f.holds(f.read(".env.example"), "ETL_COMMAND=", "WECOM_URL=", "!DINGTALK")
	f.run("validate")
}

func TestEntriesWithoutAPlaceAreShown(t *testing.T) {
	f := newFolder(t, "mine")
	const config = "sinks: {mine: {type: stdout}}\nmodels: {default: {type: command, run: [cat]}}\n"
	f.write("jobs.d/_config.yaml", config)
	_, notes := f.exits(0, "init", "--example", "reminder")
	f.holds(notes, "merge these", "type: dingtalk")
	if got := f.read("jobs.d/_config.yaml"); got != config {
		t.Errorf("the config became %q", got)
	}
}

func TestUnknownExample(t *testing.T) {
	f := newFolder(t, "new")
	written, complaint := f.exits(2, "init", "--example", "remindr")
	f.holds(written+complaint, "reminder", "!created")
}
