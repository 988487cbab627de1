package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"runner/runner/state"
	"runner/runner/workspace"
)

// stateDir is the State option, else the config's, else .runner in the root.
func (e *Engine) stateDir() (dir string, err error) {
	if err := checkScheme(e.State); err != nil {
		return "", err
	}
	if state.IsShared(e.State) {
		return e.State, nil
	}
	if e.State != "" {
		dir, err = filepath.Abs(e.State)
	} else {
		dir, err = e.configuredStateDir()
	}
	if err != nil || e.ReadOnly || state.IsShared(dir) {
		return dir, err
	}
	return dir, checkPlace(e.Workspace, dir)
}

func (e *Engine) configuredStateDir() (string, error) {
	config, problems := e.Workspace.Loader().Config()
	dir, err := e.env.Load().Text(config.State)
	if err != nil {
		return "", fmt.Errorf("the config's state: %w", err)
	}
	if err := checkScheme(dir); err != nil {
		return "", err
	}
	if state.IsShared(dir) {
		return dir, nil
	}
	if dir == "" {
		dir = ".runner"
	}
	dir = e.Workspace.Path(dir)
	if e.ReadOnly || exists(state.Path(dir)) {
		return dir, nil
	}
	// New state in the wrong place would forget what has been sent.
	if problems.Failed() {
		return dir, errors.New(problems.Summary())
	}
	files, err := e.Workspace.JobFiles()
	if err == nil && len(files) == 0 && config.File == nil { // a config that named the state may have gone with them
		err = fmt.Errorf("%s holds no job file and no config, so no new state is made in %s; add a job, or name the state with --state", e.Workspace.Dir, dir)
	}
	return dir, err
}

func (e *Engine) openState(place string, create bool) (*state.Store, error) {
	o := state.Options{Create: create, Simulated: e.Simulated}
	if !state.IsShared(place) {
		return state.Open(place, o)
	}
	config, problems := e.Workspace.Loader().Config()
	o.Workspace, o.Host, o.Create = config.Name, e.self().ID, create && !problems.Failed()
	store, err := state.Open(place, o)
	if !problems.Failed() {
		return store, err
	}
	// The mistake may hide the name, and the state of another name would not know what has been sent.
	if err != nil {
		return nil, errors.Join(errors.New(problems.Summary()), err)
	}
	known, err := store.Stamps()
	if err == nil && (!store.Shared() || config.Name == "" && len(known) == 0) {
		err = fmt.Errorf("%s\nthe config's name says which state in the database is this workspace's, so mend it first", problems.Summary())
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

// checkScheme keeps a mistyped address from becoming a folder, with its password in the name.
func checkScheme(place string) error {
	if !state.IsShared(place) && (strings.Contains(place, ":/") || strings.Contains(place, "password=")) {
		return errors.New("the state is kept in a folder, or at an address that begins with postgres://")
	}
	return nil
}

// CopyState copies the whole state to a place that has none, and counts the rows.
func (e *Engine) CopyState(place string) (rows int, err error) {
	if err := checkScheme(place); err != nil {
		return 0, err
	}
	if !state.IsShared(place) {
		if place, err = filepath.Abs(place); err != nil {
			return 0, err
		}
	}
	to, err := e.openState(place, true)
	if err != nil {
		return 0, err
	}
	rows, err = e.Store.CopyTo(to)
	return rows, errors.Join(err, to.Close())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// checkPlace refuses state that a swap of the workspace would lose, or that cannot be written there.
func checkPlace(w *workspace.Workspace, dir string) error {
	const remedy = "keep the state outside it: add --state /var/lib/runner, or state: /var/lib/runner in _config.yaml, and move any state that it has there"
	place := workspace.Resolve(dir, nil)
	var swapped string
	root := workspace.Resolve(w.Root, func(step workspace.Step) {
		if step.Target != "" && workspace.Within(step.Target, place) && isSwapped(step, w.Root) {
			swapped = step.Path
		}
	})
	workspace.Resolve(w.Path(w.Dir), func(step workspace.Step) {
		if filepath.Base(step.Path) == configMapLink && workspace.Within(filepath.Dir(step.Path), place) {
			swapped = step.Path
		}
	})
	if swapped != "" {
		return fmt.Errorf("the workspace is swapped through the link %s, and state in %s would be lost with it; %s", swapped, dir, remedy)
	}
	for !exists(place) {
		place = filepath.Dir(place)
	}
	if workspace.Within(root, place) && unix.Access(place, unix.W_OK) != nil {
		return fmt.Errorf("the workspace is read-only, so the state cannot be in %s; %s", dir, remedy)
	}
	return nil
}

// configMapLink is the link by which Kubernetes swaps a volume's files.
const configMapLink = "..data"

// isSwapped tells a link to one revision among others from a link to a folder that merely lives elsewhere.
func isSwapped(link workspace.Step, root string) bool {
	folder, name := filepath.Dir(link.Path), filepath.Base(link.Path)
	target := filepath.Base(link.Target)
	switch {
	case name == target, link.Path == os.Getenv("HOME"), link.Path == filepath.Clean(os.TempDir()):
		return false
	case name == "current", workspace.IsCommit(strings.TrimPrefix(target, "rev-")):
		return true
	}
	isRoot := link.Path == filepath.Join(workspace.Resolve(filepath.Dir(root), nil), filepath.Base(root))
	return isRoot && folder != "/" && workspace.Within(folder, link.Target)
}
