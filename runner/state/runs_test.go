package state

import (
	"testing"
	"time"
)

func TestWholeHistoryCrossesPages(t *testing.T) {
	store, err := Open(t.TempDir(), Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	runs := make([]*Run, 1503)
	for i := range runs {
		runs[i] = &Run{Job: []string{"a", "b", AlertPrefix + "a"}[i%3], Slot: time.Unix(int64(i), 0)}
	}
	if err := store.Write(Each(runs, func(tx *Tx, run *Run) error { return tx.AddRun(run, nil) })); err != nil {
		t.Fatal(err)
	}
	for job, want := range map[string]int{"": 1002, "b": 501} {
		got, last := 0, int64(0)
		err := store.WholeHistory(job, func(page []Run) error {
			for _, run := range page {
				if run.ID <= last {
					t.Errorf("run %d follows %d", run.ID, last)
				}
				got, last = got+1, run.ID
			}
			return nil
		})
		if got != want || err != nil {
			t.Errorf("%q: got %d runs and %v, want %d", job, got, err, want)
		}
	}
}
