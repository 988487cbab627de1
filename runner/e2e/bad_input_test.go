package e2e

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestWrongJobGetsAllItsErrorsAtOnce(t *testing.T) {
	w := newWorkspace(t)
	w.job("wrong", `
schedule: "61 9 * * *"
timezone: Asia/Shanghia
source: {type: feed, url: feed.xml, limt: 3}
prompt: {text: "{{ .itmes }}"}
sink: taem
once_per: daily
`)
	want := []struct{ at, hint string }{{"1:11", "59"}, {"2:11", "Asia/Shanghai"}, {"3:37", "limit"}, {"4:20", "items"}, {"5:7", "team"}, {"6:11", "day"}}
	problems := lines[struct {
		Path, Severity, Message string
		Line, Column            int
	}](w.run(1, "validate", "--json"))
	if len(problems) != len(want) {
		t.Fatalf("got %d problems, want %d", len(problems), len(want))
	}
	printed, refused := w.run(1, "validate").stdout, w.run(2, "once", "wrong").stderr
	for i, problem := range problems {
		wantEqual(t, "place", fmt.Sprintf("%s:%d:%d", problem.Path, problem.Line, problem.Column), "jobs.d/wrong.yaml:"+want[i].at)
		wantText(t, problem.Message, want[i].hint)
		line := "jobs.d/wrong.yaml:" + want[i].at + ": error: " + problem.Message
		wantText(t, printed, line)
		wantText(t, refused, line)
	}
	wantText(t, printed, "| sink: taem\n")
}

func TestFailedPromptNamesJobStageAndCauseAndLosesNoItem(t *testing.T) {
	w := newNews(t)
	w.write("prompts/titles.md", "{{ range .items }}{{ .owner }}{{ end }}")
	wantText(t, w.run(1, "tick", at(4, "09:00")).stderr, "job=news", "stage=prompt", "prompts/titles.md:1", "owner")
	w.feed.publish()
	w.write("prompts/titles.md", "{{ range .items }}{{ .title }};{{ end }}")
	w.once("ok", "news", at(4, "10:00"))
	wantList(t, "prompts", prompts(w.model), "alpha;beta;")
}

const mebibyte = 1 << 20

func TestJobFileLimit(t *testing.T) {
	w := newWorkspace(t)
	const job = "sink: {type: stdout}\n#"
	w.job("large", job+strings.Repeat("x", mebibyte-len(job)))
	w.run(0, "validate")
	w.job("large", job+strings.Repeat("x", mebibyte-len(job)+1))
	wantText(t, w.run(1, "validate").stdout, "jobs.d/large.yaml", "1 MiB")
}

func TestOversizedDataIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ keys, stage, limit string }{
		"compressed reply": {`source: {type: http, url: "${LARGE_URL}"}`, "source", "32 MiB"},
		"compressed feed":  {`source: {type: feed, url: "${LARGE_URL}"}`, "source", "32 MiB"},
		"endless command":  {`source: {type: command, run: ["yes"]}`, "source", "32 MiB"},
		"model's reply":    {`prompt: {text: Write.}` + "\n" + `model: {type: openai, url: "${LARGE_URL}", name: large}`, "model", "32 MiB"},
		"template":         {`message: {text: '{{ range until 9 }}{{ repeat 1048576 "x" }}{{ end }}'}`, "prompt", "8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.serve("LARGE_URL", func(rw http.ResponseWriter, _ *http.Request) {
				// Gzip members may follow one another, so one small member is sent many times.
				var member strings.Builder
				packer := gzip.NewWriter(&member)
				fmt.Fprint(packer, strings.Repeat(" ", mebibyte/16))
				_ = packer.Close() // a Builder takes every write
				rw.Header().Set("Content-Encoding", "gzip")
				fmt.Fprint(rw, strings.Repeat(member.String(), 33*16))
			})
			w.job("large", "sink: {type: stdout}\n"+c.keys)
			failed := w.once("failed/error", "large")
			wantEqual(t, "stage", failed.Stage, c.stage)
			wantText(t, failed.Error, c.limit)
			wantEqual(t, "printed", failed.Stdout, "")
		})
	}
}
