package outbox

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"runner/runner/state"
	"runner/runner/work"
)

// Patience is how long later passes go on trying a message.
const Patience = 24 * time.Hour

// delivery is one pass over a run's parts. Its sinks proceed side by side, each in its own lane.
type delivery struct {
	run   *work.Run
	parts []*state.Part
	lanes []*lane

	mu      sync.Mutex
	working int
	// last are the final lane's final marks, which are stored with the outcome.
	last []*state.Part
}

func newDelivery(run *work.Run, parts []state.Part) *delivery {
	d := &delivery{run: run}
	var current *lane
	for i := range parts {
		part := &parts[i]
		if current == nil || part.Sink != current.name {
			next := &lane{delivery: d, name: part.Sink, behind: run.Behind[part.Sink], unsaved: new([]*state.Part)}
			if part.Backup {
				current.backup, next.unsaved = next, current.unsaved
			} else {
				d.lanes = append(d.lanes, next)
			}
			current = next
		}
		current.parts, d.parts = append(current.parts, part), append(d.parts, part)
	}
	return d
}

// Post saves a run's message together with its reservations, and sends it. The parts of one sink are adjacent.
// Like the rest of the package, it fails only if the store does; how the sending went is in the run's record.
func Post(ctx context.Context, run *work.Run, parts []state.Part, reserve state.Change) error {
	d := newDelivery(run, parts)
	changes := []state.Change{reserve}
	for _, l := range d.lanes {
		if first := l.parts[0]; l.behind == nil && first.Status == state.PartPending {
			changes = append(changes, l.book(first))
		}
	}
	run.Record.Saved = run.Now()
	if err := run.SaveDetail(append(changes, d.addParts)...); err != nil {
		return err
	}
	return d.send(ctx)
}

func (d *delivery) addParts(tx *state.Tx) error {
	for i, part := range d.parts {
		part.Position = i
		if err := tx.AddPart(d.run.Record.ID, part); err != nil {
			return err
		}
	}
	return nil
}

// Queue saves a new run's message within another's transaction, for the next pass to send.
func Queue(tx *state.Tx, run *work.Run, parts []state.Part) error {
	record, d := run.Record, newDelivery(run, parts)
	d.summarize()
	record.Status, record.IfDelivered.Status = state.Waiting, state.OK
	record.Saved, record.Wake = run.Now(), run.Now()
	if err := tx.AddRun(record, &run.Detail); err != nil {
		return err
	}
	return d.addParts(tx)
}

// SendUnrecorded makes one attempt at each part, without the store. It is only for telling that the store has failed.
func SendUnrecorded(ctx context.Context, run *work.Run, parts []state.Part) (err error) {
	run.Unrecorded = true
	for _, l := range newDelivery(run, parts).lanes {
		err = errors.Join(err, l.sendUnrecorded(ctx))
	}
	return err
}

func (l *lane) sendUnrecorded(ctx context.Context) error {
	for _, part := range l.parts {
		if l.attempt(ctx, part) == nil {
			continue
		}
		if l.backup != nil && l.backup.sendUnrecorded(ctx) == nil {
			return nil
		}
		return errors.New(l.name + ": " + part.Error)
	}
	return nil
}

func (d *delivery) send(ctx context.Context) error {
	d.working = len(d.lanes)
	failures := make([]error, len(d.lanes))
	drive := func(i int) {
		if failures[i] = d.lanes[i].send(ctx); failures[i] == nil {
			failures[i] = d.leave(*d.lanes[i].unsaved)
		}
	}
	var others sync.WaitGroup
	for i := 1; i < len(d.lanes); i++ {
		others.Go(func() { drive(i) })
	}
	drive(0)
	others.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	d.run.Record.Passes++
	finalize := d.finalize(d.last)
	outcome := d.outcome()
	return d.run.Finish(outcome, d.marks(d.last), finalize, d.settleReservations())
}

// mark stores the standing of some of a lane's parts, after another change.
func (d *delivery) mark(first state.Change, parts []*state.Part) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if finalize := d.finalize(parts); finalize != nil {
		return d.run.Save(first, d.marks(parts), finalize)
	}
	return d.run.Store.Write(state.All(first, d.marks(parts)))
}

// leave ends a lane, whose last marks may not be stored yet.
func (d *delivery) leave(unsaved []*state.Part) error {
	d.mu.Lock()
	if d.working--; d.working == 0 {
		d.last, unsaved = unsaved, nil
	}
	d.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}
	return d.mark(nil, unsaved)
}

func (d *delivery) marks(parts []*state.Part) state.Change {
	return state.Each(parts, func(tx *state.Tx, part *state.Part) error { return tx.MarkPart(d.run.Record.ID, part) })
}

// mayHaveArrived reports whether any of the parts was sent, or may have been.
func mayHaveArrived(parts []*state.Part) bool {
	return slices.ContainsFunc(parts, func(part *state.Part) bool { return part.Status == state.PartSent || part.Maybe })
}

// finalize uses up the run's reservations, if one of these parts is the first that may have arrived.
func (d *delivery) finalize(parts []*state.Part) state.Change {
	record := d.run.Record
	if record.Final || !mayHaveArrived(parts) {
		return nil
	}
	record.Final = true
	now := d.run.Now()
	return func(tx *state.Tx) error { return tx.Finalize(record, now) }
}

// settleReservations is for a run that closes without any part having arrived. Its items are pending again and its
// period is free, unless someone rejected the message.
func (d *delivery) settleReservations() state.Change {
	record := d.run.Record
	switch {
	case record.Final || !record.Wake.IsZero():
		return nil
	case record.Has(state.PartRejected):
		return func(tx *state.Tx) error { return tx.Consume(record) }
	}
	record.Period = ""
	return func(tx *state.Tx) error { return tx.Release(record) }
}

// change applies an edit to the parts that have one of the statuses, and returns them.
func change(parts []*state.Part, edit func(*state.Part), statuses ...state.PartStatus) (changed []*state.Part) {
	for _, part := range parts {
		if slices.Contains(statuses, part.Status) {
			edit(part)
			changed = append(changed, part)
		}
	}
	return changed
}

func become(status state.PartStatus) func(*state.Part) {
	return func(part *state.Part) { part.Status = status }
}
