package workspace

import (
	"path/filepath"
	"sync"
	"time"

	"runner/spec"
)

// view reads each file at most once, so that all that one sync records of a file agrees.
type view struct {
	*Workspace
	began time.Time
	files sync.Map // path → func() *reading
}

type reading struct {
	stamp stamp
	text  string
	hash  string
	err   error
}

func (w *Workspace) view() *view {
	// Resolved once, a root that is swapped meanwhile still gives one commit's files.
	fixed := *w
	if root, err := filepath.EvalSymlinks(w.Root); err == nil {
		fixed.Root = root
	}
	return &view{Workspace: &fixed, began: time.Now()}
}

func (v *view) file(name string) *reading {
	read, _ := v.files.LoadOrStore(name, sync.OnceValue(func() *reading {
		// The stamp comes first: an edit between the two then shows as a change next time.
		r := &reading{stamp: stampOf(v.Path(name))}
		r.text, r.err = spec.ReadText(v.Path(name))
		switch {
		case r.err != nil, name == spec.EnvFile: // not even a hash of the secrets is stored
			r.hash = "stamp " + r.stamp.text
		default:
			r.hash = spec.Digest(r.text)
		}
		return r
	}))
	return read.(func() *reading)()
}

func (v *view) read(name string) (string, error) {
	r := v.file(name)
	return r.text, r.err
}
