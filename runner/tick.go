package runner

import (
	"context"
	"errors"
	"time"
)

// ErrRealState refuses a made-up clock on state that keeps real time, whose slots it would use up.
var ErrRealState = errors.New("this state was created without --now, and a made-up time would use up its real slots; add --state with another folder")

// begin checks that the state suits Tick or Daemon.
func (e *Engine) begin() error {
	if e.Simulated {
		simulated, err := e.Store.Simulated()
		if err != nil {
			return err
		}
		if !simulated {
			return ErrRealState
		}
	}
	return e.rewind()
}

// Tick runs what is owed, keeps starting what falls due meanwhile, and returns when it is idle.
func (e *Engine) Tick(ctx context.Context) error {
	ctx, release := e.whileOwner(ctx)
	defer release()
	if err := e.begin(); err != nil {
		return err
	}
	change, err := e.sync()
	if err != nil {
		return err
	}
	d := e.dispatcher(ctx)
	var failures []error
	note := func(err error) {
		if err != nil && len(failures) < 10 {
			failures = append(failures, err)
		}
	}
	note(e.pollOnce())
	note(d.pass())
	timer := time.NewTimer(longestSleep)
	defer timer.Stop()
	var pulled <-chan bool
	if e.Pull.On {
		pulled = e.startPull(ctx, e.Pull.Every)
	}
	if d.running > 0 { // an idle tick writes nothing
		defer e.prune(ctx)
	}
	for d.running > 0 || pulled != nil {
		timer.Reset(e.until(d.next))
		select {
		case result := <-d.done:
			note(d.finish(result))
		case moved := <-pulled:
			if pulled = nil; moved {
				change, err = e.sync()
				note(errors.Join(err, e.pollOnce()))
			}
			note(d.pass()) // for new jobs, or the alert of a failure
		case <-timer.C:
			// A tick can last as long as its slowest job, and must not go on starting jobs that have been edited.
			_, err := e.sync()
			if err = errors.Join(err, e.pollOnce(), d.pass()); err != nil {
				d.next = e.Now().Add(failedPause)
			}
			note(err)
		}
	}
	if change.Stalled != "" {
		note(errors.New("no job can run: " + change.Stalled))
	}
	return e.owned(errors.Join(failures...))
}
