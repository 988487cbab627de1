package state

import (
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"runner/spec"
)

// locker takes locks that end with their process. Unlock is nil if another process has the lock.
type locker interface {
	try(name string) (unlock func(), err error)
	wait(name string) (unlock func(), err error)
}

// Locks are the state's locks.
type Locks struct {
	// locker is nil for a store that no other process can reach.
	locker
	// dir holds the lock files, and is empty if the state is not in a folder.
	dir     string
	explain func(error) error
	// held tells this process's own holders apart, which neither PostgreSQL nor flock on NFS does.
	held sync.Map // name → struct{}
}

func jobLock(id string) string { return spec.Digest(id) }

// TryJob takes a job's lock. Unlock is nil if the job is busy.
func (l *Locks) TryJob(id string) (unlock func(), err error) {
	name := jobLock(id)
	if _, busy := l.held.LoadOrStore(name, struct{}{}); busy {
		return nil, nil
	}
	release := func() {}
	if l.locker != nil {
		if release, err = l.try(name); release == nil {
			l.held.Delete(name)
			return nil, l.explain(err)
		}
	}
	return func() {
		release()
		l.held.Delete(name)
	}, nil
}

// Wait takes a workspace-wide lock, however long that takes.
func (l *Locks) Wait(name string) (unlock func(), err error) {
	unlock, err = l.wait(name)
	return unlock, l.explain(err)
}

// lockFolder holds lock files. One is never removed, since two processes could then hold two files of one name, and
// it is open only while it is held.
type lockFolder string

func (f lockFolder) try(name string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(string(f), name))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil // closing the file frees the lock in any case
}

func (f lockFolder) wait(name string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(string(f), name))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
