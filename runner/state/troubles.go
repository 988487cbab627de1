package state

import (
	"time"

	"runner/spec"
)

// AlertPrefix begins the id of a queue of alerts. No job's id can, and such runs are no part of the history.
const AlertPrefix = "\t"

// Trouble is a cause of failure that people have been told of.
type Trouble struct {
	Subject, Cause string
	Stage          spec.Stage
	Told           time.Time
}

// Troubles lists what has been told of a subject since it last recovered.
func (r Reader) Troubles(subject string) ([]Trouble, error) {
	return all(r, func(t *Trouble) args { return args{&t.Subject, &t.Cause, &t.Stage, instant{&t.Told}} },
		`SELECT subject, cause, stage, told FROM troubles WHERE subject = ?`, subject)
}

// PutTrouble records that a cause was told, and forgets the subject's causes that have not come back.
func (t *Tx) PutTrouble(trouble Trouble) error {
	if err := t.exec(`DELETE FROM troubles WHERE subject = ? AND (cause = ? OR told < ?)`,
		trouble.Subject, trouble.Cause, millis(trouble.Told.AddDate(0, 0, -2))); err != nil {
		return err
	}
	return t.exec(`INSERT INTO troubles VALUES (?, ?, ?, ?)`, trouble.Subject, trouble.Cause, string(trouble.Stage), millis(trouble.Told))
}

// ClearTroubles records that a subject has recovered.
func (t *Tx) ClearTroubles(subject string) error {
	return t.exec(`DELETE FROM troubles WHERE subject = ?`, subject)
}
