package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"runner/runner"
)

type jsonReply[T any] struct {
	// status is 200 if it is zero. next is the address of the following page, if there is one.
	status         int
	next, location string
	body           T
}

func (j jsonReply[T]) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	body, err := json.Marshal(j.body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if j.next != "" {
		w.Header().Set("Link", "<"+j.next+`>; rel="next"`)
	}
	if j.location != "" {
		w.Header().Set("Location", j.location)
	}
	w.WriteHeader(max(j.status, http.StatusOK))
	_, _ = w.Write(append(body, '\n')) // the client has gone
}

// with is the request's address with one parameter changed.
func with(r *http.Request, name, value string) string {
	query := r.URL.Query()
	query.Set(name, value)
	return r.URL.EscapedPath() + "?" + query.Encode()
}

const pageSize, largestPage = 50, 500

// paging is where a page of jobs stands among all that match. Previous and Next are addresses, or empty.
type paging struct {
	Search         string
	Total          int
	Page, Pages    int64
	Previous, Next string
}

func (d *Dashboard) jobPage(r *http.Request) ([]runner.Shown, paging, error) {
	p := paging{Search: r.URL.Query().Get("q")}
	const longestSearch = 200
	if len(p.Search) > longestSearch {
		return nil, p, refuse(http.StatusBadRequest, fmt.Sprintf("q is over the limit of %d bytes", longestSearch))
	}
	limit, err := number(r, "limit", pageSize, largestPage)
	if err == nil {
		p.Page, err = number(r, "page", 1, 1_000_000)
	}
	if err != nil {
		return nil, p, err
	}
	jobs, total, err := d.viewer.Jobs(p.Search, int((p.Page-1)*limit), int(limit))
	p.Total, p.Pages = total, (int64(total)+limit-1)/limit
	if p.Page > 1 {
		p.Previous = with(r, "page", strconv.FormatInt(p.Page-1, 10))
	}
	if p.Page < p.Pages {
		p.Next = with(r, "page", strconv.FormatInt(p.Page+1, 10))
	}
	return jobs, p, err
}

// runPage also gives the address of the older runs, if there are any.
func (d *Dashboard) runPage(r *http.Request, job string, usual int64) (records []runner.Record, older string, err error) {
	limit, err := number(r, "limit", usual, largestPage)
	if err != nil {
		return nil, "", err
	}
	before, err := number(r, "before", 0, math.MaxInt64)
	if err != nil {
		return nil, "", err
	}
	if records, err = d.viewer.Records(job, before, int(limit)+1); len(records) > int(limit) {
		records, older = records[:limit], with(r, "before", records[limit-1].ID)
	}
	return records, older, err
}

func (d *Dashboard) apiJobs(r *http.Request) (http.Handler, error) {
	jobs, paging, err := d.jobPage(r)
	healths := make([]runner.Health, len(jobs))
	for i := 0; i < len(jobs) && err == nil; i++ {
		healths[i], err = d.viewer.Health(jobs[i])
	}
	return jsonReply[[]runner.Health]{next: paging.Next, body: healths}, err
}

func (d *Dashboard) apiJob(r *http.Request) (http.Handler, error) {
	job, err := d.viewer.Named(r.PathValue("job"))
	if err != nil {
		return nil, err
	}
	health, err := d.viewer.Health(job)
	return jsonReply[runner.Health]{body: health}, err
}

func (d *Dashboard) apiRuns(r *http.Request) (_ http.Handler, err error) {
	var id string
	if name := r.URL.Query().Get("job"); name != "" {
		if id, err = d.viewer.JobID(name); err != nil {
			return nil, err
		}
	}
	records, older, err := d.runPage(r, id, pageSize)
	return jsonReply[[]runner.Record]{next: older, body: records}, err
}

func (d *Dashboard) apiRun(r *http.Request) (http.Handler, error) {
	account, err := d.viewer.Account(r.PathValue("id"))
	return jsonReply[runner.Account]{body: account}, err
}

// healthz needs no token, so it tells no detail. Probes share one check, which may never return.
func (d *Dashboard) healthz(w http.ResponseWriter, _ *http.Request) {
	const patience = 5 * time.Second
	answer := "the store does not answer"
	select {
	case probe := <-d.probes.DoChan("", func() (any, error) { return nil, d.viewer.Stuck() }):
		if probe.Err == nil {
			fmt.Fprintln(w, "ok")
			return
		}
		if answer = "the store is failing"; errors.Is(probe.Err, runner.ErrPlannerStuck) {
			answer = probe.Err.Error()
		}
	case <-time.After(patience):
	}
	http.Error(w, answer, http.StatusServiceUnavailable)
}
