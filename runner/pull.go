package runner

import (
	"context"
	"time"

	"runner/runner/state"
)

// Pull says whether and how often the workspace follows its git remote.
type Pull struct {
	On bool
	// Every is the daemon's time between fetches, and the least time between those of ticks.
	Every time.Duration
}

const (
	// pullLock is taken as a job's lock is, under an id that no file name can give.
	pullLock = "\x00pull"
	// lastFetch is the key under which ticks keep the time of their last fetch.
	lastFetch = "fetched"
)

// startPull pulls beside the jobs, unless another process is doing so or did within the given time. The channel
// says whether the files moved.
func (e *Engine) startPull(ctx context.Context, unlessWithin time.Duration) <-chan bool {
	moved := make(chan bool, 1)
	go func() { moved <- e.pull(ctx, unlessWithin) }()
	return moved
}

func (e *Engine) pull(ctx context.Context, unlessWithin time.Duration) (moved bool) {
	unlock, err := e.Store.Locks.TryJob(e.ownKey(pullLock))
	due := false
	if unlock != nil {
		defer unlock()
		due, err = e.claimFetch(unlessWithin)
	}
	if !due && err == nil {
		return false
	}
	// Shutdown does not wait for a remote.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-e.draining:
			stop()
		case <-ctx.Done():
		}
	}()
	var commit string
	if err == nil {
		commit, err = e.Workspace.Pull(ctx, e.Store.Locks)
	}
	if commit != "" {
		e.Log.Info("pulled", "commit", commit)
	}
	if ctx.Err() == nil {
		e.trouble("pull", err)
	}
	return commit != ""
}

// claimFetch reports whether the last fetch is long enough ago, and if so notes this one.
func (e *Engine) claimFetch(unlessWithin time.Duration) (bool, error) {
	if unlessWithin == 0 {
		return true, nil
	}
	stored, err := e.Store.Meta(e.ownKey(lastFetch))
	last, _ := time.Parse(time.RFC3339Nano, stored) // never is long ago
	now := e.Now()
	if err != nil || !last.After(now) && now.Sub(last) < unlessWithin {
		return false, err
	}
	return true, e.Store.Write(func(tx *state.Tx) error { return tx.SetMeta(e.ownKey(lastFetch), now.Format(time.RFC3339Nano)) })
}
