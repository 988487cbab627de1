package state

import "time"

// LastRunID is the highest id that a run has.
func (r Reader) LastRunID() (id int64, err error) {
	_, err = r.one(`SELECT coalesce(max(id), 0) FROM runs`, nil, &id)
	return id, err
}

// RunsAfter lists the runs above an id, oldest first.
func (r Reader) RunsAfter(id int64, limit int) ([]Run, error) {
	return all(r, (*Run).columns, selectRuns+`WHERE id > ? ORDER BY id LIMIT ?`, id, limit)
}

// UnendedRuns lists the ids of the runs that are running or waiting.
func (r Reader) UnendedRuns() ([]int64, error) {
	return all(r, single[int64], `SELECT id FROM runs WHERE wake > 0 AND status IN ('running', 'waiting')`)
}

// OutboxDepth counts the parts of open runs, alerts included, by status.
func (r Reader) OutboxDepth() (map[PartStatus]int, error) {
	depth := map[PartStatus]int{}
	var status PartStatus
	var count int
	err := r.each(`SELECT status, count(*) FROM parts WHERE run IN (SELECT id FROM runs WHERE wake > 0) GROUP BY status`, nil,
		func() { depth[status] = count }, &status, &count)
	return depth, err
}

// Total is what a job has come to in its life.
type Total struct {
	Name      string
	Delivered time.Time
	Tokens    int64
}

// Totals lists them for the jobs that have not been removed, and those that were only ever run by hand.
func (r Reader) Totals() ([]Total, error) {
	return all(r, func(t *Total) args { return args{&t.Name, instant{&t.Delivered}, &t.Tokens} },
		`SELECT name, (SELECT max(delivered_at) FROM tallies WHERE job = known.id),
		(SELECT CAST(COALESCE(SUM(tokens), 0) AS BIGINT) FROM spending WHERE job = known.id)
		FROM (SELECT id, name FROM jobs WHERE removed = 0 UNION ALL SELECT DISTINCT job, job FROM tallies t WHERE job NOT LIKE ?
			AND NOT EXISTS (SELECT 1 FROM jobs WHERE id = t.job) AND NOT EXISTS (SELECT 1 FROM jobs WHERE removed = 0 AND name = t.job)) AS known`,
		AlertPrefix+"%")
}
