package runner

import (
	"context"
	"runtime/debug"
	"time"

	"runner/runner/workspace"
)

const (
	// Jobs are compiled this long before they are due, and forgotten after their turn.
	lookahead = 2 * time.Second
	// The files are checked this often in case an event was lost, and much more often where there are none.
	slowPoll, fastPoll = 2 * time.Minute, 150 * time.Millisecond
)

type daemon struct {
	*dispatcher
	watcher *workspace.Watcher
	poll    *time.Timer
	// deaf says that events cannot be relied on.
	deaf bool
	// preparedUntil is the due time up to which jobs have been compiled.
	preparedUntil time.Time
}

// Daemon runs what is owed and follows the workspace's edits, until it is drained. Cancelling the context also
// stops the running jobs.
func (e *Engine) Daemon(ctx context.Context) error {
	if err := e.begin(); err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{dispatcher: e.dispatcher(ctx), watcher: e.Workspace.Watch(watching), poll: time.NewTimer(slowPoll)}
	d.follow()
	d.reload() // for what changed before the watch began
	debug.FreeOSMemory()
	e.Log.Info("daemon started", "workspace", e.Workspace.Root)

	timer := time.NewTimer(0)
	for !d.stopping() {
		select {
		case result := <-d.done:
			d.log(d.finish(result))
			if !d.next.IsZero() {
				timer.Reset(d.sleep())
			}
			continue
		case <-d.watcher.Changed:
			d.follow()
			d.reload()
		case <-d.poll.C:
			if !d.reload() {
				continue
			}
		case <-timer.C:
		case <-e.draining:
		case <-ctx.Done():
		}
		d.wake()
		timer.Reset(d.sleep())
	}
	e.Log.Info("daemon stopping", "running", d.running)
	for d.running > 0 {
		d.log(d.finish(<-d.done))
	}
	return nil
}

func (d *daemon) log(err error) {
	if err != nil {
		d.Log.Error("the runner could not do its work", "error", err)
	}
}

func (d *daemon) wake() {
	if err := d.pass(); err != nil {
		d.log(err)
		d.next = d.Now().Add(failedPause)
		return
	}
	if horizon := d.Now().Add(lookahead); !d.next.IsZero() && !d.next.After(horizon) {
		go d.prepare(latest(d.preparedUntil, d.Now()), horizon)
		d.preparedUntil = horizon
	}
}

func (d *daemon) sleep() time.Duration {
	if ahead := d.next.Add(-lookahead); !d.next.IsZero() && d.next.After(d.preparedUntil) && ahead.After(d.Now()) {
		return d.until(ahead)
	}
	return d.until(d.next)
}

// prepare compiles the jobs that fall due between two times. A failure shows again in the job's turn.
func (e *Engine) prepare(after, until time.Time) {
	rows, _ := e.Store.Coming(after, until)
	for _, row := range rows {
		if !row.Due.After(e.Now()) {
			continue
		}
		e.Store.Locks.Prepare(row.ID)
		if job, err := e.job(row.Version); err == nil {
			e.prepared.Store(row.Version, job)
			time.AfterFunc(2*lookahead, func() { e.prepared.Delete(row.Version) })
		}
	}
}

func (d *daemon) follow() { d.deaf = !d.watcher.Follow(d.Store) || d.deaf }

// reload syncs, and reports whether anything had changed.
func (d *daemon) reload() bool {
	began := time.Now()
	change, err := d.sync()
	d.log(err)
	changed := len(change.Loaded)+len(change.Removed)+len(change.Rejected)+len(change.Mended) > 0
	if changed {
		d.preparedUntil = time.Time{}
		d.follow()
	}
	if d.poll.Reset(slowPoll); d.deaf && err == nil {
		d.poll.Reset(max(fastPoll, 10*time.Since(began)))
	}
	return changed
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
