//go:build integration

package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const repoRoot = "../.."

// tool runs a program that must succeed, and gives all that it printed.
func (f folder) tool(dir, program string, args ...string) string {
	f.Helper()
	command := exec.Command(program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		f.Fatalf("%s %v: %v (.ci/run installs what is missing)\n%s", program, args, err, output)
	}
	return string(output)
}

// verifyUnits takes a warning as a failure, since systemd ignores a line that it cannot read.
func (f folder) verifyUnits(dir string) {
	f.Helper()
	units, _ := filepath.Glob(filepath.Join(dir, "runner*"))
	if len(units) != 3 {
		f.Fatalf("the units are %v", units)
	}
	if said := f.tool(dir, "systemd-analyze", append([]string{"verify"}, units...)...); said != "" {
		f.Error(said)
	}
}

func TestRealUnits(t *testing.T) {
	f, bin := newFolder(t, awkward), newFolder(t, "50% $x")
	bin.write("runner", "#!/bin/sh\n")
	f.write(".git/HEAD", "")
	for _, example := range []string{"tiered-sync", "etl-sync"} {
		f.run("init", "--example", example)
		out := t.TempDir()
		f.run("export", "systemd", "--binary", bin.path("runner"), "--out", out, "--name", "runner-tick")
		f.run("export", "systemd", "--binary", bin.path("runner"), "--out", out, "--daemon", "--pull", "1m", "--state", "/var/lib/runner")
		f.verifyUnits(out)
	}
}

func TestRealWorkflow(t *testing.T) {
	f := newFolder(t, "ws")
	f.run("init")
	f.tool(f.root, "actionlint", ".github/workflows/jobs.yml")
}

func (f folder) startsFromNothing(binary string) {
	f.Helper()
	f.Setenv("OPENAI_API_KEY", "")
	empty := f.TempDir()
	f.tool(empty, binary, "init")
	f.holds(f.tool(empty, binary, "once", "hello"), "A job is one YAML file")
}

func TestRealPackages(t *testing.T) {
	f := newFolder(t, "dist")
	f.Setenv("CGO_ENABLED", "0")
	f.tool(repoRoot, "go", "run", "-trimpath", "./cmd/dist", "-version", "1.2.3", "-out", f.root, runtime.GOOS+"/"+runtime.GOARCH)
	f.tool(f.root, "tar", "-xzf", "runner_1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz")
	f.holds(f.tool(f.root, f.path("runner"), "version"), "runner 1.2.3 ")
	f.startsFromNothing(f.path("runner"))
	if runtime.GOOS != "linux" {
		return
	}
	deb := "runner_1.2.3_" + runtime.GOARCH + ".deb"
	f.tool(f.root, "sha256sum", "--check", "SHA256SUMS")
	f.holds(f.tool(f.root, "dpkg-deb", "--field", deb), "Version: 1.2.3\n")
	f.tool(f.root, "dpkg-deb", "--extract", deb, "deb")
	f.holds(f.read("deb/usr/share/bash-completion/completions/runner"), "__start_runner")
	// The units name the program where it would be installed.
	for _, name := range []string{"runner.service", "runner-tick.service", "runner-tick.timer"} {
		f.write("units/"+name, strings.ReplaceAll(f.read("deb/usr/lib/systemd/system/"+name), "=/usr/bin/runner ", "="+f.path("deb/usr/bin/runner ")))
	}
	f.verifyUnits(f.path("units"))
}

func TestRealInstallFromAFreshClone(t *testing.T) {
	f := newFolder(t, "clone")
	f.tool(repoRoot, "git", "clone", "--quiet", ".", f.root)
	bin := t.TempDir()
	f.Setenv("GOBIN", bin)
	f.Setenv("CGO_ENABLED", "0")
	f.tool(f.root, "go", "install", "-trimpath", "./cmd/runner")
	if err := os.RemoveAll(f.root); err != nil {
		t.Fatal(err)
	}
	f.startsFromNothing(filepath.Join(bin, "runner"))
}
