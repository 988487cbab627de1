package workspace

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"runner/runner/state"
)

// A sync waits until the files have been quiet for a moment, so that it does not meet half a save, but not for long.
const (
	quietTime   = 40 * time.Millisecond
	longestWait = 150 * time.Millisecond
)

// Watcher says when the workspace may have changed. Events are only hints: a sync finds out what did.
type Watcher struct {
	// Changed holds at most one hint.
	Changed chan struct{}

	workspace *Workspace
	events    *fsnotify.Watcher
	relevant  atomic.Pointer[watched]
}

type watched struct {
	// Every name in a jobs folder matters; elsewhere only the names do.
	jobFolders, names map[string]bool
}

// Watch starts watching until the context ends. Follow says what.
func (w *Workspace) Watch(ctx context.Context) *Watcher {
	watcher := &Watcher{Changed: make(chan struct{}, 1), workspace: w}
	watcher.relevant.Store(&watched{})
	if events, err := fsnotify.NewWatcher(); err == nil {
		watcher.events = events
		go watcher.listen(ctx)
	}
	return watcher
}

// Follow watches the folders of the workspace's files. Folders, because a file's watch dies when it is replaced.
// It reports false if events cannot be relied on.
func (w *Watcher) Follow(store *state.Store) bool {
	stamps, err := store.Stamps()
	if w.events == nil || err != nil {
		return false
	}
	next := &watched{jobFolders: map[string]bool{}, names: map[string]bool{}}
	_, folders, _ := w.workspace.walk() // the sync reports an unreadable folder
	for _, folder := range folders {
		next.jobFolders[w.workspace.Path(folder)] = true
	}
	wanted := map[string]bool{}
	for folder := range next.jobFolders {
		wanted[folder] = true
	}
	stamps[w.workspace.Dir] = ""
	for file := range stamps {
		// Any folder on the way may be created, replaced or a link that is swapped.
		for name := w.workspace.Path(file); name != filepath.Dir(name) && !next.names[name]; name = filepath.Dir(name) {
			if folder := filepath.Dir(name); !next.jobFolders[folder] {
				next.names[name] = true
				wanted[folder] = len(folder) >= len(filepath.Dir(w.workspace.Root)) || isLink(name) || wanted[folder]
			}
		}
	}
	w.relevant.Store(next)
	reliable := true
	for folder, watch := range wanted {
		if watch && isFolder(folder) && w.events.Add(folder) != nil {
			reliable = false
		}
	}
	return reliable
}

func (w *Watcher) listen(ctx context.Context) {
	defer w.events.Close()
	settled := time.NewTimer(0)
	settled.Stop()
	var first time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled.C:
			first = time.Time{}
			select {
			case w.Changed <- struct{}{}:
			default:
			}
			continue
		case <-w.events.Errors: // events were lost
		case event := <-w.events.Events:
			if !w.relevant.Load().matter(event.Name) {
				continue
			}
		}
		if first.IsZero() {
			first = time.Now()
		}
		settled.Reset(min(quietTime, longestWait-time.Since(first)))
	}
}

func (w *watched) matter(name string) bool {
	const configMapLink = "..data"
	return w.names[name] || w.jobFolders[name] || w.jobFolders[filepath.Dir(name)] || filepath.Base(name) == configMapLink
}
