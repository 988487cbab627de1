package scaffold_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"runner/runner/scaffold"
)

// awkward is a folder's name that every format must escape.
const awkward = `a b%n$HOME'c\%d"`

func TestUnitEscapes(t *testing.T) {
	files, err := scaffold.Host{Name: "r", User: "u", Binary: "/opt/50% $x/runner", Jobs: "/srv/" + awkward + "/jobs.d"}.Systemd()
	if err != nil {
		t.Fatal(err)
	}
	folder{T: t}.holds(files[0].Text, `ExecStart="/opt/50%% $x/runner" --jobs "/srv/a b%%n$$HOME'c\\%%d\"/jobs.d" tick`+"\n",
		`ReadWritePaths="-/srv/a b%%n$HOME'c\\%%d\""`+"\n", "PrivateTmp=yes", "ProtectSystem=strict")
}

func TestCronLineReachesTheProgramWhole(t *testing.T) {
	f := newFolder(t, awkward)
	t.Setenv("HOME", f.root)
	f.write("jobs.d/a.yaml", "sink: {type: stdout}")
	f.write("show", "#!/bin/sh\nprintf '%s|' \"$@\" >seen")
	f.write("table", f.run("export", "cron", "--binary", f.path("show")))
	f.holds(f.run("import", "crontab", f.path("table"), "--timezone", "UTC"), "created")
	var imported struct{ Job string }
	if err := json.Unmarshal([]byte(f.run("next", "-n", "1", "--json")), &imported); err != nil {
		t.Fatal(err)
	}
	f.run("once", imported.Job)
	f.holds(f.read("seen"), "--jobs|"+f.path("jobs.d")+"|tick|")
}

func TestServiceMayWriteWhereTheJobsDo(t *testing.T) {
	f := newFolder(t, "ws")
	f.write(".env", "REPORTS=/data/reports\nDB=sqlite:/data/db/a.db")
	f.write("jobs.d/a.yaml", `sink:
  - {type: file, path: "${REPORTS}/day-{{ .date }}/a.md", fallback: {name: spare, type: file, path: /spare/a.md}}
  - {type: sql, dsn: "${DB}", query: delete from t}`)
	f.holds(f.run("export", "systemd", "--state", "/var/lib/mine"), "# runner.timer", "Type=oneshot", "StateDirectory=mine\n",
		"ReadWritePaths=-/data/reports\n", "ReadWritePaths=-/spare\n", "ReadWritePaths=-/data/db\n", "ProtectSystem=strict")
	f.exits(2, "export", "systemd", "--pull", "1m")
	f.write(".git/HEAD", "")
	f.write("jobs.d/b.yaml", "sink: {type: command, run: [backup]}")
	f.holds(f.run("export", "systemd", "--daemon", "--pull", "5m", "--listen", "8080"), "Type=notify", "WatchdogSec=", "!Timer",
		"daemon --pull 5m --listen 127.0.0.1:8080\n", "ProtectSystem=full", "!ProtectHome", "PATH=")
}

func TestExportRefuses(t *testing.T) {
	f := newFolder(t, "ws")
	f.exits(1, "export", "cron")
	f.run("init")
	for _, args := range []string{"nomad", "systemd --listen 80", "systemd --name A/b", "systemd --binary /it's", "cron --pull soon",
		"cron --state postgres://u:p@h/d", "k8s --replicas 2", "k8s --replicas 0"} {
		f.exits(2, append([]string{"export"}, strings.Fields(args)...)...)
	}
	f.write("runner.timer", "mine")
	f.exits(1, "export", "systemd", "--out", f.root)
	f.holds(f.read("runner.timer"), "mine")
}

func TestManifest(t *testing.T) {
	f := newFolder(t, "ws")
	f.write("jobs.d/a.yaml", `sink: {type: file, path: "out/a b/{{ .date }}.md"}`)
	export := func(args ...string) string {
		text, kinds := f.run(append([]string{"export", "k8s"}, args...)...), ""
		for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
			var object struct{ Kind string }
			if err := documents.Decode(&object); errors.Is(err, io.EOF) {
				return text + "kinds:" + kinds
			} else if err != nil {
				t.Fatal(err)
			}
			kinds += " " + object.Kind
		}
	}
	f.holds(export(), "kinds: PersistentVolumeClaim Deployment Service", "replicas: 1\n", "Recreate", "runAsNonRoot: true", "/healthz",
		`mountPath: "/workspace/out/a b"`, "secretRef")
	f.holds(export("--state", "postgres://u:hunter2@db/runner"), "kinds: Deployment Service", `key: "RUNNER_STATE"`, "!hunter2")
	f.write("jobs.d/_config.yaml", `state: "${SHARED_STATE}"`)
	f.holds(export("--replicas", "3"), "kinds: Deployment Service", "replicas: 3\n", "!Recreate", "!RUNNER_STATE")

	files, _, err := scaffold.Cluster{Name: "r", Jobs: "/ws/$(A) 5%"}.Manifest()
	if err != nil {
		t.Fatal(err)
	}
	f.holds(files[0].Text, `value: "/workspace/$$(A) 5%"`)
}
