package runner

import (
	"time"

	"runner/runner/state"
	"runner/spec"
)

// watchQuiet alerts if the job has delivered nothing for expect_every, and says when to look again.
func (t *turn) watchQuiet(row *state.Job) (next time.Time, err error) {
	now := t.Now()
	if row.Check.IsZero() || row.Check.After(now) {
		return row.Check, nil
	}
	var quiet state.Change
	if t.job.ExpectEvery > 0 && t.job.Mode != spec.ModePaused && t.job.Mode != spec.ModeDryRun {
		last, err := t.Store.LastDelivery(t.id)
		if err != nil {
			return next, err
		}
		last = latest(last, row.Seen)
		if next = last.Add(t.job.ExpectEvery); !next.After(now) {
			t.Log.Warn("nothing has been delivered within expect_every", "job", t.job.Name, "since", last)
			quiet, next = t.crier(audience{t.job, t.version}).Quiet(last), now.Add(min(t.job.ExpectEvery, 24*time.Hour))
		}
	}
	return next, t.Store.Write(state.All(quiet, func(tx *state.Tx) error { return tx.SetCheck(t.id, next) }))
}
