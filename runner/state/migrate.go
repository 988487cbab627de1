package state

import (
	"embed"
	"errors"
	"fmt"
	"os"
)

// Migrations run in the order of their names. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) format() (format int, current bool, err error) {
	known, err := migrations.ReadDir("migrations")
	if err != nil {
		return 0, false, err
	}
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
		return 0, false, err
	}
	if format > len(known) {
		return 0, false, fmt.Errorf("it has format %d, from a newer version of runner; this one knows formats up to %d, so upgrade it", format, len(known))
	}
	return format, format == len(known), nil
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
	return s.upgrade(format, o)
}

func (s *Store) upgrade(from int, o Options) error {
	known, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	script := ""
	for _, migration := range known[from:] {
		text, err := migrations.ReadFile("migrations/" + migration.Name())
		if err != nil {
			return err
		}
		script += string(text)
	}
	if from == 0 && o.Simulated {
		script += `INSERT INTO meta VALUES ('simulated', 'yes');`
	}
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if _, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", script, len(known))); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	return tx.Commit()
}
