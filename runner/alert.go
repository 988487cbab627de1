package runner

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runner/runner/alert"
	"runner/runner/outbox"
	"runner/runner/state"
	"runner/runner/workspace"
	"runner/spec"
)

// audience is a job whose alert sinks are to be told, with its version. The config's own has none.
type audience struct {
	job     *spec.Job
	version string
}

// key is the same for jobs that alert the same sinks.
func (a audience) key() string {
	var places []string
	for _, sink := range a.job.Alerts {
		places = append(places, sink.Use)
		if sink.Use == "" {
			places = append(places, sink.At.String())
		}
	}
	return strings.Join(places, " ")
}

// audienceOf gives a stored version's audience, or the config's.
func (e *Engine) audienceOf(version string) (a audience, err error) {
	if version != "" {
		a.job, err = e.job(version)
		a.version = version
		return a, err
	}
	config, err := e.Workspace.LastGoodConfig(e.Store)
	if err != nil {
		return a, err
	}
	return audience{job: config.Alerter()}, nil
}

// operators hear what concerns the whole workspace: the default alert, else that of the first job with one.
func (e *Engine) operators() (audience, error) {
	a, err := e.audienceOf("")
	if err != nil || len(a.job.Alerts) > 0 {
		return a, err
	}
	rows, err := e.Store.Jobs()
	for _, row := range rows {
		if other, err := e.audienceOf(row.Version); err == nil && len(other.job.Alerts) > 0 {
			return other, nil
		}
	}
	return a, err
}

func (e *Engine) crier(a audience) alert.Crier {
	return alert.Crier{Host: e.host, Env: *e.env.Load(), Job: a.job, Version: a.version}
}

// trouble tells of a failure outside any run, or with a nil error that it is over. The next pass sends the alert.
func (e *Engine) trouble(topic string, cause error) {
	if cause != nil {
		e.Log.Error(topic+" failed", "error", cause)
	}
	known, err := e.Store.Troubles(topic)
	if err == nil && (cause != nil || len(known) > 0) {
		var a audience
		if a, err = e.operators(); err == nil {
			err = e.Store.Write(e.crier(a).Topic(topic, cause))
		}
	}
	if err != nil {
		e.Log.Error("the alert could not be stored", "error", err)
	}
}

// announceEdits alerts once for all the files that a sync rejected, and again when none is left.
func (e *Engine) announceEdits(change workspace.Change) error {
	if len(change.Rejected)+len(change.Mended) == 0 {
		return nil
	}
	rows, err := e.Store.Jobs()
	if err != nil {
		return err
	}
	versions := map[string]string{}
	for _, row := range rows {
		versions[row.Path] = row.Version
	}
	usual, err := e.operators()
	if err != nil {
		return err
	}
	audiences, problems := map[string]audience{}, map[string][]string{}
	tell := func(path string) string {
		a, err := e.audienceOf(versions[path])
		if err != nil || len(a.job.Alerts) == 0 {
			a = usual
		}
		audiences[a.key()] = a
		return a.key()
	}
	for _, file := range change.Rejected {
		key := tell(file.Path)
		problems[key] = append(problems[key], file.Problem)
	}
	for _, path := range change.Mended {
		tell(path)
	}
	rejected, err := e.Store.Rejected()
	if err != nil {
		return err
	}
	var changes []state.Change
	for key, a := range audiences {
		if problems[key] != nil || !slices.ContainsFunc(rejected, func(f state.File) bool { return tell(f.Path) == key }) {
			changes = append(changes, e.crier(a).Edits(key, problems[key]))
		}
	}
	return e.Store.Write(state.All(changes...))
}

// messenger is the job that sends an alert: as its job's alert sinks are now, if they still fit.
func (t *turn) messenger(record *state.Run, parts []state.Part) (*spec.Job, error) {
	row, err := t.Store.Job(strings.TrimPrefix(t.id, alert.Queue("")))
	if err != nil {
		return nil, err
	}
	if row != nil {
		if current, err := t.Engine.job(row.Version); err == nil && outbox.Fits(alert.Messenger(current), parts) {
			return alert.Messenger(current), nil
		}
	}
	a, err := t.audienceOf(record.Version)
	if err != nil {
		return nil, err
	}
	return alert.Messenger(a.job), nil
}

// serveAlerts sends the alerts in one queue.
func (t *turn) serveAlerts(ctx context.Context) error {
	if err := t.takeOver(); err != nil {
		return err
	}
	if err := t.continueOpen(ctx, false); err != nil {
		return err
	}
	for _, record := range t.open {
		if !record.Has(state.PartPending) {
			if err := t.abandon(record, "the alert was refused"); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeAlerted visits the queues that have had an alert stored since the last call.
func (e *Engine) takeAlerted(visit func(id string)) {
	e.alerted.Range(func(id, _ any) bool {
		e.alerted.Delete(id)
		visit(id.(string))
		return true
	})
}

// Distress tells the alert sinks and pings directly, if an error is a failure of the store.
func (o Options) Distress(err error) {
	cause, stored := errors.AsType[*state.Error](err)
	if !stored {
		return
	}
	env, _ := o.Workspace.Env()
	files, _ := o.Workspace.JobFiles()
	loader := o.Workspace.Loader()
	config, _ := loader.Config()
	jobs := make([]*spec.Job, len(files))
	o.Workspace.Load(loader, files, func(i int, job *spec.Job) spec.Diagnostics {
		if len(job.Alerts) > 0 || !job.Ping.IsZero() {
			jobs[i] = job
		}
		return nil
	})
	var criers []alert.Crier
	told := map[string]bool{}
	for _, job := range append([]*spec.Job{config.Alerter()}, jobs...) {
		if job == nil {
			continue
		}
		if key := (audience{job: job}).key(); told[key] {
			job.Alerts = nil
		} else {
			told[key] = true
		}
		criers = append(criers, alert.Crier{Host: o.newHost(), Env: env, Job: job})
	}
	if err := alert.Distress(criers, cause); err != nil {
		o.Log.Error("the alert could not be sent either", "error", err)
	}
}
