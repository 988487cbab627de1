package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runner/runner/cli"
)

// folder is a workspace on which commands run in this process.
type folder struct {
	*testing.T
	root string
}

func newFolder(t *testing.T, name string) folder { return folder{t, filepath.Join(t.TempDir(), name)} }

func (f folder) path(name string) string { return filepath.Join(f.root, name) }

func (f folder) exits(code int, args ...string) (stdout, stderr string) {
	f.Helper()
	var out, log strings.Builder
	if got := cli.Main(append([]string{"--jobs", f.path("jobs.d")}, args...), &out, &log); got != code {
		f.Fatalf("runner %v: exit %d, want %d\n%s%s", args, got, code, &out, &log)
	}
	return out.String(), log.String()
}

func (f folder) run(args ...string) string {
	f.Helper()
	stdout, _ := f.exits(0, args...)
	return stdout
}

func (f folder) write(name, text string) {
	f.Helper()
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o755); err != nil {
		f.Fatal(err)
	}
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	if err := os.WriteFile(f.path(name), []byte(text), mode); err != nil {
		f.Fatal(err)
	}
}

func (f folder) read(name string) string {
	f.Helper()
	text, err := os.ReadFile(f.path(name))
	if err != nil {
		f.Fatal(err)
	}
	return string(text)
}

// holds checks for each part in a text, or against it if it begins with "!".
func (f folder) holds(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if bare, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == unwanted {
			f.Errorf("want %q in:\n%s", part, text)
		}
	}
}
