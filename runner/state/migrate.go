package state

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Migrations run in the order of their names. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

const setSQLiteFormat = `PRAGMA user_version = %d`

func latestFormat() int {
	known, _ := migrations.ReadDir("migrations") // they are part of the program
	return len(known)
}

func isCurrent(format int) (bool, error) {
	if format > latestFormat() {
		return false, fmt.Errorf("it has format %d, from a newer version of runner; this one knows formats up to %d, so upgrade it", format, latestFormat())
	}
	return format == latestFormat(), nil
}

func (s *Store) format() (format int, current bool, err error) {
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
		return 0, false, err
	}
	current, err = isCurrent(format)
	return format, current, err
}

func (s *Store) migrate(missing bool, o Options) error {
	if !missing {
		if _, current, err := s.format(); current || err != nil {
			return err
		}
	}
	// SQLite does not wait for its turn when it switches to WAL.
	unlock, err := s.Locks.Wait("migrate")
	if err != nil {
		return err
	}
	defer unlock()
	// SQLite would make the file readable by everyone. Closing a file drops a process's POSIX locks on it, so one
	// that exists is left alone.
	if file, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		err = file.Close()
		if err != nil {
			return err
		}
	} else if !errors.Is(err, os.ErrExist) {
		return err
	}
	format, current, err := s.format()
	if current || err != nil {
		return err
	}
	var mode string
	if err := s.db.QueryRow(`PRAGMA journal_mode = WAL`).Scan(&mode); err != nil {
		return err
	}
	if mode != "wal" {
		return errors.New("its file system cannot hold a write-ahead log; keep the state on a local disk, with --state")
	}
	return s.upgrade(format, o, strings.NewReplacer(), setSQLiteFormat)
}

// migrationScript is the SQL that brings a format up to date.
func migrationScript(from int) (script string, err error) {
	known, err := migrations.ReadDir("migrations")
	for i := from; i < len(known) && err == nil; i++ {
		var text []byte
		text, err = migrations.ReadFile("migrations/" + known[i].Name())
		script += string(text)
	}
	return script, err
}

// upgrade runs the migrations in a database's own types, and records the format with the given statement.
func (s *Store) upgrade(from int, o Options, types *strings.Replacer, setFormat string) error {
	script, err := migrationScript(from)
	if err != nil {
		return err
	}
	if from == 0 && o.Simulated {
		script += `INSERT INTO meta VALUES ('simulated', 'yes');`
	}
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if _, err := tx.Exec(types.Replace(script) + fmt.Sprintf(setFormat, latestFormat())); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	return tx.Commit()
}
