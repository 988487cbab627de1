package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

type account struct {
	record
	Output string
	Steps  []struct {
		Stage, Name string
		Started     time.Time
	}
	Receipts []struct {
		Sink, Status string
		Attempts     int
	}
}

func (w *workspace) show(run string) account {
	w.t.Helper()
	return only(w.t, lines[account](w.run(0, "show", run, "--json")))
}

func TestBadUsageExitsWith2(t *testing.T) {
	w := newWorkspace(t)
	w.job("news", newsJob)
	for line, hint := range map[string]string{
		"onec":                "once",
		"once":                "--help",
		"once nwes":           "news",
		"once news --dryrun":  "--dryrun",
		"tick --now tomorrow": "2027-01-04T09:00:00+08:00",
		"tick news":           "--help",
		"next -n 0":           "from 1",
		"next nwes":           "news",
		"status nwes":         "news",
		"history nwes":        "news",
		"show 7":              "runner history",
		"validate absent":     "absent",
		"completion tcsh":     "tcsh",
	} {
		out := w.run(2, strings.Fields(line)...)
		wantText(t, out.stderr, hint)
		wantEqual(t, line+": stdout", out.stdout, "")
	}
}

func TestEveryHelpHasAnExample(t *testing.T) {
	w := newWorkspace(t)
	help := w.run(0, "--help").stdout
	wantText(t, help, "Examples:\n  runner ")
	_, list, _ := strings.Cut(help, "Available Commands:")
	list, _, _ = strings.Cut(list, "\n\n")
	wantText(t, list, "validate", "once", "tick", "daemon", "next", "status", "history", "show", "version", "completion")
	for line := range strings.Lines(strings.TrimSpace(list)) {
		if command := strings.Fields(line)[0]; command != "help" {
			help := w.run(0, command, "--help").stdout
			if !regexp.MustCompile(`Examples:\n.*runner .*` + command).MatchString(help) {
				t.Errorf("%s has no example:\n%s", command, help)
			}
		}
	}
}

func TestCompletion(t *testing.T) {
	w := newWorkspace(t)
	w.job("team/news", newsJob)
	for _, shell := range []string{"bash", "zsh", "fish"} {
		wantText(t, w.run(0, "completion", shell).stdout, "__complete")
	}
	for _, command := range []string{"once", "next", "status", "history"} {
		wantEqual(t, command, w.run(0, "__complete", command, "").stdout, "team/news\n:4\n")
	}
}

func TestVersion(t *testing.T) {
	w := emptyWorkspace(t)
	version := only(t, lines[struct{ Version string }](w.run(0, "version", "--json"))).Version
	wantText(t, w.run(0, "version").stdout, "runner "+version+" (go")
}

func TestNextIsStrictlyAfterNow(t *testing.T) {
	w := newWorkspace(t)
	w.job("news", newsJob)
	slot := func(day int) string {
		return fmt.Sprintf(`{"job":"news","slot":%q,"due":%[1]q}`+"\n", instant(day, "09:00"))
	}
	wantEqual(t, "next", w.run(0, "next", "-n", "2", "--json", at(4, "09:00")).stdout, slot(5)+slot(6))
	wantText(t, w.run(0, "next", at(4, "08:00")).stdout, "Mon 2027-01-04 09:00", "Asia/Shanghai")
	wantEqual(t, "state exists", w.exists(".runner"), false)
}

func TestStatusHistoryAndShow(t *testing.T) {
	w := newNews(t)
	w.job("broken", "sink: nowhere")
	wantEqual(t, "status", w.status("news").Status, "new")
	wantEqual(t, "status", w.status("broken").Status, "invalid")
	run := w.once("ok", "news", at(4, "09:00"))

	health := w.status("news", at(4, "10:00"))
	wantList(t, "health", []string{health.Job, health.Status, health.Last.ID, health.Next}, "news", "ok", run.ID, instant(5, "09:00"))

	fields := only(t, lines[map[string]json.RawMessage](w.run(0, "history", "--json")))
	for name, want := range map[string]string{
		"id": `"` + run.ID + `"`, "job": `"news"`, "slot": `"` + instant(4, "09:00") + `"`, "status": `"ok"`, "reason": `""`, "stage": `""`,
		"error": `""`, "items": "2", "tokens": "42", "commit": `""`, "deliveries": `[{"sink":"team","status":"sent"}]`,
	} {
		wantEqual(t, name, string(fields[name]), want)
	}

	shown := w.show(run.ID)
	var steps []string
	for _, step := range shown.Steps {
		steps = append(steps, step.Stage+" "+step.Name)
	}
	wantList(t, "steps", steps, "source feed", "model default", "sink team")
	wantList(t, "texts", []string{shown.Prompt, shown.Output, shown.Message}, "2027-01-04: alpha beta", "The digest.", "The digest.")
	wantEqual(t, "receipts", fmt.Sprint(shown.Receipts), "[{team sent 1}]")
	wantText(t, w.run(0, "show", run.ID).stdout, "news: ok", "2027-01-04: alpha beta", "The digest.")
}

func TestOnceLogsItsStepsWithTimes(t *testing.T) {
	w := newNews(t)
	log := w.run(0, "once", "news").stderr
	wantText(t, log, "stage=source", "2 items", "stage=model", "42 tokens", "stage=sink")
	wantEqual(t, "lines with a time", strings.Count("\n"+log, "\ntime="), strings.Count(log, "\n"))
}

func TestFlagsAsVariablesFromAnotherFolder(t *testing.T) {
	w := newNews(t)
	elsewhere := &workspace{t, t.TempDir(), w.env}
	w.env["RUNNER_JOBS"], w.env["RUNNER_JSON"], w.env["RUNNER_NOW"] = w.path("jobs.d"), "true", instant(4, "09:00")
	wantEqual(t, "slot", only(t, lines[record](elsewhere.run(0, "tick"))).Slot, instant(4, "09:00"))
	wantEqual(t, "state beside the jobs", w.exists(".runner") && !elsewhere.exists(".runner"), true)
}
