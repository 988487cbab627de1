package runner

import (
	"context"
	"runtime/debug"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"runner/runner/workspace"
)

// The files are checked this often in case an event was lost, and much more often where there are none.
const slowPoll, fastPoll = 2 * time.Minute, 150 * time.Millisecond

type daemon struct {
	*dispatcher
	listener *Listener
	watcher  *workspace.Watcher
	poll     *time.Timer
	// deaf says that events cannot be relied on.
	deaf bool
	// distressed is when a failure was last told directly.
	distressed time.Time
	// pulled is nil unless a pull is under way.
	pulled <-chan bool
}

// Front serves requests for a daemon, from when its jobs are loaded until the last run has ended.
type Front func(*Listener) (stop func())

// Daemon runs what is owed and follows the workspace's edits, until it is drained. Cancelling the context also
// stops the running jobs. The front may be nil.
func (e *Engine) Daemon(ctx context.Context, front Front) error {
	if err := e.begin(); err != nil {
		return err
	}
	patience, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		return err
	}
	leave, err := e.Store.Locks.MarkDaemon(front != nil)
	if err != nil {
		return err
	}
	defer leave()
	ctx, release := e.whileOwner(ctx)
	defer release()
	watching, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{dispatcher: e.dispatcher(ctx), watcher: e.Workspace.Watch(watching), poll: time.NewTimer(slowPoll)}
	d.early, d.listener = true, e.listener(ctx, front != nil)
	defer d.listener.stop()
	if err := d.reload(); err != nil {
		return err
	}
	if front != nil {
		defer front(d.listener)()
	}
	d.listens = front != nil
	stopTaking, err := d.takeOffers()
	if err != nil {
		return err
	}
	defer e.keepPruning(ctx)()
	e.Log.Info("daemon started", "workspace", e.Workspace.Root)
	d.notify(systemd.SdNotifyReady)

	// Only the loops below feed the watchdog, so that systemd notices when they are stuck.
	watchdog := time.Tick(patience / 2)
	d.loop(watchdog)
	if e.owned(nil) == nil { // otherwise it starts again by itself
		d.notify(systemd.SdNotifyStopping)
	}
	e.Log.Info("daemon stopping", "running", d.running)
	taking := make(chan struct{})
	go func(stopped chan struct{}) { // at once, so that the offers go to the other hosts
		stopTaking()
		close(stopped)
	}(taking)
	for d.running > 0 || d.pulled != nil || taking != nil {
		select {
		case <-taking:
			taking = nil
		case result := <-d.done:
			d.log(d.finish(result))
		case <-d.pulled:
			d.pulled = nil
		case <-watchdog:
			d.notify(systemd.SdNotifyWatchdog)
		}
	}
	if d.offers {
		err = d.show(true)
	}
	return e.owned(err)
}

func (d *daemon) loop(watchdog <-chan time.Time) {
	var pulls <-chan time.Time
	if d.Pull.On {
		pulls, d.pulled = time.Tick(d.Pull.Every), d.startPull(d.ctx, 0)
	}
	timer := time.NewTimer(0)
	for !d.stopping() {
		d.looped.Store(new(time.Now()))
		select {
		case result := <-d.done:
			d.log(d.finish(result))
			if !d.next.IsZero() && !d.offers { // with other hosts, the passes keep their own pace
				timer.Reset(d.until(d.next))
			}
			continue
		case <-watchdog:
			d.notify(systemd.SdNotifyWatchdog)
			continue
		case <-pulls:
			if d.pulled == nil {
				d.pulled = d.startPull(d.ctx, 0)
			}
			continue
		case moved := <-d.pulled:
			if d.pulled = nil; moved {
				d.log(d.reload())
			}
		case <-d.Reload:
			d.notify(systemd.SdNotifyReloading + "\n" + systemd.SdNotifyMonotonicUsec())
			d.log(d.reload())
			d.Log.Info("files reread")
			d.notify(systemd.SdNotifyReady)
		case <-d.watcher.Changed:
			d.log(d.reload())
		case <-d.poll.C:
			if !d.check() {
				continue
			}
		case err := <-d.listener.failed:
			d.log(err)
			continue
		case <-d.listener.woken:
		case <-timer.C:
		case <-d.draining:
		case <-d.ctx.Done():
		}
		d.wake()
		timer.Reset(d.until(d.next))
	}
}

// notify tells systemd, if that is what started the daemon.
func (d *daemon) notify(state string) {
	if _, err := systemd.SdNotify(false, state); err != nil {
		d.Log.Warn("systemd could not be notified", "error", err)
	}
}

func (d *daemon) log(err error) {
	if err != nil {
		d.Log.Error("the runner could not do its work", "error", err)
		if time.Since(d.distressed) > time.Minute {
			d.distressed = time.Now()
			go d.Distress(err)
		}
	}
}

func (d *daemon) wake() {
	if err := d.pass(); err != nil {
		d.log(err)
		d.next = d.Now().Add(failedPause)
	} else if d.offers {
		d.log(d.listener.follow()) // another host may have brought new jobs
	}
}

// reload renews the watches, and then takes in the edits, so that none falls between the two.
func (d *daemon) reload() error {
	if !d.watcher.Follow(d.Store) {
		d.deafen()
	}
	_, err := d.takeIn()
	return err
}

// check looks for edits that no event has announced, and reports whether there were any.
func (d *daemon) check() bool {
	unheard, err := d.takeIn()
	if d.log(err); unheard {
		d.deafen()
	}
	return unheard
}

func (d *daemon) deafen() {
	if !d.deaf {
		d.Log.Info("file events cannot be relied on here, so the files are polled", "every", fastPoll)
		d.deaf = true
		d.poll.Reset(fastPoll)
	}
}

// takeIn syncs and sets the next poll. It reports whether it found edits that the watcher has no hint of.
func (d *daemon) takeIn() (unheard bool, err error) {
	const longSync = 15 * time.Millisecond
	began := time.Now()
	change, err := d.sync()
	if err == nil { // whatever the change, since another process may have taken in the edits
		err = d.listener.follow()
	}
	switch {
	case err != nil:
		time.AfterFunc(failedPause, d.watcher.Hint)
	case d.deaf:
		d.poll.Reset(max(fastPoll, 10*time.Since(began)))
	default:
		d.poll.Reset(slowPoll)
	}
	// A long sync leaves much garbage, which an idle process would keep.
	if time.Since(began) > longSync && d.running == 0 && (!d.deaf || change.Edited) {
		debug.FreeOSMemory()
	}
	if !change.Edited {
		return false, err
	}
	unheard = !d.watcher.Heard()
	d.watcher.Hint() // the jobs may now use files that are not watched yet
	return unheard, err
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
