package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"runner/runner/kind"
	"runner/runner/state"
	"runner/runner/work"
)

// polling is a trigger that is polled.
type polling struct {
	*trigger
	poller kind.Poller
	// stored are the keys of the last poll, so that one that finds nothing new need not ask the store.
	stored map[string]bool
}

// poll stores the events that are new. Without any, it writes nothing.
func (p *polling) poll() (added bool, again time.Duration, err error) {
	call, seen := p.call, p.row.Timers.WatchedSince
	if p.Simulated { // files keep real time
		seen = time.Now()
	}
	call.Since = seen.Add(-kind.Backlog).In(p.zone)
	events, again, err := p.poller.Poll(&call)
	if err != nil {
		return false, 0, err
	}
	var fresh []kind.Event
	keys := make(map[string]bool, len(events))
	for _, event := range events {
		if keys[event.Key] = true; p.stored[event.Key] {
			continue
		}
		if known, err := p.Store.HasEvent(p.row.ID, p.idOf(event)); err != nil {
			return false, 0, err
		} else if !known {
			fresh = append(fresh, event)
		}
	}
	const eventsAtOnce = 500 // since runs wait for the transaction
	for batch := range slices.Chunk(fresh, eventsAtOnce) {
		if _, err := p.store(batch...); err != nil {
			return added, 0, err
		}
		added = true
	}
	p.stored = keys
	return added, again, nil
}

// pollOnce is a tick's look at the triggers. A trigger's own failure is alerted, and stops no job.
func (e *Engine) pollOnce() error {
	rows, err := e.listening()
	for _, row := range rows {
		triggers, unloaded := e.triggersOf(row)
		err = errors.Join(err, unloaded)
		for _, t := range triggers {
			if poller, polled := t.entry.Kind.(kind.Poller); polled {
				_, _, failure := (&polling{trigger: t, poller: poller}).poll()
				if state.IsFailure(failure) {
					return failure
				}
				e.trouble(t.topic, t.masked(failure))
			}
		}
	}
	return err
}

// keepPolling polls every second, or less often where that would take over a hundredth of the time.
func (w *watch) keepPolling(ctx context.Context, poller kind.Poller) {
	const shortest, longest, perJob = time.Second, time.Minute, 10 * time.Millisecond
	p := &polling{trigger: w.trigger, poller: poller}
	for {
		began := time.Now()
		added, again, err := p.poll()
		pause := min(max(shortest, 100*time.Since(began), perJob*time.Duration(w.listener.count())), longest)
		if added {
			pause = shortest // storing is no measure of what an idle poll costs
			w.listener.Wake()
		}
		if w.tell(err); again > 0 {
			pause = min(pause, max(again, pause/10))
		}
		if !work.Sleep(ctx, pause, w.draining) {
			return
		}
	}
}
