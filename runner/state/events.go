package state

import (
	"slices"
	"time"

	"runner/spec"
)

// Event is something that a trigger brought.
type Event struct {
	Job string
	// ID is the same each time that the event is delivered. Only its digest is stored.
	ID       string
	Received time.Time
	// Body is a JSON object.
	Body string
	// Keep says that the event is never pruned, because each poll finds it again.
	Keep bool
}

// EventCause begins the Cause of an event's run, and its stored ID ends it.
const EventCause = "event "

// AddEvent stores an event, unless it is known.
func (t *Tx) AddEvent(e Event) (added bool, err error) {
	changed, err := t.change(`INSERT INTO events (job, id, received, keep, done, body) VALUES (?, ?, ?, ?, FALSE, ?) ON CONFLICT DO NOTHING`,
		e.Job, spec.Digest(e.ID), millis(e.Received), e.Keep, e.Body)
	if changed == 0 || err != nil {
		return false, err
	}
	return true, t.Offer(e.Job)
}

// HasEvent reports whether an event is known.
func (r Reader) HasEvent(job, id string) (bool, error) {
	return r.one(`SELECT 1 FROM events WHERE job = ? AND id = ?`, args{job, spec.Digest(id)}, new(int))
}

// NextEvent gives the stored ID and time of a job's oldest event that has no run. The ID is empty if there is none.
func (r Reader) NextEvent(job string) (id string, received time.Time, err error) {
	_, err = r.one(`SELECT id, received FROM events WHERE job = ? AND NOT done ORDER BY position LIMIT 1`, args{job}, &id, instant{&received})
	return id, received, err
}

// EventBody gives an event's body by its stored ID.
func (r Reader) EventBody(job, id string) (body string, err error) {
	_, err = r.one(`SELECT body FROM events WHERE job = ? AND id = ?`, args{job, id}, &body)
	return body, err
}

// TakeEvent marks an event, by its stored ID, as having its run.
func (t *Tx) TakeEvent(job, id string) error {
	return t.exec(`UPDATE events SET done = TRUE WHERE job = ? AND id = ?`, job, id)
}

// PruneEvents forgets the events whose runs have been pruned, except those that a poll would find again.
func (t *Tx) PruneEvents(job string, before time.Time) error {
	return t.exec(`DELETE FROM events WHERE job = ? AND done AND NOT keep AND received < ?
		AND received < (SELECT min(slot) FROM runs WHERE job = ?)`, job, millis(before), job)
}

// triggered is the relation that marks a job as having triggers.
const triggered = "triggered"

// SetListeners records what a job waits for. With a nil job, that is nothing.
func (t *Tx) SetListeners(id string, job *spec.Job) error {
	if err := t.exec(`DELETE FROM listeners WHERE job = ?`, id); err != nil || job == nil {
		return err
	}
	links := slices.Clip(job.Links)
	for _, label := range job.RunsOn {
		links = append(links, spec.Link{Relation: runsOn, Job: label})
	}
	if len(job.Triggers) > 0 {
		links = append([]spec.Link{{Relation: triggered}}, links...)
	}
	return Each(links, func(t *Tx, link spec.Link) error {
		return t.exec(`INSERT INTO listeners VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, id, string(link.Relation), link.Job)
	})(t)
}

// Listening lists the jobs that have triggers.
func (r Reader) Listening() ([]Job, error) {
	return all(r, (*Job).columns, `SELECT * FROM jobs WHERE id IN (SELECT job FROM listeners WHERE target = '' AND relation = ?)`, triggered)
}

// Dependent is a job that needs or follows another.
type Dependent struct {
	Job      string
	Relation spec.Relation
}

// Dependents lists the jobs that name a job.
func (r Reader) Dependents(name string) ([]Dependent, error) {
	return all(r, func(d *Dependent) args { return args{&d.Job, &d.Relation} }, `SELECT job, relation FROM listeners WHERE target = ?`, name)
}

// WakeNeedy has a job's runs that wait for other jobs looked at now.
func (t *Tx) WakeNeedy(job string, now time.Time) error {
	return t.exec(`UPDATE runs SET wake = ? WHERE job = ? AND wake > 0 AND status = ? AND reason = ?`, millis(now), job, string(Waiting), string(Needs))
}

// Succeeded reports whether a job delivered a slot in [from, until), for every for_each entry that had something.
func (r Reader) Succeeded(job string, from, until time.Time) (bool, error) {
	return r.one(`SELECT 1 FROM runs WHERE job = ? AND slot >= ? AND slot < ? GROUP BY slot, cause
		HAVING count(*) FILTER (WHERE final AND status IN ('ok', 'degraded')) > 0
		AND count(*) FILTER (WHERE status IN ('running', 'waiting', 'failed')) = 0 LIMIT 1`, args{job, millis(from), millis(until)}, new(int))
}

// Delivered lists a job's delivered runs whose slots are in (after, until], oldest first.
func (r Reader) Delivered(job string, after, until time.Time) ([]Run, error) {
	return all(r, (*Run).columns, selectRuns+`WHERE job = ? AND slot > ? AND slot <= ? AND final ORDER BY slot, id`, job, millis(after), millis(until))
}
