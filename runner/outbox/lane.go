package outbox

import (
	"context"
	"time"

	"runner/runner/kind"
	"runner/runner/prompt"
	"runner/runner/state"
	"runner/runner/work"
	"runner/spec"
)

// lane sends one sink's parts, in order.
type lane struct {
	*delivery
	name  string
	parts []*state.Part
	// behind is the earlier run that this sink must deliver first, if any.
	behind int64
	// pause is how long the service asked to be left alone.
	pause time.Duration
	// unsaved is a part whose last mark waits to be stored with the next one.
	unsaved *state.Part
}

func (l *lane) send(ctx context.Context) error {
	for _, part := range l.parts {
		if l.behind != 0 {
			break
		}
		if part.Status == state.PartPending || part.Status == state.PartSending {
			if err := l.sendPart(ctx, part); err != nil {
				return err
			}
		}
		if part.Status == state.PartPending || part.Status == state.PartFailed {
			break
		}
	}
	return l.leave(l.unsaved)
}

func (l *lane) sendPart(ctx context.Context, part *state.Part) error {
	for attempt := 1; ; attempt++ {
		if part.Status != state.PartSending {
			if ctx.Err() != nil {
				return nil
			}
			part.Status = state.PartSending
			if err := l.flush(part); err != nil {
				return err
			}
		}
		failure := l.attempt(ctx, part)
		l.unsaved = part
		if part.Status == state.PartSent || part.Status == state.PartUnsure {
			return nil
		}
		pause, again := l.step().Pause(attempt, failure)
		if !again {
			return nil
		}
		part.Status = state.PartPending
		if err := l.flush(nil); err != nil {
			return err
		}
		if !work.Sleep(ctx, pause, l.run.Draining) {
			return nil
		}
	}
}

func (l *lane) step() work.Step {
	sink := sinkOf(l.run.Job, l.name)
	command := sink.Kind.(kind.Sink).Traits().Command
	step := l.run.Step(spec.StageSink, l.name, &sink.Entry, command)
	if l.run.Record.Passes > 0 && !command {
		step.Waits = nil // the passes are the retries now
	}
	return step
}

// attempt sends a part once, and sets its status from how that went.
func (l *lane) attempt(ctx context.Context, part *state.Part) error {
	target := sinkOf(l.run.Job, l.name).Kind.(kind.Sink)
	part.Attempts++
	failure := l.run.Attempt(ctx, l.step(), part.Attempts, func(ctx context.Context, _ *state.Step) (err error) {
		part.Receipt, err = target.Send(ctx, l.callFor(ctx, part), part.Content)
		return err
	})
	l.judge(part, failure)
	return failure
}

func (l *lane) flush(next *state.Part) error {
	previous := l.unsaved
	l.unsaved = nil
	return l.mark(previous, next)
}

// callFor gives the sink its templates as they were rendered when the message was saved.
func (l *lane) callFor(ctx context.Context, part *state.Part) *kind.Call {
	call := l.run.Call
	call.Guard = kind.GuardOf(ctx)
	call.Render = func(t spec.Template) (prompt.Pieces, error) {
		if t.IsStatic() {
			return prompt.Render(ctx, t, &prompt.Scope{})
		}
		return part.Fields[t.Key], nil
	}
	return &call
}

func (l *lane) judge(part *state.Part, failure error) {
	mask := l.run.Call.Redactor.Mask
	part.Receipt.Output, part.Receipt.Ref = mask(part.Receipt.Output), mask(part.Receipt.Ref)
	if failure == nil {
		part.Status, part.Error, part.SentAt = state.PartSent, "", l.run.Now()
		return
	}
	var class kind.Class
	class, l.pause = kind.Classify(failure)
	part.Error = mask(failure.Error())
	switch class {
	case kind.Transient:
		part.Status = state.PartPending
	case kind.Unsure:
		doubt(part, part.Error)
	case kind.Permanent, kind.Exited:
		part.Status = state.PartFailed
	}
}

// doubt marks a part that may have arrived.
func doubt(part *state.Part, why string) {
	part.Status, part.Maybe, part.Error = state.PartUnsure, true, why
	if part.Resend {
		part.Status = state.PartPending
	}
}

func giveUp(part *state.Part, why string) {
	part.Status = state.PartFailed
	if part.Maybe {
		part.Status = state.PartUnsure
	}
	if part.Error != "" {
		why = part.Error + " (" + why + ")"
	}
	part.Error = why
}
