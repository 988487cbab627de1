package model

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runner/runner/kind"
	"runner/runner/kind/kindtest"
)

func loadScript(t *testing.T, script string) kindtest.Fixture[*command] {
	t.Helper()
	f := kindtest.Load[*command](t, kindtest.Model, Kinds, fmt.Sprintf("{type: command, run: [sh, -c, %q], workdir: notes}", script))
	if err := os.Mkdir(filepath.Join(f.Call.Root, "notes"), 0o750); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestCommandReadsTheConversationInItsFolder(t *testing.T) {
	f := loadScript(t, "cat > asked; echo '<think>r</think>done'; echo working >&2")
	reply, err := f.Kind.Ask(t.Context(), f.Call, kind.Question{
		System: "be brief", Turns: []kind.Turn{{User: "hi"}, {Reply: &kind.Reply{Text: "hello"}}, {User: "shorter"}},
	})
	if err != nil || reply.Text != "done" || reply.Tokens != (kind.Tokens{}) {
		t.Errorf("got %+v, %v", reply, err)
	}
	asked, err := os.ReadFile(filepath.Join(f.Call.Root, "notes", "asked"))
	if want := "be brief\n\nhi\n\nYou answered:\n\nhello\n\nThe user replied:\n\nshorter\n"; err != nil || string(asked) != want {
		t.Errorf("got %q, %v", asked, err)
	}
}

func TestCommandFailures(t *testing.T) {
	for _, c := range []struct {
		script   string
		question kind.Question
		class    kind.Class
		want     string
	}{
		{"echo; echo log in first >&2", question, kind.Permanent, "is empty; its standard error says: log in first"},
		{"echo half; exit 3", question, kind.Exited, "exit status 3"},
		{"echo done", offeringTool, kind.Permanent, "cannot use the job's tools"},
	} {
		f := loadScript(t, c.script)
		reply, err := f.Kind.Ask(t.Context(), f.Call, c.question)
		if class, _ := kind.Classify(err); err == nil || class != c.class || !strings.Contains(err.Error(), c.want) || reply.Text != "" {
			t.Errorf("%s: got %+v, class %d, %v", c.script, reply, class, err)
		}
	}
}
