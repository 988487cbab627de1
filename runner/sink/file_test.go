package sink

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"runner/runner/kind"
)

func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		files[entry.Name()] = string(text)
	}
	return files
}

func TestFileModes(t *testing.T) {
	for mode, want := range map[string]map[string]string{
		"new":     {"job.md": "a\n", "job-2.md": "b\n"},
		"replace": {"job.md": "b\n"},
		"append":  {"job.md": "a\na\nb\nb\n"},
	} {
		f := load(t, `{type: file, path: "out/{{ .date }}/job.md", write: %s}`, mode)
		for _, text := range []string{"a", "a", "b", "b"} {
			receipt, err := f.deliver(t.Context(), say(text))
			if _, named := want[filepath.Base(receipt.Ref)]; err != nil || !named {
				t.Fatalf("%s: got %q, %v", mode, receipt.Ref, err)
			}
		}
		if got := contents(t, filepath.Join(f.Call.Root, "out/2027-01-04")); !maps.Equal(got, want) {
			t.Errorf("%s: got %q", mode, got)
		}
	}
}

func TestConcurrentWritersKeepEveryMessage(t *testing.T) {
	f := load(t, `{type: file, path: out/a.md}`)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if _, err := f.deliver(t.Context(), say(fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := contents(t, filepath.Join(f.Call.Root, "out")); len(got) != 8 {
		t.Errorf("got %q", got)
	}
}

func TestReplaceKeepsLinkAndPermissions(t *testing.T) {
	f := load(t, `{type: file, path: link, write: replace}`)
	target := filepath.Join(f.Call.Root, "target")
	if os.WriteFile(target, nil, 0o600) != nil || os.Symlink("target", filepath.Join(f.Call.Root, "link")) != nil {
		t.Fatal("cannot make the files")
	}
	if _, err := f.deliver(t.Context(), say("new")); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o600 || contents(t, f.Call.Root)["target"] != "new\n" {
		t.Errorf("got %v, %q", info.Mode(), contents(t, f.Call.Root))
	}
}

func TestPathIsAFolder(t *testing.T) {
	_, err := load(t, `{type: file, path: %q}`, t.TempDir()).deliver(t.Context(), say("a"))
	wantFailure(t, err, kind.Permanent, "must name a file")
}
