package workspace

import "testing"

func TestHeadAgreesWithGit(t *testing.T) {
	f := newFixture(t, "ops/jobs.d/a.yaml", plain)
	run := func(args ...string) string {
		output, err := git{f.Root, []string{"GIT_CONFIG_GLOBAL=/dev/null"}}.run(t.Context(), append([]string{"-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
		must(t, err)
		return output
	}
	var head Head
	below := &Workspace{Root: f.Path("ops")}
	equal(t, "outside git", head.Commit(below), "")
	run("init")
	equal(t, "before the first commit", head.Commit(below), "")
	commit := []string{"commit", "--allow-empty", "-m", "next"}
	for _, step := range [][]string{commit, {"pack-refs", "--all"}, commit, {"pack-refs", "--all"}, {"checkout", "--detach"}, commit} {
		run(step...)
		equal(t, step[0], head.Commit(below), run("rev-parse", "HEAD"))
	}
	run("worktree", "add", "-b", "side", "linked", "HEAD~")
	equal(t, "linked work tree", head.Commit(&Workspace{Root: f.Path("linked")}), run("rev-parse", "HEAD~"))
}

func TestWithoutCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"access 'https://me:p/a@ss@example.com/r.git/': no": "access 'https://example.com/r.git/': no",
		"Password for 'https://token@example.com': no":      "Password for 'https://example.com': no",
		"access 'http://example.com/r?token=abc/' failed":   "access 'http://example.com/r' failed",
		"git@example.com: Permission denied":                "git@example.com: Permission denied",
	} {
		equal(t, text, withoutCredentials(text), want)
	}
}
