package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"runner/runner/pipeline"
	"runner/runner/state"
	"runner/spec"
)

func (a *auditor) judge(f *Finding, owed debt) error {
	record := owed.record
	if record != nil {
		f.Run = strconv.FormatInt(record.ID, 10)
	}
	switch {
	case record != nil && (record.Final || record.Status == state.Running || record.Status == state.Waiting):
		return a.judgeRun(f, record)
	case owed.job.Mode == spec.ModePaused, owed.job.Mode == spec.ModeDryRun:
		f.Verdict, f.Detail = Skipped, string(owed.job.Mode)
		return nil
	case record != nil && deliberate(record):
		f.Verdict, f.Detail = Skipped, string(cmp.Or(record.Reason, state.NothingNew))
		return nil
	}
	if period := owed.job.OncePer.Of(owed.at.In(owed.job.Timetable.Zone)); period != "" {
		holder, err := a.Store.PeriodHolder(a.row.ID, f.Key, period)
		if err != nil {
			return err
		}
		if holder != nil && (record == nil || holder.ID != record.ID) {
			err := a.judgeRun(f, holder)
			if f.Verdict == Delivered {
				f.Verdict, f.Detail = Covered, fmt.Sprintf("run %d delivered this %s's message", holder.ID, owed.job.OncePer)
			}
			return err
		}
	}
	ran := record != nil && record.Gap == nil
	released := ran && record.Wake.IsZero() // an open run still holds its items
	later, current := a.caughtUp[f.Key]
	spent, err := a.Engine.spent(owed.job, f.Key)
	switch {
	case err != nil:
		return err
	case pipeline.KeepsItems(owed.job) && later != nil && later.Started.After(owed.at) && (!ran || released && later.ID > record.ID):
		f.Verdict, f.Detail = Covered, fmt.Sprintf("its items were delivered by the end of run %d", later.ID)
	case ran:
		return a.judgeRun(f, record)
	case !current:
		f.Verdict, f.Detail = Skipped, "the job no longer has this for_each entry"
	case spent:
		f.Verdict, f.Detail = Skipped, string(state.Expired)
	case record != nil:
		f.Verdict, f.Detail = Missed, "no runner started it within its grace"
	case owed.late(a.now):
		f.Verdict, f.Detail = Missed, "no tick or daemon has run since"
	default:
		f.Verdict, f.Detail = Pending, "it may still start"
	}
	return nil
}

// deliberate reports whether a record that delivered nothing was meant to. A duplicate depends on its period's run,
// and a withdrawn run on the one that took its place.
func deliberate(record *state.Run) bool {
	if record.Status == state.Skipped {
		return record.Reason != state.Duplicate && (record.Reason != state.Superseded || record.Gap != nil)
	}
	return record.Status == state.OK || record.Status == state.Degraded
}

// judgeRun judges a slot by the run that was to deliver it.
func (a *auditor) judgeRun(f *Finding, record *state.Run) (err error) {
	f.record, f.Run, f.Detail = record, strconv.FormatInt(record.ID, 10), cmp.Or(record.Error, record.Note)
	if record.Status == state.Running || record.Status == state.Waiting {
		f.Verdict, f.Detail = Pending, cmp.Or(record.Note, string(record.Status))
		return nil
	}
	if f.lost, err = a.lostOutputs(record); err != nil {
		return err
	}
	lacking := slices.ContainsFunc(record.Deliveries, func(d state.Delivery) bool {
		return d.Status == state.PartFailed || d.Status == state.PartPending || d.Status == state.PartExpired
	})
	switch {
	case !record.Final, lacking && record.Status == state.Failed:
		f.Verdict = Failed
	case record.Has(state.PartUnsure):
		f.Verdict = Unsure
	case f.lost != nil:
		f.Verdict = Lost
	default:
		f.Verdict = Delivered
	}
	for i, lost := range f.lost {
		if i == 0 && f.Verdict == Lost {
			f.Detail = lost.problem
		} else {
			f.Detail += "; " + lost.problem
		}
	}
	return nil
}
