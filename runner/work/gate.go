package work

import (
	"context"
	"slices"
	"sort"
	"sync"
)

// Gates limit how many runs use one thing at once. Higher priorities pass first, and equal ones in order.
type Gates struct {
	mu    sync.Mutex
	gates map[string]*gate
}

type gate struct {
	inside int
	queue  []*waiter
}

type waiter struct {
	priority, width int
	admitted        chan struct{}
}

// Enter waits until fewer than width runs are inside the named gate.
func (g *Gates) Enter(ctx context.Context, name string, width, priority int) (leave func(), err error) {
	w := &waiter{priority: priority, width: width, admitted: make(chan struct{})}
	g.change(name, func(at *gate) {
		place := sort.Search(len(at.queue), func(i int) bool { return at.queue[i].priority < priority })
		at.queue = slices.Insert(at.queue, place, w)
	})
	leave = func() { g.change(name, func(at *gate) { at.inside-- }) }
	select {
	case <-w.admitted:
		return leave, nil
	case <-ctx.Done():
		g.change(name, func(at *gate) {
			if place := slices.Index(at.queue, w); place >= 0 {
				at.queue = slices.Delete(at.queue, place, place+1)
			} else {
				at.inside--
			}
		})
		return nil, context.Cause(ctx)
	}
}

// change edits a gate, and then admits whoever fits.
func (g *Gates) change(name string, edit func(*gate)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.gates == nil {
		g.gates = map[string]*gate{}
	}
	at := g.gates[name]
	if at == nil {
		at = &gate{}
		g.gates[name] = at
	}
	edit(at)
	for len(at.queue) > 0 && at.inside < at.queue[0].width {
		close(at.queue[0].admitted)
		at.inside, at.queue = at.inside+1, at.queue[1:]
	}
	if at.inside == 0 {
		delete(g.gates, name)
	}
}
