package state

import (
	"encoding/json"
	"slices"
)

// LastCaughtUp gives a job's latest run that delivered its items or found that there were none, or nil.
func (r Reader) LastCaughtUp(job string) (*Run, error) {
	return first(all(r, (*Run).columns, selectRuns+`WHERE job = ? AND (final OR reason = ?) ORDER BY id DESC LIMIT 1`, job, string(NothingNew)))
}

// PartsSentTo lists the parts of any job whose receipt names a place, in the order in which they went.
func (r Reader) PartsSentTo(ref string) ([]Part, error) {
	quoted, err := json.Marshal(ref)
	if err != nil {
		return nil, err
	}
	parts, err := all(r, (*Part).columns, `SELECT position, sink, status, progress, body FROM parts
		WHERE status = ? AND progress LIKE ? ORDER BY run, position`, string(PartSent), "%"+string(quoted)+"%")
	parts = slices.DeleteFunc(parts, func(p Part) bool { return p.Receipt.Ref != ref })
	slices.SortStableFunc(parts, func(a, b Part) int { return a.SentAt.Compare(b.SentAt) })
	return parts, err
}
