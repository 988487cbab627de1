package outbox

import (
	"fmt"
	"strings"
	"time"

	"runner/runner/state"
	"runner/spec"
)

// standing sums up a lane by the part that stopped it, else by one that may not have arrived.
func (l *lane) standing() state.Delivery {
	delivery := state.Delivery{Sink: l.name, Status: state.PartSent}
	for i, part := range l.parts {
		if part.Status == state.PartSent {
			continue
		}
		delivery.Status, delivery.Error = part.Status, part.Error
		switch {
		case part.Status == state.PartPending && l.behind != 0:
			delivery.Error = fmt.Sprintf("queued behind run %d", l.behind)
		case part.Error == "":
			delivery.Error = "not tried yet"
		case part.Status == state.PartUnsure:
			delivery.Error += "; it may have arrived, so it is not sent again"
		}
		if len(l.parts) > 1 {
			delivery.Error = fmt.Sprintf("part %d of %d: %s", i+1, len(l.parts), delivery.Error)
		}
		if part.Status != state.PartUnsure {
			break
		}
	}
	return delivery
}

func (d *delivery) summarize() {
	d.run.Record.Deliveries = nil
	for _, l := range d.lanes {
		d.run.Record.Deliveries = append(d.run.Record.Deliveries, l.standing())
	}
}

// outcome judges the pass, and sets when the run is next looked at.
func (d *delivery) outcome() state.Outcome {
	d.summarize()
	record := d.run.Record
	record.Wake = time.Time{}
	reason := state.MaybeSent
	var problems []string
	for i, delivery := range record.Deliveries {
		if delivery.Status == state.PartSent {
			continue
		}
		problems = append(problems, delivery.Sink+": "+delivery.Error)
		if delivery.Status == state.PartUnsure {
			continue
		}
		reason = state.Undelivered
		wake := state.Parked
		if l := d.lanes[i]; delivery.Status == state.PartPending && l.behind == 0 {
			wake = d.run.Now().Add(max(l.pause, backoff(record.Passes)))
		}
		if record.Wake.IsZero() || wake.Before(record.Wake) {
			record.Wake = wake
		}
	}
	if problems == nil {
		return record.IfDelivered
	}
	return state.Outcome{Status: state.Failed, Reason: reason, Stage: spec.StageSink, Error: strings.Join(problems, "; ")}
}

// backoff is a minute at first, and grows to a quarter of an hour. It is a little short, so that a timer that fires
// each minute never just misses it.
func backoff(passes int) time.Duration {
	const quickPasses, slack = 5, 5 * time.Second
	return min(time.Minute<<min(max(passes-quickPasses, 0), 4), 15*time.Minute) - slack
}
