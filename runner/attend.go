package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"runner/runner/outbox"
)

type attendant struct{}

// Attend does a person's request in a process that does much else, and gives the results that are its own.
func (e *Engine) Attend(ctx context.Context, request func(context.Context) error) (results []Result, err error) {
	defer func() {
		if fault := recover(); fault != nil { // one job's data must not stop the others
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	e.reloadEnv()
	own := &resultList{}
	err = request(context.WithValue(ctx, attendant{}, own))
	return own.results, err
}

type resultList struct {
	mu      sync.Mutex
	results []Result
}

func attendantOf(ctx context.Context) *resultList {
	list, _ := ctx.Value(attendant{}).(*resultList)
	return list
}

func (t *turn) report(result Result) {
	if t.attendant != nil {
		t.attendant.mu.Lock()
		defer t.attendant.mu.Unlock()
		t.attendant.results = append(t.attendant.results, result)
	}
	t.Engine.report(result)
}

// ErrInvalid marks a job whose files have errors.
var ErrInvalid = errors.New("the job is invalid")

// OnceNamed is Once for a job's file as it is now.
func (e *Engine) OnceNamed(ctx context.Context, name string, o OnceOptions) error {
	file, err := e.Workspace.Find(name)
	if err != nil {
		return err
	}
	job, problems := e.Workspace.LoadOne(file)
	if problems.Failed() {
		return fmt.Errorf("%w: %s", ErrInvalid, problems.Summary())
	}
	return e.Once(ctx, job, o)
}

// IsRefusal tells a request that cannot be met as things stand from a failure of the runner.
func IsRefusal(err error) bool {
	return errors.Is(err, ErrNothingToDo) || errors.Is(err, errBusy) || errors.Is(err, ErrInvalid) || errors.Is(err, outbox.ErrNotEditable)
}

// AwaitStop returns once the engine is drained, or with an error once it has lost the store's locks.
func (e *Engine) AwaitStop() error {
	select {
	case <-e.draining:
	case <-e.Store.Lost():
	}
	return e.owned(nil)
}
