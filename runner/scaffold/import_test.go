package scaffold_test

import (
	"os"
	"strings"
	"testing"
)

func TestImportedCommandsGetWhatCronGaveThem(t *testing.T) {
	f := newFolder(t, "ws")
	key := "sk-" + strings.Repeat("a1", 12)
	f.write("home/table", "HOME="+f.path("home")+`
A = " $HOME ${B} {{ x }} "
DB_PASSWORD=p$a"s\s #1
* * * * * printf '\%s|' "$A" "${A:+set}" '$${A}' "$DB_PASSWORD" "$SHELL" `+key+` >plain
A=2
* * * * * echo '{{.Names}} ${{ $${x}' "${A}" `+key+` >braces
* * * * * cat >input%  one ${A}%%{{ 50\% }}
* * * * * tee >empty
`)
	f.run("import", "crontab", f.path("home/table"), "--timezone", "UTC")
	f.run("validate")
	for _, name := range []string{"printf", "echo", "cat", "tee"} {
		f.holds(f.read("jobs.d/"+name+".yaml"), "!"+key, "!p$a")
		f.run("once", name)
	}
	for name, want := range map[string]string{
		"plain":  ` $HOME ${B} {{ x }} |set|$${A}|p$a"s\s #1|/bin/sh|` + key + "|",
		"braces": "{{.Names}} ${{ $${x} 2 " + key + "\n", "input": "  one ${A}\n\n{{ 50% }}\n", "empty": "",
	} {
		if got := f.read("home/" + name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if info, err := os.Stat(f.path(".env")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf(".env: %v, %v", info, err)
	}
	f.holds(f.read(".gitignore"), ".env")
	f.holds(f.run("import", "crontab", f.path("home/table"), "--timezone", "UTC"), "unchanged", "!created", "!extended")
}

func TestImportReadsTheUsersCrontab(t *testing.T) {
	f := newFolder(t, "ws")
	t.Setenv("PATH", f.path("bin"))
	f.write("bin/crontab", "#!/bin/sh\necho 'no crontab for you' >&2; exit 1")
	_, complaint := f.exits(1, "import", "crontab")
	f.holds(complaint, "no crontab for you")
	f.write("bin/crontab", "#!/bin/sh\n[ $1 = -l ] && echo '@daily certbot renew'")
	f.holds(f.run("import", "crontab", "--timezone", "UTC"), "jobs.d/certbot-renew.yaml")
	f.exits(2, "import", "crontab", "--timezone", "Mars")
	f.exits(2, "import", "anacron")
}
