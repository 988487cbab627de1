package outbox

import (
	"context"
	"slices"
	"time"

	"runner/runner/state"
	"runner/runner/work"
)

// Request is what a person asks of a later pass. The zero value is a pass that nobody asked for.
type Request struct {
	// Failed and Unsure send those parts too.
	Failed, Unsure bool
	// Approve and Reject decide on the parts that are held.
	Approve, Reject bool
}

// Resume sends the saved parts that lack a receipt. A pass that nobody asked for gives up on an old message.
func Resume(ctx context.Context, run *work.Run, parts []state.Part, request Request) error {
	d, now := newDelivery(run, parts), run.Now()
	var changed []*state.Part
	apply := func(wanted bool, from state.PartStatus, edit func(*state.Part)) {
		if wanted {
			changed = append(changed, change(d.parts, edit, from)...)
		}
	}
	apply(true, state.PartHeld, func(part *state.Part) {
		switch {
		case !now.Before(part.Expires):
			part.Status, part.Error = state.PartExpired, "nobody approved the message before it expired"
		case request.Approve:
			part.Status = state.PartPending
		case request.Reject:
			part.Status = state.PartRejected
		}
	})
	apply(request.Failed, state.PartFailed, become(state.PartPending))
	apply(request.Unsure, state.PartUnsure, become(state.PartPending))
	apply(request == Request{} && now.Sub(run.Record.Saved) > Patience, state.PartPending, giveUp("given up after 24 hours"))
	for _, l := range d.lanes {
		l.asked = request.Failed
	}
	if request != (Request{}) && slices.ContainsFunc(changed, func(part *state.Part) bool { return part.Status == state.PartPending }) {
		run.Record.Saved = now // what a person has set going gets the whole of Patience
	}
	if request.Approve {
		run.Record.Passes = 0
	}
	// Marked running, the run is looked at again if this process dies.
	run.Record.Status, run.Record.Wake = state.Running, now
	if err := run.Save(d.marks(changed)); err != nil {
		return err
	}
	return d.send(ctx)
}

// Recover settles the parts that a dead process was sending.
func Recover(run *work.Run, parts []state.Part) error {
	d := newDelivery(run, parts)
	changed := change(d.parts, doubt("the runner died while it was sending"), state.PartSending)
	d.summarize()
	return run.Save(d.marks(changed), d.finalize(changed))
}

// Abandon closes a run without sending what is left of its message. If none of it arrived, its items are pending
// again and its period is free.
func Abandon(run *work.Run, parts []state.Part, outcome state.Outcome, why string) error {
	d := newDelivery(run, parts)
	changed := append(change(d.parts, giveUp(why), state.PartPending), change(d.parts, become(state.PartExpired), state.PartHeld)...)
	d.summarize()
	run.Record.Wake = time.Time{}
	return run.Finish(outcome, d.marks(changed), d.settleReservations())
}

// doubt marks a part that may have arrived.
func doubt(why string) func(*state.Part) {
	return func(part *state.Part) {
		part.Status, part.Maybe, part.Error = state.PartUnsure, true, why
		if part.Resend {
			part.Status = state.PartPending
		}
	}
}

func giveUp(why string) func(*state.Part) {
	return func(part *state.Part) {
		part.Status = state.PartFailed
		if part.Maybe {
			part.Status = state.PartUnsure
		}
		if part.Error == "" {
			part.Error = why
		} else {
			part.Error += " (" + why + ")"
		}
	}
}
