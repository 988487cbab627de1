package e2e

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"
)

func TestStateIsForItsOwnerOnly(t *testing.T) {
	w := newNews(t)
	w.daemon(at(4, "08:00")) // keeps the write-ahead log on disk
	w.once("ok", "news", at(4, "08:00"))
	wantEqual(t, "write-ahead log exists", w.exists(".runner/state.db-wal"), true)
	must(t, filepath.WalkDir(w.path(".runner"), func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		must(t, err)
		wantEqual(t, "others' access to "+path, info.Mode().Perm()&0o077, 0)
		return nil
	}))
}

func TestStateFromANewerVersionIsRefused(t *testing.T) {
	w := newNews(t)
	w.tick(at(4, "08:00"))
	db, err := sql.Open("sqlite", w.path(".runner/state.db"))
	must(t, err)
	_, err = db.Exec("PRAGMA user_version = 9999")
	must(t, err)
	must(t, db.Close())
	for _, args := range [][]string{{"once", "news"}, {"tick"}, {"daemon"}, {"status"}, {"history"}} {
		wantText(t, w.run(1, append(args, at(4, "09:00"))...).stderr, "newer version", "upgrade")
	}
	wantEqual(t, "requests", w.robot.Requests(), 0)
}

func TestMadeUpClockIsRefusedOnRealState(t *testing.T) {
	w := newNews(t)
	w.once("ok", "news")
	for _, command := range []string{"tick", "daemon"} {
		wantText(t, w.run(2, command, at(4, "09:00")).stderr, "--state")
	}
	wantList(t, "outcomes", outcomes(lines[record](w.run(0, "tick", "--json", "--state", t.TempDir(), at(4, "09:00")))), "ok")
}

func TestRenamedJobKeepsItsStateByID(t *testing.T) {
	w := newNews(t)
	w.tick(at(4, "09:00"), "ok")
	must(t, os.Remove(w.path("jobs.d/news.yaml")))
	w.job("morning", newsJob+"id: news")
	wantEqual(t, "job", w.tick(at(5, "09:00"), "skipped/nothing-new")[0].Job, "morning")
}
