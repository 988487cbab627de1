package source

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

func runGit(t *testing.T, repo, date string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", repo, "-c", "user.name=Ann", "-c", "user.email=ann@example.com"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_COMMITTER_DATE=" + cmp.Or(date, "2027-01-01 00:00:00") + " +0800"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestGit(t *testing.T) {
	repo := t.TempDir()
	in := func(keys string) fixture { return load(t, "{type: git, repo: '"+repo+"', "+keys+"}") }
	wantData(t, in(""), "error: repository")
	runGit(t, repo, "", "init", "-b", "main")
	wantData(t, in(""), "[]")
	runGit(t, repo, "2027-01-03 09:00:00", "commit", "--allow-empty", "-m", "at since")
	runGit(t, repo, "", "switch", "-c", "topic")
	runGit(t, repo, "2027-01-03 09:00:01", "commit", "--allow-empty", "-m", "修复", "-m", "why", "--author", "bot[1] <b@example.com>")
	runGit(t, repo, "", "switch", "main")
	runGit(t, repo, "2027-01-03 12:00:00", "merge", "--no-ff", "topic", "-m", "merge")
	runGit(t, repo, "2027-01-04 09:00:00", "commit", "--allow-empty", "-m", "at slot")
	runGit(t, repo, "2027-01-04 09:00:01", "commit", "--allow-empty", "-m", "later")
	for keys, want := range map[string]string{
		"":                      "at slot|修复",
		"since: 7d":             "at slot|修复|at since",
		`since: "{{ .date }}"`:  "at slot",
		`since: "{{ .since }}"`: "at slot|修复|at since",
		`author: "BOT[1]"`:      "修复",
		"author: [z, ann@]":     "at slot",
		"branch: topic":         "修复",
	} {
		if got := column(fetch(t, in(keys)), "title"); got != want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
	if fetched := fetch(t, in("branch: topic")); column(fetched, "text")+" "+column(fetched, "time") != "why 2027-01-03 09:00:01 +0800 CST" {
		t.Errorf("got %v", fetched.Batches)
	}
	wantData(t, in("branch: missing"), "error: missing")
	wantData(t, in("branch: --all"), "error: not a branch's name")
}
