package state

import (
	"encoding/json"
	"slices"
)

// LastCaughtUp gives an entry's latest run that delivered its items or found that there were none, or nil.
func (r Reader) LastCaughtUp(job, entry string) (*Run, error) {
	order := `id`
	if entry != "" {
		order = `id + 0` // the sum has the planner read this entry's runs, and not walk back through those of all entries
	}
	return first(all(r, (*Run).columns, selectRuns+`WHERE job = ? AND entry = ? AND (final OR reason = ?) ORDER BY `+order+` DESC LIMIT 1`,
		job, entry, string(NothingNew)))
}

// Latest lists a job's latest runs, newest first, less those that collected items without trouble.
func (r Reader) Latest(job string, limit int) ([]Run, error) {
	return all(r, (*Run).columns, selectRuns+`WHERE job = ? AND reason <> ? AND (cause <> ? OR id > (
		SELECT coalesce(max(id), 0) FROM runs later WHERE job = runs.job AND entry = runs.entry AND reason = ?)) ORDER BY id DESC LIMIT ?`,
		job, string(Collected), CollectCause, string(Collected), limit)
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
