// Package state is the store and the locks.
//
// What holds after a crash: a write that returned is on disk, and one that did not is wholly there or wholly
// absent. A run still marked running is alive only while someone holds its job's lock, which the kernel frees when
// its holder dies. A part still marked sending may have arrived.
package state

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Store is a workspace's state. It is safe for concurrent use, also by several processes.
type Store struct {
	Reader
	Locks *Locks

	db     *sql.DB
	path   string
	writer *writer
	// session is nil unless the state is in PostgreSQL.
	session *session
	// scratch says that the store is in memory.
	scratch bool
}

// Options say how state is opened.
type Options struct {
	// Create makes the state if there is none. Otherwise missing state reads as empty, and cannot be written.
	Create bool
	// Simulated marks state that this call creates as running on a made-up clock.
	Simulated bool
	// Workspace is the config's name, and Host the id of this host. Only shared state needs them.
	Workspace, Host string
}

// Path is the database of the state in a folder.
func Path(dir string) string { return filepath.Join(dir, "state.db") }

// Dir is the folder that holds the state.
func (s *Store) Dir() string {
	if s.scratch || s.Shared() {
		return ""
	}
	return filepath.Dir(s.path)
}

// Open opens the state in a folder or at a postgres:// address, and brings its format up to date.
func Open(dir string, o Options) (*Store, error) {
	if IsShared(dir) {
		return openPostgres(dir, o)
	}
	s := &Store{path: Path(dir)}
	locks := filepath.Join(dir, "locks")
	s.Locks = &Locks{locker: lockFolder(locks), dir: locks, explain: s.explain}
	_, err := os.Stat(s.path)
	missing := errors.Is(err, fs.ErrNotExist)
	if missing && !o.Create {
		return s, s.openEmpty()
	}
	if o.Create {
		if err := s.createFolders(dir); err != nil {
			return nil, s.explain(err)
		}
	}
	settings := url.Values{"_pragma": {"busy_timeout(10000)", "synchronous(FULL)", "fullfsync(ON)"}}
	if err := s.connect((&url.URL{Scheme: "file", Path: s.path, RawQuery: settings.Encode()}).String(), 1+min(runtime.GOMAXPROCS(0), 4)); err != nil {
		return nil, err
	}
	if err := s.migrate(missing, o); err != nil {
		return nil, errors.Join(s.explain(err), s.db.Close())
	}
	s.writer = startWriter(s)
	return s, nil
}

func (s *Store) createFolders(dir string) error {
	if _, err := os.Stat(s.Locks.dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(s.Locks.dir, 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 1 {
		return err // the folder has other uses, so it is not ours to hide from git
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

func (s *Store) connect(dsn string, connections int) (err error) {
	if s.db, err = sql.Open("sqlite", dsn); err != nil {
		return s.explain(err)
	}
	s.pool(connections, nil, "")
	return nil
}

func (s *Store) pool(connections int, d dialect, host string) {
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)
	s.Reader = Reader{&statements{on: s.db, dialect: d, host: host, explain: s.explain}}
}

func (s *Store) openEmpty() error {
	if err := s.connect(":memory:", 1); err != nil {
		return err
	}
	return s.explain(s.upgrade(0, Options{}, strings.NewReplacer(), setSQLiteFormat))
}

// Close waits for the writes under way.
func (s *Store) Close() error {
	if s.writer != nil {
		s.writer.stop()
	}
	if s.Shared() {
		defer s.session.close()
		_ = s.db.Close() // all is committed, and a connection that was lost cannot say goodbye
		return nil
	}
	return s.explain(s.db.Close())
}

// Error is a failure of the store itself.
type Error struct {
	Path string
	Err  error
}

// IsFailure reports whether an error is the store's own, which is no run's fault and cannot be recorded.
func IsFailure(err error) bool {
	_, failed := errors.AsType[*Error](err)
	return failed
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	text := fmt.Sprintf("the state in %s: %v", e.Path, e.Err)
	switch e.code() {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		text += "; the disk is full or failing: free some space and run again"
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		text += "; another program is holding it locked: close that program and run again"
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		text += "; it is read-only for this user: mend the permissions of the file and its folder"
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		text += "; it is corrupt and was left as it is: restore a backup, or try sqlite3's .recover"
	}
	return text
}

// code is SQLite's for the failure, also if that was met on a lock's file or a folder.
func (e *Error) code() int {
	if failure, ok := errors.AsType[*sqlite.Error](e.Err); ok {
		return failure.Code() & 0xff
	}
	switch {
	case errors.Is(e.Err, syscall.ENOSPC), errors.Is(e.Err, syscall.EDQUOT):
		return sqlite3.SQLITE_FULL
	case errors.Is(e.Err, fs.ErrPermission), errors.Is(e.Err, syscall.EROFS):
		return sqlite3.SQLITE_READONLY
	}
	return sqlite3.SQLITE_ERROR
}

func (s *Store) explain(err error) error {
	if err == nil || IsFailure(err) {
		return err
	}
	return &Error{Path: s.path, Err: err}
}

// Simulated reports whether the state was created on a made-up clock.
func (r Reader) Simulated() (bool, error) {
	value, err := r.Meta("simulated")
	return value != "", err
}

// Meta gives a workspace-wide value, or nothing.
func (r Reader) Meta(name string) (value string, err error) {
	_, err = r.one(`SELECT value FROM meta WHERE name = ?`, args{name}, &value)
	return value, err
}

// SetMeta sets a workspace-wide value.
func (t *Tx) SetMeta(name, value string) error {
	return t.exec(`INSERT INTO meta VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
}
