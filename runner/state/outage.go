package state

import "time"

// Outage is a model's latest unbroken row of failures, among all jobs and processes.
type Outage struct {
	Failures    int
	First, Last time.Time
	Error       string
}

// Outage gives a model's row of failures. It has none once it has answered.
func (r Reader) Outage(model string) (o Outage, err error) {
	_, err = r.one(`SELECT failures, first_at, last_at, error FROM outages WHERE model = ?`, args{model},
		&o.Failures, instant{&o.First}, instant{&o.Last}, &o.Error)
	return o, err
}

// ExtendOutage counts a failure. A row that ended before stale, or on a clock far ahead, is forgotten first.
func (t *Tx) ExtendOutage(model string, stale, now time.Time, cause string) error {
	if err := t.exec(`DELETE FROM outages WHERE model = ? AND (last_at < ? OR last_at > ?)`,
		model, millis(stale), millis(now.Add(time.Minute))); err != nil {
		return err
	}
	return t.exec(`INSERT INTO outages VALUES (?, 1, ?, ?, ?) ON CONFLICT (model) DO UPDATE
		SET failures = outages.failures + 1, last_at = excluded.last_at, error = excluded.error`, model, millis(now), millis(now), cause)
}

// EndOutage records that a model has answered.
func (t *Tx) EndOutage(model string) error {
	return t.exec(`DELETE FROM outages WHERE model = ?`, model)
}
