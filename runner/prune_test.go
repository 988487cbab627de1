package runner

import (
	"slices"
	"testing"
	"time"

	"runner/runner/state"
	"runner/spec"
)

func TestOutlived(t *testing.T) {
	const day = 24 * time.Hour
	start := time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)
	byAge, byCount := spec.Retention{HistoryAge: 20 * day, HistoryRuns: 1000}, spec.Retention{HistoryAge: 90 * day, HistoryRuns: 27}
	for name, c := range map[string]struct {
		limits spec.Retention
		// edit changes one of 30 daily records.
		edit func(*state.Trace)
		want []int64
	}{
		"age":   {byAge, func(*state.Trace) {}, []int64{8, 7, 6, 5, 4, 3, 2, 1}},
		"count": {byCount, func(*state.Trace) {}, []int64{3, 2, 1}},
		"open and unsure": {byCount, func(r *state.Trace) {
			if r.Unsure = r.ID == 1; r.ID == 2 {
				r.Wake = state.Parked
			}
		}, []int64{3}},
		"a month that is held": {byCount, func(r *state.Trace) { r.Period = map[int64]string{1: "2027-01"}[r.ID] }, []int64{3, 2}},
		"a clock far ahead": {spec.Retention{}.OrDefaults(), func(r *state.Trace) {
			if r.ID > 15 {
				r.Started = r.Started.AddDate(10, 0, 0)
			}
		}, nil},
	} {
		var traces []state.Trace
		for id := int64(30); id > 0; id-- {
			at := start.AddDate(0, 0, int(id))
			trace := state.Trace{ID: id, Slot: at, Started: at}
			c.edit(&trace)
			traces = append(traces, trace)
		}
		if got := outlived(traces, c.limits, traces[0].Started); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
