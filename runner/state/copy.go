package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// CopyTo copies one moment of the whole state into another that has never been used, and counts the rows.
func (s *Store) CopyTo(to *Store) (rows int, err error) {
	script, err := migrationScript(0)
	if err != nil || s.writer == nil {
		return 0, s.explain(errors.Join(err, errNoState))
	}
	var isolation sql.TxOptions
	if s.Shared() {
		isolation.Isolation = sql.LevelRepeatableRead
	}
	snapshot, err := s.db.BeginTx(context.Background(), &isolation)
	if err != nil {
		return 0, s.explain(err)
	}
	defer func() { _ = snapshot.Rollback() }() // it only reads
	if s.Shared() {                            // it waits for the target between two tables
		if _, err := snapshot.Exec(`SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return 0, s.explain(err)
		}
	}
	createTable := regexp.MustCompile(`CREATE TABLE (\w+) \(\s*(?:(\w+) +INTEGER PRIMARY KEY)?`)
	err = to.Write(func(tx *Tx) error {
		var used bool
		if _, err := tx.one(`SELECT EXISTS (SELECT 1 FROM jobs) OR EXISTS (SELECT 1 FROM runs)`, nil, &used); err != nil || used {
			return errors.Join(err, fmt.Errorf("the state in %s is in use already, and is never overwritten; copy to a new place", to.path))
		}
		rows = 0
		for _, table := range createTable.FindAllStringSubmatch(script, -1) {
			if name := table[1]; name != "files" && name != "hosts" { // each host notes those anew
				copied, err := s.copyTable(snapshot, tx, name, table[2])
				if rows += copied; err != nil {
					return err
				}
			}
		}
		return nil
	})
	return rows, err
}

func (s *Store) copyTable(snapshot *sql.Tx, tx *Tx, table, serial string) (copied int, err error) {
	const rowsAtOnce = 100
	rows, err := snapshot.Query(`SELECT * FROM ` + table)
	if err != nil {
		return 0, s.explain(err)
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, s.explain(err)
	}
	if err := tx.exec(`DELETE FROM ` + table); err != nil {
		return 0, err
	}
	var batch args
	flush := func() error {
		row := "(?" + strings.Repeat(", ?", len(columns)-1) + ")"
		defer func() { batch = nil }()
		return tx.exec(`INSERT INTO `+table+` VALUES `+strings.Join(slices.Repeat([]string{row}, len(batch)/len(columns)), ", "), batch...)
	}
	for err == nil && rows.Next() {
		values, targets := make(args, len(columns)), make(args, len(columns))
		for i := range targets {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return 0, s.explain(err)
		}
		for i, column := range columns {
			if number, ok := values[i].(int64); ok && column.DatabaseTypeName() == "BOOLEAN" { // SQLite has no such values
				values[i] = number != 0
			}
		}
		if batch, copied = append(batch, values...), copied+1; copied%rowsAtOnce == 0 {
			err = flush()
		}
	}
	if err = errors.Join(err, s.explain(rows.Err())); err == nil && len(batch) > 0 {
		err = flush()
	}
	if err == nil && serial != "" && tx.session != nil && copied > 0 {
		err = tx.exec(fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%s', '%s'), max(%[2]s)) FROM %[1]s`, table, serial))
	}
	return copied, err
}
