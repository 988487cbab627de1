package state

import (
	"context"
	"fmt"
	"time"
)

// Slot waits for one of the width places that all processes share under a name.
func (l *Locks) Slot(ctx context.Context, name string, width int) (release func(), err error) {
	// Only the holder of the door looks for a place, so a busy process cannot keep taking back the one it frees.
	leaveDoor, err := l.awaitAny(ctx, "door\n"+name, 1)
	if err != nil {
		return nil, err
	}
	defer leaveDoor()
	return l.awaitAny(ctx, "slot\n"+name, width)
}

// awaitAny polls, since a wait in the kernel could be neither cancelled nor for any of several locks. Its locks are
// named with a line break, which no job's id holds.
func (l *Locks) awaitAny(ctx context.Context, name string, count int) (unlock func(), err error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		for i := range count {
			if unlock, err := l.TryJob(fmt.Sprint(name, "\n", i)); unlock != nil || err != nil {
				return unlock, err
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
