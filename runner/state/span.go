package state

import (
	"slices"
	"time"
)

// RunsCovering lists a job's records for the slots from first to last, in the order of their slots. It includes the
// record of a gap that began earlier and reaches first.
func (r Reader) RunsCovering(job string, first, last time.Time) ([]Run, error) {
	earlier, err := all(r, (*Run).columns, selectRuns+`WHERE job = ? AND slot < ? AND cause LIKE ? ORDER BY slot DESC LIMIT 1`,
		job, millis(first), GapCause+"%")
	if err != nil {
		return nil, err
	}
	earlier = slices.DeleteFunc(earlier, func(run Run) bool { return run.Gap == nil || run.Gap.Last.Before(first) })
	within, err := all(r, (*Run).columns, selectRuns+`WHERE job = ? AND slot BETWEEN ? AND ? ORDER BY slot, id`, job, millis(first), millis(last))
	return append(earlier, within...), err
}
