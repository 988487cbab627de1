package outbox

import (
	"context"
	"errors"
	"sync"
	"time"

	"runner/runner/state"
	"runner/runner/work"
)

// delivery is one pass over a run's parts. Its sinks proceed side by side, each in its own lane.
type delivery struct {
	run   *work.Run
	parts []state.Part
	lanes []*lane

	mu      sync.Mutex
	working int
	// last is the final lane's final mark, which is stored with the outcome.
	last *state.Part
}

func newDelivery(run *work.Run, parts []state.Part) *delivery {
	d := &delivery{run: run, parts: parts}
	for i := range parts {
		if i == 0 || parts[i].Sink != parts[i-1].Sink {
			d.lanes = append(d.lanes, &lane{delivery: d, name: parts[i].Sink, behind: run.Behind[parts[i].Sink]})
		}
		current := d.lanes[len(d.lanes)-1]
		current.parts = append(current.parts, &parts[i])
	}
	return d
}

// Post saves a run's message together with its reservations, and sends it. The parts of one sink are adjacent.
// Like the rest of the package, it fails only if the store does; how the sending went is in the run's record.
func Post(ctx context.Context, run *work.Run, parts []state.Part, reserve state.Change) error {
	d := newDelivery(run, parts)
	for _, l := range d.lanes {
		if l.behind == 0 {
			l.parts[0].Status = state.PartSending
		}
	}
	run.Record.Saved = run.Now()
	if err := run.SaveDetail(reserve, func(tx *state.Tx) error { return addParts(tx, run.Record, parts) }); err != nil {
		return err
	}
	return d.send(ctx)
}

func addParts(tx *state.Tx, record *state.Run, parts []state.Part) error {
	for i := range parts {
		parts[i].Position = i
		if err := tx.AddPart(record.ID, &parts[i]); err != nil {
			return err
		}
	}
	return nil
}

// Queue saves a new run's message within another's transaction, for the next pass to send.
func Queue(tx *state.Tx, run *work.Run, parts []state.Part) error {
	record := run.Record
	newDelivery(run, parts).summarize()
	record.Status, record.IfDelivered.Status = state.Waiting, state.OK
	record.Saved, record.Wake = run.Now(), run.Now()
	if err := tx.AddRun(record, &run.Detail); err != nil {
		return err
	}
	return addParts(tx, record, parts)
}

// SendUnrecorded makes one attempt at each part, without the store. It is only for telling that the store has failed.
func SendUnrecorded(ctx context.Context, run *work.Run, parts []state.Part) (err error) {
	for _, l := range newDelivery(run, parts).lanes {
		for _, part := range l.parts {
			if failure := l.attempt(ctx, part); failure != nil {
				err = errors.Join(err, errors.New(part.Error))
				break
			}
		}
	}
	return err
}

// Again says which parts a later pass sends, besides the pending ones.
type Again struct{ Failed, Unsure bool }

// Resume sends the saved parts that lack a receipt. A pass that asks for no others gives up on an old message.
func Resume(ctx context.Context, run *work.Run, parts []state.Part, again Again) error {
	d := newDelivery(run, parts)
	expired := again == Again{} && run.Now().Sub(run.Record.Saved) > Patience
	var changed []*state.Part
	for i := range parts {
		switch part := &parts[i]; {
		case part.Status == state.PartFailed && again.Failed, part.Status == state.PartUnsure && again.Unsure:
			part.Status = state.PartPending
			changed = append(changed, part)
		case part.Status == state.PartPending && expired:
			giveUp(part, "given up after 24 hours")
			changed = append(changed, part)
		}
	}
	// Marked running, the run is looked at again if this process dies.
	run.Record.Status, run.Record.Wake = state.Running, run.Now()
	if err := run.Save(d.marks(changed...)); err != nil {
		return err
	}
	return d.send(ctx)
}

func (d *delivery) send(ctx context.Context) error {
	d.working = len(d.lanes)
	failures := make([]error, len(d.lanes))
	var others sync.WaitGroup
	for i, l := range d.lanes[1:] {
		others.Go(func() { failures[i+1] = l.send(ctx) })
	}
	failures[0] = d.lanes[0].send(ctx)
	others.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	d.run.Record.Passes++
	outcome := d.outcome()
	return d.run.Finish(outcome, d.marks(d.last), d.finalize(d.last))
}

// mark stores the standing of a lane's parts.
func (d *delivery) mark(parts ...*state.Part) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if finalize := d.finalize(parts...); finalize != nil {
		return d.run.Save(d.marks(parts...), finalize)
	}
	return d.run.Store.Write(d.marks(parts...))
}

// leave ends a lane, whose last mark may not be stored yet.
func (d *delivery) leave(unsaved *state.Part) error {
	d.mu.Lock()
	d.working--
	if d.working == 0 {
		d.last, unsaved = unsaved, nil
	}
	d.mu.Unlock()
	if unsaved == nil {
		return nil
	}
	return d.mark(unsaved)
}

func (d *delivery) marks(parts ...*state.Part) state.Change {
	return state.Each(parts, func(tx *state.Tx, part *state.Part) error {
		if part == nil {
			return nil
		}
		return tx.MarkPart(d.run.Record.ID, part)
	})
}

// finalize uses up the run's reservations, if one of these parts is the first that may have arrived.
func (d *delivery) finalize(parts ...*state.Part) state.Change {
	record := d.run.Record
	for _, part := range parts {
		if !record.Final && part != nil && (part.Status == state.PartSent || part.Maybe) {
			record.Final = true
			now := d.run.Now()
			return func(tx *state.Tx) error { return tx.Finalize(record, now) }
		}
	}
	return nil
}

// Recover settles the parts that a dead process was sending.
func Recover(run *work.Run, parts []state.Part) error {
	d := newDelivery(run, parts)
	var changed []*state.Part
	for i := range parts {
		if part := &parts[i]; part.Status == state.PartSending {
			doubt(part, "the runner died while it was sending")
			changed = append(changed, part)
		}
	}
	d.summarize()
	return run.Save(d.marks(changed...), d.finalize(changed...))
}

// Abandon closes a run without sending what is left of its message. If none of it arrived, its items are pending
// again and its period is free.
func Abandon(run *work.Run, parts []state.Part, outcome state.Outcome, why string) error {
	d := newDelivery(run, parts)
	var changed []*state.Part
	for i := range parts {
		if part := &parts[i]; part.Status == state.PartPending {
			giveUp(part, why)
			changed = append(changed, part)
		}
	}
	d.summarize()
	record := run.Record
	if record.Final {
		return run.Close(outcome, d.marks(changed...))
	}
	record.Period = ""
	return run.Close(outcome, d.marks(changed...), func(tx *state.Tx) error { return tx.Release(record) })
}

// Patience is how long later passes go on trying a message.
const Patience = 24 * time.Hour
