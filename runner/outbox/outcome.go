package outbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runner/runner/state"
	"runner/spec"
)

// A lane stands as its first part that has the first of these statuses.
var byConcern = []state.PartStatus{state.PartPending, state.PartHeld, state.PartFailed, state.PartExpired, state.PartReplaced,
	state.PartUnsure, state.PartRejected, state.PartStandby, state.PartSent}

// telling gives the part that says most about the lane, with its number.
func (l *lane) telling() (*state.Part, int) {
	for _, status := range byConcern {
		if i := slices.IndexFunc(l.parts, func(part *state.Part) bool { return part.Status == status }); i >= 0 {
			return l.parts[i], i + 1
		}
	}
	return l.parts[0], 1
}

func (l *lane) standing() state.Delivery {
	part, number := l.telling()
	delivery := state.Delivery{Sink: l.name, Status: part.Status, Error: part.Error}
	if part.Status == state.PartPending && l.behind != nil {
		delivery.Error = fmt.Sprintf("queued behind run %d", l.behind.ID)
	}
	if delivery.Error == "" {
		return delivery
	}
	if part.Status == state.PartUnsure {
		delivery.Error += "; it may have arrived, so it is not sent again"
	}
	if len(l.parts) > 1 {
		delivery.Error = fmt.Sprintf("part %d of %d: %s", number, len(l.parts), delivery.Error)
	}
	if l.backup != nil {
		if backup := l.backup.standing(); backup.Status == state.PartStandby && backup.Error != "" {
			delivery.Error += fmt.Sprintf("; its fallback %s: %s", backup.Sink, backup.Error)
		}
	}
	return delivery
}

// summarize puts each sink's standing in the record, and returns the lanes in the same order.
func (d *delivery) summarize() (lanes []*lane) {
	record := d.run.Record
	record.Deliveries, record.Unsure = nil, false
	for _, l := range d.lanes {
		for ; l != nil; l = l.backup {
			if delivery := l.standing(); delivery.Status != state.PartStandby {
				record.Deliveries, lanes = append(record.Deliveries, delivery), append(lanes, l)
				record.Unsure = record.Unsure || l.has(state.PartUnsure) && !l.backup.reached()
			}
		}
	}
	return lanes
}

// outcome judges the pass, and sets when the run is next looked at.
func (d *delivery) outcome() state.Outcome {
	record := d.run.Record
	record.Wake = time.Time{}
	wakeBy := func(t time.Time) {
		if record.Wake.IsZero() || t.Before(record.Wake) {
			record.Wake = t
		}
	}
	var failure, waiting state.Reason
	var problems, replaced []string
	for i, l := range d.summarize() {
		delivery := record.Deliveries[i]
		reason := state.Undelivered
		switch part, _ := l.telling(); delivery.Status {
		case state.PartPending:
			if l.behind != nil {
				wakeBy(state.Parked)
			} else {
				wakeBy(d.run.Now().Add(max(l.pause, backoff(record.Passes))))
			}
			if delivery.Error == "" || l.behind != nil && l.behind.Status == state.Waiting {
				waiting = cmp.Or(waiting, state.Paced)
				continue
			}
		case state.PartHeld:
			wakeBy(part.Expires)
			waiting = state.Approval
			continue
		case state.PartFailed:
			wakeBy(state.Parked)
		case state.PartExpired:
			reason = state.Expired
		case state.PartUnsure:
			reason = state.MaybeSent
		case state.PartReplaced:
			replaced = append(replaced, fmt.Sprintf("%s: %s; the message went to its fallback", delivery.Sink, cmp.Or(delivery.Error, "it is blocked for now")))
			continue
		default:
			continue
		}
		failure, problems = cmp.Or(failure, reason), append(problems, delivery.Sink+": "+delivery.Error)
	}
	outcome := record.IfDelivered
	switch {
	case failure != "":
		return state.Outcome{Status: state.Failed, Reason: failure, Stage: spec.StageSink, Error: strings.Join(append(replaced, problems...), "; ")}
	case waiting != "":
		return state.Outcome{Status: state.Waiting, Reason: waiting}
	case !record.Final:
		return state.Outcome{Status: state.Skipped, Reason: state.Rejected}
	case replaced != nil && outcome.Status == state.OK:
		return state.Outcome{Status: state.Degraded, Reason: state.Fallback, Stage: spec.StageSink, Error: strings.Join(replaced, "; ")}
	case replaced != nil:
		outcome.Error += "; " + strings.Join(replaced, "; ")
	}
	return outcome
}

// backoff is a minute at first, and grows to a quarter of an hour. It is a little short, so that a timer that fires
// each minute never just misses it.
func backoff(passes int) time.Duration {
	const quickPasses, slack = 5, 5 * time.Second
	return min(time.Minute<<min(max(passes-quickPasses, 0), 4), 15*time.Minute) - slack
}
