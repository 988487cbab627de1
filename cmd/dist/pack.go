package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"runner/runner/cli"
	"runner/runner/scaffold"
)

type file struct {
	path    string
	content []byte
	mode    int64
}

// completionPaths are where Debian's shells look, by shell.
var completionPaths = [][2]string{
	{"bash", "usr/share/bash-completion/completions/runner"},
	{"zsh", "usr/share/zsh/vendor-completions/_runner"},
	{"fish", "usr/share/fish/vendor_completions.d/runner.fish"},
}

// pack gives a target's archive and, for Linux, its Debian package.
func pack(version, system, arch string, binary []byte) ([]file, error) {
	loose, installed := []file{{"runner", binary, 0o755}}, []file{{"usr/bin/runner", binary, 0o755}}
	for _, completion := range completionPaths {
		var script bytes.Buffer
		if cli.Main([]string{"completion", completion[0]}, &script, os.Stderr) != 0 {
			return nil, errors.New("there is no completion for " + completion[0])
		}
		loose = append(loose, file{"completions/runner." + completion[0], script.Bytes(), 0o644})
		installed = append(installed, file{completion[1], script.Bytes(), 0o644})
	}
	pages, _ := filepath.Glob("docs/*.md") // the pattern is good
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			return nil, err
		}
		loose, installed = append(loose, file{page, text, 0o644}), append(installed, file{"usr/share/doc/runner/" + page, text, 0o644})
	}
	archive, err := tarball("", loose)
	packages := []file{{path: fmt.Sprintf("runner_%s_%s_%s.tar.gz", version, system, arch), content: archive}}
	if err != nil || system != "linux" {
		return packages, err
	}
	deb, err := debian(version, arch, installed)
	return append(packages, file{path: fmt.Sprintf("runner_%s_%s.deb", version, arch), content: deb}), err
}

// units run the workspace in /srv/runner, by a daemon or by a timer. Its jobs are not known, so they may run programs.
func units() (files []file, err error) {
	for _, name := range []string{"runner", "runner-tick"} {
		host := scaffold.Host{Needs: scaffold.Needs{Programs: true}, Name: name, Daemon: name == "runner",
			User: "runner", Binary: "/usr/bin/runner", Jobs: "/srv/runner/jobs.d", StateFlag: "/var/lib/runner"}
		made, err := host.Systemd()
		if err != nil {
			return nil, err
		}
		for _, unit := range made {
			files = append(files, file{"usr/lib/systemd/system/" + unit.Path, []byte(unit.Text), 0o644})
		}
	}
	return files, nil
}

const control = `Package: runner
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Depends: passwd
Recommends: ca-certificates, git
Section: admin
Priority: optional
Description: scheduled AI jobs that are kept as YAML files
 A job says when to run, what to read, what to ask a model and where the answer
 goes. The units run /srv/runner/jobs.d, and are not enabled by this package.
`

const afterInstall = `#!/bin/sh
set -e
[ "$1" = configure ] || exit 0
getent passwd runner >/dev/null || useradd --system --user-group --home-dir /var/lib/runner --shell /usr/sbin/nologin runner
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart runner.service
fi
`

const beforeRemoval = `#!/bin/sh
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl disable --now runner.service runner-tick.timer
	systemctl stop runner-tick.service
fi
`

// debian writes the ar archive itself, so that a Mac can build it too.
func debian(version, arch string, files []file) ([]byte, error) {
	unitFiles, err := units()
	if err != nil {
		return nil, err
	}
	files = append(files, unitFiles...)
	size := 0
	for _, f := range files {
		size += len(f.content)
	}
	maintainer := cmp.Or(os.Getenv("MAINTAINER"), "runner <root@localhost>")
	meta, metaErr := tarball("./", []file{{"control", fmt.Appendf(nil, control, version, arch, maintainer, size>>10), 0o644},
		{"postinst", []byte(afterInstall), 0o755}, {"prerm", []byte(beforeRemoval), 0o755}})
	data, dataErr := tarball("./", files)
	deb := []byte("!<arch>\n")
	for _, member := range []file{{path: "debian-binary", content: []byte("2.0\n")}, {path: "control.tar.gz", content: meta}, {path: "data.tar.gz", content: data}} {
		deb = fmt.Appendf(deb, "%-16s%-12d%-6d%-6d%-8s%-10d`\n%s%s", member.path, time.Now().Unix(), 0, 0, "100644", len(member.content),
			member.content, strings.Repeat("\n", len(member.content)%2))
	}
	return deb, errors.Join(metaErr, dataErr)
}

// tarball lists each folder before its files, as dpkg needs.
func tarball(prefix string, files []file) ([]byte, error) {
	entries := map[string]file{}
	for _, f := range files {
		entries[f.path] = f
		for dir := path.Dir(f.path); dir != "."; dir = path.Dir(dir) {
			entries[dir+"/"] = file{mode: 0o755}
		}
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		f := entries[name]
		header := &tar.Header{Name: prefix + name, Mode: f.mode, Size: int64(len(f.content)), ModTime: time.Now().Truncate(time.Second),
			Uname: "root", Gname: "root", Format: tar.FormatGNU}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}
