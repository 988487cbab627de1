package web

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"runner/runner"
	"runner/runner/state"
)

// collector takes every figure from the state, so that the runs of tick and once count too and no run pays for them.
type collector struct {
	*Dashboard
	tail     *runner.Tail
	runs     *prometheus.CounterVec
	lateness prometheus.Histogram
	steps    *prometheus.HistogramVec

	tokens, success, outbox, rejected, overdue *prometheus.Desc
}

func (d *Dashboard) newMetrics() (http.Handler, error) {
	tail, err := d.viewer.Tail()
	if err != nil {
		return nil, err
	}
	// Prometheus keeps the label "job" for itself.
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("runner_"+name, help, labels, nil)
	}
	c := &collector{Dashboard: d, tail: tail,
		runs: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "runner_runs_total", Help: "Runs that have ended, by outcome."}, []string{"status"}),
		lateness: prometheus.NewHistogram(prometheus.HistogramOpts{Name: "runner_run_lateness_seconds",
			Help: "How long after their due time scheduled runs started.", Buckets: []float64{.01, .1, 1, 10, 60, 300, 900, 3600}}),
		steps: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "runner_step_duration_seconds",
			Help: "How long each attempt at a source, model or sink took.", Buckets: []float64{.01, .1, .5, 1, 5, 15, 60, 300, 1800}}, []string{"stage"}),
		tokens:   describe("tokens_total", "Tokens that a job's models have used.", "job_name"),
		success:  describe("job_last_success_timestamp_seconds", "When a job last delivered.", "job_name"),
		outbox:   describe("outbox_parts", "Parts of open runs and alerts that lack a receipt.", "status"),
		rejected: describe("rejected_files", "Files whose last edit was rejected."),
		overdue:  describe("overdue_seconds", "How long the oldest slot that has not started has been due."),
	}
	for _, status := range []state.Status{state.OK, state.Degraded, state.Skipped, state.Failed, state.Missed} {
		c.runs.WithLabelValues(string(status)) // so that the first failure is an increase
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(c, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{Timeout: longestWait}), nil
}

// Describe names nothing, since registering must not read the state.
func (*collector) Describe(chan<- *prometheus.Desc) {}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	if err := c.inTurn(context.Background(), func() error { return c.read(out) }); err != nil {
		out <- prometheus.NewInvalidMetric(c.outbox, err)
	}
	c.runs.Collect(out)
	c.lateness.Collect(out)
	c.steps.Collect(out)
}

func (c *collector) count(run runner.Ending) {
	c.runs.WithLabelValues(string(run.Status)).Inc()
	if run.Scheduled {
		c.lateness.Observe(run.Late.Seconds())
	}
	for _, step := range run.Steps {
		c.steps.WithLabelValues(string(step.Stage)).Observe(float64(step.Millis) / 1000)
	}
}

func (c *collector) read(out chan<- prometheus.Metric) error {
	emit := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		metric, err := prometheus.NewConstMetric(desc, kind, value, labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- metric
	}
	store := c.viewer.Store
	totals, err := store.Totals()
	if err != nil {
		return err
	}
	for _, job := range totals {
		if job.Tokens > 0 {
			emit(c.tokens, prometheus.CounterValue, float64(job.Tokens), job.Name)
		}
		if !job.Delivered.IsZero() {
			emit(c.success, prometheus.GaugeValue, float64(job.Delivered.Unix()), job.Name)
		}
	}
	depth, err := store.OutboxDepth()
	if err != nil {
		return err
	}
	for _, status := range []state.PartStatus{state.PartPending, state.PartHeld, state.PartFailed, state.PartUnsure} {
		emit(c.outbox, prometheus.GaugeValue, float64(depth[status]), string(status))
	}
	rejected, err := store.Rejected()
	if err != nil {
		return err
	}
	emit(c.rejected, prometheus.GaugeValue, float64(len(rejected)))
	due, err := store.LongestDue()
	if err != nil {
		return err
	}
	var overdue time.Duration
	if !due.IsZero() {
		overdue = max(c.viewer.Now().Sub(due), 0)
	}
	emit(c.overdue, prometheus.GaugeValue, overdue.Seconds())
	return c.tail.Read(c.count)
}
