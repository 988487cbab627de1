package state

import (
	"slices"
	"testing"
	"time"
)

func TestDueJobsComeByPriority(t *testing.T) {
	store, now := openStore(t, t.TempDir()), time.Now()
	due := Progress{Due: now}
	jobs := []Job{{ID: "a", Priority: -1, Progress: due}, {ID: "b", Progress: due}, {ID: "c", Priority: 5, Progress: due}}
	if err := store.Write(Each(jobs, (*Tx).PutJob)); err != nil {
		t.Fatal(err)
	}
	if ids, err := store.Due(now); err != nil || !slices.Equal(ids, []string{"c", "b", "a"}) {
		t.Errorf("got %v, %v", ids, err)
	}
}
