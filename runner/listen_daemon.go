package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"

	"runner/runner/kind"
	"runner/runner/state"
)

// Listener keeps a daemon's triggers at work.
type Listener struct {
	engine *Engine
	ctx    context.Context
	// served says that the daemon has a front, through which webhooks can come.
	served bool
	// woken says that a pass would find work, and failed holds a failure for the daemon to tell.
	woken  chan struct{}
	failed chan error
	// jobs are by name. The map is replaced, never changed.
	jobs atomic.Pointer[map[string]*listening]
	// env is the .env that the jobs' triggers were started with.
	env     map[string]string
	workers sync.WaitGroup
}

// listening is one version of a job.
type listening struct {
	row     state.Job
	watches []*watch
	stop    func()
}

func (e *Engine) listener(ctx context.Context, served bool) *Listener {
	l := &Listener{engine: e, ctx: ctx, served: served, woken: make(chan struct{}, 1), failed: make(chan error, 1)}
	l.jobs.Store(&map[string]*listening{})
	return l
}

// follow starts the triggers of new and edited jobs, and stops those of the old.
func (l *Listener) follow() error {
	rows, err := l.engine.listening()
	if err != nil {
		return err
	}
	env := l.engine.env.Load().Saved
	sameEnv := maps.Equal(env, l.env)
	before, next := *l.jobs.Load(), make(map[string]*listening, len(rows))
	for _, row := range rows {
		job := before[row.Name]
		if job == nil || !sameEnv || job.row.Version != row.Version || !job.row.Seen.Equal(row.Seen) {
			triggers, unloaded := l.engine.triggersOf(row)
			if state.IsFailure(unloaded) {
				err = unloaded
				continue
			}
			l.fail(unloaded)
			job = l.start(row, triggers)
		}
		next[row.Name] = job
	}
	l.jobs.Store(&next)
	l.env = env
	for name, job := range before {
		if next[name] != job {
			job.stop()
		}
	}
	return err
}

func (l *Listener) start(row state.Job, triggers []*trigger) *listening {
	ctx, stop := context.WithCancel(l.ctx)
	job := &listening{row: row, stop: stop}
	for _, t := range triggers {
		w := &watch{trigger: t, listener: l}
		job.watches = append(job.watches, w)
		switch source := t.entry.Kind.(type) {
		case kind.Poller:
			l.workers.Go(func() { w.keepPolling(ctx, source) })
		case kind.Subscriber:
			l.workers.Go(func() { w.keepSubscribed(ctx, source) })
		case kind.Receiver:
			if !l.served {
				t.Log.Warn("the job's webhook is not served, since the daemon has no --listen", "job", row.Name)
			}
		}
	}
	return job
}

func (l *Listener) stop() {
	for _, job := range *l.jobs.Load() {
		job.stop()
	}
	l.workers.Wait()
}

func (l *Listener) count() int { return len(*l.jobs.Load()) }

// Wake has the daemon look for work.
func (l *Listener) Wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

func (l *Listener) fail(err error) {
	if err != nil {
		select {
		case l.failed <- err:
		default:
		}
	}
}

// Reception is what became of a proven request.
type Reception string

// The receptions.
const (
	Stored    Reception = "stored"
	Duplicate Reception = "duplicate"
	Pinged    Reception = "pong"
)

// ErrNoHook says that a request is for no job that takes webhooks.
var ErrNoHook = errors.New("no job of that name has a webhook trigger")

// Receive offers a request to each of a job's webhook triggers, and returns once its event is on disk.
func (l *Listener) Receive(name string, header http.Header, body []byte) (Reception, error) {
	job := (*l.jobs.Load())[name]
	if job == nil {
		return "", ErrNoHook
	}
	refusal := ErrNoHook
	var broken error
	for _, w := range job.watches {
		receiver, receives := w.entry.Kind.(kind.Receiver)
		if !receives {
			continue
		}
		reception, err := w.receive(receiver, header, body)
		switch {
		case err == nil || errors.Is(err, kind.ErrMalformed):
			return reception, err
		case errors.Is(err, kind.ErrUnproven):
			refusal = err
		default:
			broken = err
		}
	}
	return "", cmp.Or(broken, refusal)
}
