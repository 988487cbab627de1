package state

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

func openStore(t *testing.T, dir string) *Store {
	t.Helper()
	store, err := Open(dir, Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

func TestFailingChangeLeavesItsGroupAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, release := openStore(t, t.TempDir()), make(chan struct{})
		endings := []Change{
			nil,
			func(*Tx) error { return errors.New("refused") },
			nil,
			func(tx *Tx) error { return tx.exec(`INSERT INTO meta VALUES ('null', NULL)`) },
			func(*Tx) error { panic("a fault") },
			nil,
		}
		failures, commits := make([]error, len(endings)), make([]int, len(endings))
		var writers sync.WaitGroup
		writers.Go(func() { _ = store.Write(func(*Tx) error { <-release; return nil }) }) // the others gather behind it
		for i, ending := range endings {
			synctest.Wait()
			writers.Go(func() {
				failures[i] = store.Write(All(func(tx *Tx) error {
					tx.OnCommit(func() { commits[i]++ })
					return tx.exec(`INSERT INTO meta VALUES (?, 'x')`, fmt.Sprint(i))
				}, ending))
			})
		}
		synctest.Wait()
		close(release)
		writers.Wait()
		for i, ending := range endings {
			want := 0
			if ending == nil {
				want = 1
			}
			value, err := store.Meta(fmt.Sprint(i))
			if err != nil || value != strings.Repeat("x", want) || commits[i] != want || (failures[i] == nil) != (ending == nil) {
				t.Errorf("change %d: stored %q (%v), told of %d commits, failed with %v", i, value, err, commits[i], failures[i])
			}
		}
	})
}
