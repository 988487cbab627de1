package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"runner/runner/kind"
	"runner/runner/state"
	"runner/runner/work"
)

// watch is a trigger at work in a daemon.
type watch struct {
	*trigger
	listener *Listener

	mu sync.Mutex
	// told is the health that was last passed on, and toldAt when.
	told   string
	toldAt time.Time
}

// tell passes on a failure, or with nil that there is none. The same news is passed on once an hour.
func (w *watch) tell(failure error) {
	if state.IsFailure(failure) {
		w.listener.fail(failure)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if health := fmt.Sprint(failure); health != w.told || time.Since(w.toldAt) > time.Hour {
		w.told, w.toldAt = health, time.Now()
		w.trouble(w.topic, w.masked(failure))
		w.listener.Wake()
	}
}

// take stores an event, and has it run.
func (w *watch) take(event kind.Event) (added bool, err error) {
	if added, err = w.store(event); added {
		w.listener.Wake()
	}
	return added, err
}

func (w *watch) receive(receiver kind.Receiver, header http.Header, body []byte) (Reception, error) {
	event, err := receiver.Receive(&w.call, header, body)
	if errors.Is(err, kind.ErrUnproven) || errors.Is(err, kind.ErrMalformed) {
		return "", err
	}
	var added bool
	if event != nil {
		added, err = w.take(*event)
	}
	switch w.tell(err); {
	case err != nil:
		return "", w.masked(err)
	case event == nil:
		return Pinged, nil
	case added:
		return Stored, nil
	}
	return Duplicate, nil
}

// keepSubscribed connects again after every failure. One that may pass is alerted only when it has lasted.
func (w *watch) keepSubscribed(ctx context.Context, subscriber kind.Subscriber) {
	const shortestPause, longestPause, lasting = 250 * time.Millisecond, 15 * time.Second, time.Minute
	for down := time.Now(); ; {
		stood := false
		err := w.subscribe(ctx, subscriber, func() {
			stood = true
			w.Log.Info("subscribed", "job", w.row.Name)
			w.tell(nil)
		})
		if ctx.Err() != nil {
			return
		}
		if stood && !state.IsFailure(err) {
			down = time.Now()
		}
		if class, _ := kind.Classify(err); class == kind.Permanent || state.IsFailure(err) || time.Since(down) >= lasting {
			w.tell(err)
		} else {
			w.Log.Warn("not subscribed; trying again", "job", w.row.Name, "error", w.masked(err))
		}
		// Waiting as long as it has been down doubles the pause.
		if !work.Sleep(ctx, min(max(time.Since(down), shortestPause), longestPause), w.draining) {
			return
		}
	}
}

func (w *watch) subscribe(ctx context.Context, subscriber kind.Subscriber, ready func()) error {
	config, err := w.Workspace.LastGoodConfig(w.Store)
	if err != nil {
		return err
	}
	return subscriber.Subscribe(ctx, &w.call, kind.Inbox{Owner: config.Name + "\n" + w.row.ID, Ready: ready,
		Store: func(event kind.Event) error {
			_, err := w.take(event)
			return err
		}})
}
