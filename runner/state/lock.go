package state

import (
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"runner/spec"
)

// Locks are the state's file locks. A lock's file is never removed, since two processes could then hold two files
// of one name, and it is open only while it is held.
type Locks struct {
	dir  string
	held sync.Map // file → struct{}; on NFS, flock does not tell a process's own holders apart
}

// TryJob takes a job's lock. Unlock is nil if the job is busy.
func (l *Locks) TryJob(id string) (unlock func(), err error) {
	path := l.jobFile(id)
	if _, busy := l.held.LoadOrStore(path, struct{}{}); busy {
		return nil, nil
	}
	if l.dir == "" { // no other process can reach a scratch store
		return func() { l.held.Delete(path) }, nil
	}
	lock := flock.New(path)
	if locked, err := lock.TryLock(); !locked {
		l.held.Delete(path)
		if err != nil {
			return nil, &Error{Path: l.dir, Err: err}
		}
		return nil, nil
	}
	return func() {
		_ = lock.Unlock() // closing the file frees the lock in any case
		l.held.Delete(path)
	}, nil
}

func (l *Locks) jobFile(id string) string { return filepath.Join(l.dir, spec.Digest(id)) }

// Wait takes a workspace-wide lock, however long that takes.
func (l *Locks) Wait(name string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(l.dir, name))
	if err := lock.Lock(); err != nil {
		return nil, &Error{Path: l.dir, Err: err}
	}
	return func() { _ = lock.Unlock() }, nil
}
