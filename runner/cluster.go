package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"runner/runner/state"
	"runner/runner/work"
	"runner/runner/workspace"
	"runner/spec"
)

const (
	// With shared state, every host looks this often for work that no host has, such as a dead one's.
	sharedSleep = time.Second
	beatEvery   = 5 * time.Second
	// defaultWorkers is how many jobs one of several hosts works on at once.
	defaultWorkers = 100
)

// errElsewhere says that a job needs labels that this host lacks.
var errElsewhere = fmt.Errorf("%w on another host", errBusy)

func (o Options) self() state.Host {
	name, _ := os.Hostname() // without one, the checkout's path still tells
	return state.Host{ID: spec.Digest(name + "\x00" + o.Workspace.Root), Name: name + ":" + o.Workspace.Root,
		Labels: append([]string{}, o.Labels...), Release: o.Release}
}

func (o Options) hasLabels(labels []string) bool { return state.Host{Labels: o.Labels}.Takes(labels) }

// takes reports whether this host may serve a job. The only host takes all.
func (e *Engine) takes(job *spec.Job) bool { return !e.Store.Shared() || e.hasLabels(job.RunsOn) }

// listening lists the jobs whose triggers this host serves.
func (e *Engine) listening() ([]state.Job, error) {
	rows, err := e.Store.Listening()
	if len(rows) == 0 || !e.Store.Shared() {
		return rows, err
	}
	placements, err := e.Store.Placements()
	return slices.DeleteFunc(rows, func(row state.Job) bool { return !e.hasLabels(placements[row.ID]) }), err
}

// commit is that of the jobs in use, which with shared state may be another host's.
func (e *Engine) commit() string {
	if inUse := e.commitInUse.Load(); inUse != nil {
		return *inUse
	}
	return e.head.Commit(e.Workspace)
}

// owned adds to a loop's error that the store's locks were lost, if they were.
func (e *Engine) owned(err error) error {
	select {
	case <-e.Store.Lost():
		return e.Store.Failure(state.ErrLost)
	default:
		return err
	}
}

// Hosts lists those that have served a shared state within the last day.
func (e *Engine) Hosts() ([]state.Host, error) { return e.Store.Hosts(e.Now().Add(-24 * time.Hour)) }

// whileOwner gives a context that ends if the store's locks are lost, since another host then takes over its runs.
func (e *Engine) whileOwner(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if lost := e.Store.Lost(); lost != nil {
		go func() {
			select {
			case <-lost:
				cancel(work.ErrShutdown)
			case <-ctx.Done():
			}
		}()
	}
	return ctx, func() { cancel(nil) }
}

// share divides the jobs that have work. It returns those that this host starts itself: under tick all that it may,
// and in a daemon those that only some hosts may. The others are offered to all daemons.
func (d *dispatcher) share(ids []string) (own []string, err error) {
	if err := d.beat(); err != nil || len(ids) == 0 {
		return nil, err
	}
	placements, err := d.Store.Placements()
	if err != nil {
		return nil, err
	}
	var free []string
	for _, id := range ids {
		switch labels := placements[id]; {
		case labels == nil && d.offers:
			free = append(free, id)
		case d.hasLabels(labels):
			own = append(own, id)
		}
	}
	if free, err = d.Store.Unattended(free); len(free) > 0 && err == nil {
		err = d.Store.Write(func(tx *state.Tx) error { return tx.Offer(free...) })
	}
	return own, err
}

// beat shows that this host is alive, and alerts of the jobs that are due and that no live host can take.
func (d *dispatcher) beat() error {
	inUse, err := workspace.CommitInUse(d.Store)
	d.commitInUse.Store(&inUse)
	if err != nil || d.Now().Sub(d.beaten).Abs() < beatEvery {
		return err
	}
	if err := d.show(false); err != nil {
		return err
	}
	placements, err := d.Store.Placements()
	if len(placements) == 0 {
		return err
	}
	hosts, err := d.Hosts()
	for id, labels := range placements {
		err = errors.Join(err, d.checkPlacement(id, labels, hosts))
	}
	return err
}

// show records how this host stands.
func (d *dispatcher) show(stopped bool) error {
	self := d.self()
	self.Seen, self.Commit = d.Now(), d.head.Commit(d.Workspace)
	self.Daemon, self.Listens, self.Stopped = d.offers, d.listens, stopped
	self.Behind, d.beaten = d.behind.Load() || self.Commit != d.commit(), self.Seen
	return d.Store.Write(func(tx *state.Tx) error { return tx.PutHost(self) })
}

func (d *dispatcher) checkPlacement(id string, labels []string, hosts []state.Host) error {
	const startUp = 10 * time.Second // hosts that start together need a moment to be seen
	topic := "placing the job " + id
	var cause error
	if slices.ContainsFunc(hosts, func(h state.Host) bool { return h.Alive(d.Now()) && h.Takes(labels) }) {
		if known, err := d.Store.Troubles(topic); len(known) == 0 {
			return err
		}
	} else {
		cause = fmt.Errorf("it is due, and no live host has its runs_on labels; start one with --label %s", strings.Join(labels, ","))
	}
	row, err := d.Store.Job(id)
	if row == nil {
		return err
	}
	if cause != nil {
		if since, err := d.owedSince(row); err != nil || since.IsZero() || d.Now().Sub(since) < startUp {
			return err
		}
		d.Log.Error("no host can take the job", "job", row.Name, "runs_on", labels)
	}
	a, err := d.audienceOf(row.Version)
	if err != nil {
		return err
	}
	return d.Store.Write(d.crier(a).Topic(topic, cause))
}

// owedSince is the time of a job's first slot, timer, event or open run, or zero.
func (e *Engine) owedSince(row *state.Job) (time.Time, error) {
	_, since, err := e.Store.NextEvent(row.ID)
	if err != nil {
		return since, err
	}
	open, err := e.Store.OpenRuns(row.ID)
	for _, run := range open {
		since = earliest(since, run.Wake)
	}
	return earliest(since, earliest(row.Due, row.Timers.Next())), err
}

// takeOffers serves the jobs that River hands this daemon, until stop has returned.
func (d *daemon) takeOffers() (stop func(), err error) {
	if !d.Store.Shared() {
		return func() {}, nil
	}
	d.offers, d.early, d.places = true, false, make(chan struct{}, d.capacity)
	if err := d.beat(); err != nil {
		return nil, err
	}
	return d.Store.TakeOffers(d.capacity, func(id string) {
		for again := true; again && !d.stopping(); {
			result := d.serveSafely(wanted{id: id})
			if result.err != nil && !errors.Is(result.err, errBusy) && !errors.Is(result.err, work.ErrShutdown) {
				d.Log.Error("the runner could not do its work", "job", id, "error", result.err)
			}
			again = result.err == nil && !result.next.IsZero() && !result.next.After(d.Now())
		}
	})
}

// ownKey makes the name of a lock or value this host's own, for what concerns its checkout.
func (e *Engine) ownKey(name string) string {
	if !e.Store.Shared() {
		return name
	}
	return name + " " + e.self().ID
}
