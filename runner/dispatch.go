package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"runner/runner/work"
)

// How soon a job is tried again when another process has it, and when its turn failed.
const (
	busyPause   = 500 * time.Millisecond
	failedPause = 10 * time.Second
)

// dispatcher gives each job that has work its own goroutine, so that none waits for another. Only the goroutine
// that made it calls its methods.
type dispatcher struct {
	*Engine
	ctx context.Context
	// active are the jobs being served; true says that more work was seen meanwhile.
	active map[string]bool
	// resting are the jobs that are left alone until a time.
	resting map[string]time.Time
	// queue holds the jobs that wait for a file descriptor to be free, best first.
	queue    []wanted
	running  int
	capacity int
	done     chan served
	// next is when there is next something to do, or zero.
	next time.Time
	// early says that a crowd of jobs is begun ahead of its due time, and passed is the time of the last pass.
	early  bool
	passed time.Time
	// offers says that work is offered to all hosts, and beaten is when this one last showed that it is alive.
	offers, listens bool
	beaten          time.Time
	// places, if not nil, keeps the offers that are taken and the host's own jobs together within its capacity.
	places chan struct{}
}

type wanted struct {
	id string
	// at is the due time that the job is begun early for, if it is.
	at time.Time
}

type served struct {
	id   string
	next time.Time
	err  error
}

func (e *Engine) dispatcher(ctx context.Context) *dispatcher {
	const descriptorsPerRun, most = 4, 10_000
	limit := unix.Rlimit{Cur: 1024}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // the usual limit stands in
	capacity := int(max(min(limit.Cur/descriptorsPerRun, most), 1))
	if e.Workers > 0 || e.Store.Shared() {
		capacity = min(capacity, cmp.Or(e.Workers, defaultWorkers))
	}
	return &dispatcher{Engine: e, ctx: ctx, active: map[string]bool{}, resting: map[string]time.Time{}, capacity: capacity, done: make(chan served, 256)}
}

// pass starts whatever is owed now.
func (d *dispatcher) pass() error {
	if err := d.Store.Locks.MarkPass(d.Now()); err != nil {
		d.Log.Warn("the time of this pass could not be noted for doctor", "error", err)
	}
	now := d.Now()
	if d.passed.Sub(now) > smallStep {
		if err := d.rewind(); err != nil {
			return err
		}
	}
	d.passed = now
	d.takeAlerted(func(string) {}) // they are among the woken
	rows, err := d.Store.Due(now)
	if err != nil {
		return err
	}
	woken, err := d.Store.Woken(now)
	if err != nil {
		return err
	}
	if d.next, err = d.Store.NextWork(now); err != nil {
		return err
	}
	var rested time.Time
	for id, until := range d.resting {
		if until.After(now) && until.Sub(now) <= failedPause { // a clock set back must not prolong a rest
			rested = earliest(rested, until)
		} else {
			delete(d.resting, id)
		}
	}
	if rows = append(rows, woken...); d.Store.Shared() {
		if rows, err = d.share(rows); err != nil {
			return err
		}
	}
	for _, id := range rows {
		d.want(id, time.Time{})
	}
	if d.early {
		err = d.beginEarly(now)
	}
	d.next = earliest(d.next, rested)
	d.launch()
	return err
}

// beginEarly has a crowd of jobs that share a due time locked, compiled and planned just before it, so that only
// their writes and sends are left for the moment itself.
func (d *dispatcher) beginEarly(now time.Time) error {
	const crowd, leadPerJob, longestLead = 8, 600 * time.Microsecond, 5 * time.Second
	due := d.next
	count, err := d.Store.CountDue(due)
	if count < crowd {
		return err
	}
	if d.next = due.Add(-min(time.Duration(count)*leadPerJob, longestLead)); d.next.After(now) {
		return nil
	}
	ids, err := d.Store.Due(due)
	if err != nil {
		return err
	}
	for _, id := range ids {
		d.want(id, due)
	}
	d.next, err = d.Store.NextWork(due)
	return err
}

func (d *dispatcher) want(id string, at time.Time) {
	_, resting := d.resting[id]
	if _, active := d.active[id]; active {
		d.active[id] = true
	} else if !resting {
		d.active[id], d.queue = false, append(d.queue, wanted{id, at})
	}
}

func (d *dispatcher) launch() {
	for ; len(d.queue) > 0 && d.running < d.capacity && !d.stopping(); d.queue = d.queue[1:] {
		d.running++
		go func(job wanted) { d.done <- d.serveSafely(job) }(d.queue[0])
	}
}

// serveSafely may be called from any goroutine.
func (d *dispatcher) serveSafely(job wanted) (result served) {
	result.id = job.id
	if d.places != nil {
		d.places <- struct{}{}
		defer func() { <-d.places }()
		if d.stopping() {
			return result
		}
	}
	defer func() {
		if fault := recover(); fault != nil { // one job's data must not stop the others
			result.err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	result.next, result.err = d.serve(d.ctx, job.id, job.at)
	return result
}

// finish notes the end of a job's turn, and returns its error if that is one to report.
func (d *dispatcher) finish(result served) (err error) {
	again := d.active[result.id]
	delete(d.active, result.id)
	d.running--
	now := d.Now()
	switch {
	case errors.Is(result.err, work.ErrShutdown):
	case errors.Is(result.err, errBusy):
		d.rest(result.id, now.Add(busyPause))
	case result.err != nil:
		d.rest(result.id, now.Add(failedPause))
		err = fmt.Errorf("%s: %w", result.id, result.err)
	case again || !result.next.IsZero() && !result.next.After(now):
		d.want(result.id, time.Time{})
	default:
		d.next = earliest(d.next, result.next)
	}
	d.takeAlerted(func(id string) { d.want(id, time.Time{}) })
	d.launch()
	return err
}

func (d *dispatcher) rest(id string, until time.Time) {
	d.resting[id], d.next = until, earliest(d.next, until)
}

func (d *dispatcher) stopping() bool { return d.isStopping(d.ctx) }

func (e *Engine) isStopping(ctx context.Context) bool {
	select {
	case <-e.draining:
		return true
	default:
		return ctx.Err() != nil
	}
}

// Timers do not count the time that a machine is suspended, nor follow a clock that is set.
const longestSleep = 30 * time.Second

// until is how long to sleep for a time, which may be zero for never.
func (e *Engine) until(t time.Time) time.Duration {
	longest := longestSleep
	if e.Store.Shared() {
		longest = sharedSleep
	}
	if t.IsZero() {
		return longest
	}
	return min(t.Sub(e.Now()), longest)
}
