package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"runner/runner/pipeline"
	"runner/runner/state"
	"runner/runner/work"
	"runner/runner/workspace"
	"runner/spec"
)

// turn is the time for which one job's lock is held.
type turn struct {
	*Engine
	id string
	// job is the current version.
	job     *spec.Job
	version string
	// open are the job's unfinished and undelivered runs, oldest first.
	open []*state.Run
}

var errBusy = errors.New("the job is running")

func (e *Engine) lock(id string) (unlock func(), err error) {
	if unlock, err = e.Store.Locks.TryJob(id); unlock == nil && err == nil {
		err = errBusy
	}
	return unlock, err
}

// serve does what a job owes now, and says when it next has work.
func (e *Engine) serve(ctx context.Context, id string) (next time.Time, err error) {
	unlock, err := e.lock(id)
	if err != nil {
		return next, err
	}
	defer unlock()
	t := &turn{Engine: e, id: id}
	for {
		if next, err = t.serve(ctx); !errors.Is(err, state.ErrStale) {
			break
		}
	}
	for _, run := range t.open {
		next = earliest(next, run.Wake)
	}
	return next, err
}

func (t *turn) serve(ctx context.Context) (due time.Time, err error) {
	row, err := t.Store.Job(t.id)
	if err != nil {
		return due, err
	}
	if row == nil || !row.Removed.IsZero() {
		return t.retire(row)
	}
	slots, err := t.timeline(row)
	if err != nil {
		return due, err
	}
	t.job, t.version = slots[len(slots)-1].job, row.Version
	if err := t.takeOver(); err != nil {
		return due, err
	}
	p := slots.owed(row.Settled, t.Now())
	settle := func(tx *state.Tx) error { return tx.Advance(row, p.progress) }
	var gap *state.Run
	if p.gap != nil {
		if gap, err = t.gapRecord(p); err != nil {
			return due, err
		}
		settle = state.All(settle, func(tx *state.Tx) error { return tx.AddRun(gap, nil) })
	}
	switch {
	case p.run.exists():
		err = t.runSlot(ctx, p.run.at, settle, gap)
	case gap != nil || !p.progress.Due.Equal(row.Due):
		if err = t.Store.Write(settle); err == nil && gap != nil {
			t.report(Result{Run: gap})
		}
		fallthrough
	default:
		if err == nil {
			err = t.continueOpen(ctx, false)
		}
	}
	return p.progress.Due, err
}

func (e *Engine) timeline(row *state.Job) (timeline, error) {
	var slots timeline
	for _, stretch := range append(row.Eras[:len(row.Eras):len(row.Eras)], state.Era{Version: row.Version}) {
		job, err := e.job(stretch.Version)
		if err != nil {
			return nil, err
		}
		slots = append(slots, era{job, stretch})
	}
	return slots, nil
}

// retire closes the runs of a job that is gone.
func (t *turn) retire(row *state.Job) (again time.Time, err error) {
	if row != nil && t.Now().Sub(row.Removed) < workspace.Blip {
		return row.Removed.Add(workspace.Blip), nil
	}
	if err := t.takeOver(); err != nil {
		return again, err
	}
	for _, record := range t.open {
		if err := t.abandon(record, "the job was removed"); err != nil {
			return again, err
		}
	}
	return again, nil
}

func (t *turn) newRecord(slot time.Time, cause string) *state.Run {
	now := t.Now()
	record := &state.Run{Job: t.id, Name: t.job.Name, Version: t.version, Slot: slot, Cause: cause, Started: now, Wake: now}
	record.Status = state.Running
	_, record.Offset = slot.In(t.job.Timetable.Zone).Zone()
	return record
}

func (t *turn) gapRecord(p plan) (*state.Run, error) {
	record := t.newRecord(p.first.at, fmt.Sprint("gap ", t.Now().UnixNano()))
	record.Gap, record.Finished, record.Wake = p.gap, record.Started, time.Time{}
	record.Outcome = state.Outcome{Status: state.Skipped, Reason: state.Superseded}
	previous, err := t.Store.History(t.id, 1)
	switch due := p.first.due(); {
	case len(previous) > 0 && previous[0].BusyAt(due) && p.run.exists():
		record.Reason = state.Overlap
	case p.missed:
		record.Outcome = state.Outcome{Status: state.Missed, Reason: state.Late,
			Error: fmt.Sprintf("no runner started it within its grace of %s", p.first.job.GraceOf(p.first.at))}
	}
	return record, err
}

// runSlot runs a scheduled slot. Settle moves the job past it, and is stored with the run's first write.
func (t *turn) runSlot(ctx context.Context, slot time.Time, settle state.Change, gap *state.Run) error {
	if err := t.supersede(); err != nil {
		return err
	}
	if err := t.continueOpen(ctx, true); err != nil {
		return err
	}
	run := t.start(t.job, t.newRecord(slot, ""))
	run.Claim = settle
	err := t.execute(ctx, run)
	repeat := errors.Is(err, state.ErrRepeat)
	if repeat {
		err = t.Store.Write(settle)
	}
	if err == nil && gap != nil {
		t.report(Result{Run: gap})
	}
	if err == nil && !repeat {
		t.report(resultOf(run))
	}
	return err
}

// execute takes a run through its gates and the pipeline.
func (t *turn) execute(ctx context.Context, run *work.Run) error {
	if record := run.Record; !record.Forced && !run.Dry {
		closed, err := t.gate(record)
		if err != nil {
			return err
		}
		if closed.Status != "" {
			return run.Close(closed)
		}
	}
	run.Behind = t.behind(run.Record)
	if run.Record.ID == 0 {
		t.open = append(t.open, run.Record)
	}
	err := pipeline.Execute(ctx, run)
	if run.Record.ID == 0 {
		t.open = t.open[:len(t.open)-1]
	}
	return err
}

// gate gives the outcome of a run that may not start.
func (t *turn) gate(record *state.Run) (closed state.Outcome, err error) {
	period := t.job.OncePer.Of(record.Slot)
	if period == "" {
		return closed, nil
	}
	holder, err := t.Store.PeriodHolder(record.Job, record.Entry, period)
	if holder != nil {
		closed = state.Outcome{Status: state.Skipped, Reason: state.Duplicate}
		record.Note = fmt.Sprintf("run %d has the message for this %s", holder.ID, t.job.OncePer)
	}
	return closed, err
}

// earliest treats the zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
