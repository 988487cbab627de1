package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"runner/runner/state"
	"runner/spec"
)

// Change is what a sync found.
type Change struct {
	// Loaded and Removed name the jobs that have a new version, and those that are gone.
	Loaded, Removed []string
	// Rejected are the files with a problem that has not been reported before, and Mended those that lost theirs.
	Rejected []state.File
	Mended   []string
}

// Sync brings the state's jobs in line with the files. If no file's stamp has changed, it reads and writes no more.
// A file with errors is rejected, and what it last defined goes on.
func (w *Workspace) Sync(store *state.Store, clock Clock) (Change, error) {
	if same, err := w.unchanged(store); same || err != nil {
		return Change{}, err
	}
	unlock, err := store.Locks.Wait("sync")
	if err != nil {
		return Change{}, err
	}
	defer unlock()
	s := &syncer{view: w.view(), store: store, clock: clock, known: map[string]state.File{}, next: map[string]state.File{}}
	files, err := store.Files()
	if err != nil {
		return Change{}, err
	}
	for _, file := range files {
		s.known[file.Path] = file
	}
	if err := s.load(); err != nil {
		return Change{}, err
	}
	err = store.Write(state.All(append(s.writes, s.recordFiles())...))
	return s.change, err
}

func (w *Workspace) unchanged(store *state.Store) (bool, error) {
	var files []string
	var walkErr error
	listed := make(chan struct{})
	go func() {
		defer close(listed)
		files, walkErr = w.JobFiles()
	}()
	stamps, err := store.Stamps()
	<-listed
	if err != nil || walkErr != nil || len(stamps) == 0 {
		return false, err
	}
	for _, file := range files {
		if _, known := stamps[file]; !known {
			return false, nil
		}
	}
	paths := make([]string, 0, len(stamps))
	for path := range stamps {
		paths = append(paths, path)
	}
	differs := make([]bool, len(paths))
	Parallel(len(paths), func(i int) { differs[i] = stampOf(w.Path(paths[i])).text != stamps[paths[i]] })
	return !slices.Contains(differs, true), nil
}

// syncer is one sync that has something to look at.
type syncer struct {
	*view
	store *state.Store
	clock Clock
	// known are the files' records before, and next after.
	known, next map[string]state.File
	writes      []state.Change
	change      Change
}

// edited reports whether a file's content differs from its record, and keeps the record up to date.
func (s *syncer) edited(path string) bool {
	record, done := s.next[path]
	old := s.known[path]
	if !done {
		if record = old; old.Stamp == "" || stampOf(s.Path(path)).text != old.Stamp {
			file := s.file(path)
			record.Path, record.Stamp, record.Hash = path, file.stamp.trusted(s.began), file.hash
		}
		s.next[path] = record
	}
	return record.Hash != old.Hash
}

func (s *syncer) judge(path string, problems spec.Diagnostics, uses []*spec.File) {
	s.edited(path)
	record := s.next[path]
	var used []string
	for _, file := range uses {
		if file.Path != path {
			s.edited(file.Path)
			used = append(used, file.Path)
		}
	}
	record.Problem, record.Uses = problems.Summary(), strings.Join(used, "\n")
	s.next[path] = record
}

// stale reports whether a file, or one that it uses, was edited.
func (s *syncer) stale(path string) bool {
	edited := s.edited(path)
	for used := range strings.SplitSeq(s.known[path].Uses, "\n") {
		edited = used != "" && s.edited(used) || edited
	}
	return edited
}

func (s *syncer) load() error {
	files, err := s.JobFiles()
	rows, storeErr := s.store.Jobs()
	if storeErr != nil {
		return storeErr
	}
	if err == nil && len(files) == 0 && len(rows) > 0 {
		err = errors.New("the folder is suddenly empty, so its jobs go on as they were; to stop them all, stop the runner or pause them")
	}
	if err != nil {
		s.next = map[string]state.File{s.Dir: {Path: s.Dir, Problem: fmt.Sprintf("%s: %v", s.Dir, err)}}
		for path, record := range s.known {
			if path != s.Dir {
				s.next[path] = record
			}
		}
		return nil
	}
	_, envProblems := s.Env()
	s.judge(spec.EnvFile, envProblems, nil)
	loader := s.loaderOf(s.read)
	config, reconfigured, err := s.loadConfig(loader)
	if config == nil {
		return err
	}
	return s.loadJobs(loader, config, files, rows, reconfigured)
}

// lastConfig is the key under which the last good config is kept.
const lastConfig = "config"

// loadConfig gives the config, else the last good one, else nil.
func (s *syncer) loadConfig(loader *spec.Loader) (config *spec.Config, changed bool, err error) {
	config, problems := loader.Config()
	for _, path := range spec.ConfigPaths(s.Dir) {
		if config.File != nil && config.File.Path == path {
			s.judge(path, problems, config.Uses)
		} else {
			s.judge(path, nil, nil)
		}
	}
	stored, err := s.store.Meta(lastConfig)
	if err != nil {
		return nil, false, err
	}
	var good state.Blob
	if !problems.Failed() {
		if config.File != nil {
			good = state.Blob{Path: config.File.Path, Text: config.File.Text}
		}
		text, err := json.Marshal(good)
		if changed = string(text) != stored; changed {
			s.writes = append(s.writes, func(tx *state.Tx) error { return tx.SetMeta(lastConfig, string(text)) })
		}
		return config, changed, err
	}
	if stored == "" {
		return nil, false, nil
	}
	if err := json.Unmarshal([]byte(stored), &good); err != nil {
		return nil, false, err
	}
	config, _ = s.loaderOf(func(path string) (string, error) {
		if path == good.Path {
			return good.Text, nil
		}
		return "", fs.ErrNotExist
	}).Config()
	return config, false, nil
}

// recordFiles stores the records that differ, and notes which problems are news.
func (s *syncer) recordFiles() state.Change {
	var put []state.File
	var gone []string
	for path, record := range s.next {
		old, known := s.known[path]
		if !known || record != old {
			put = append(put, record)
		}
		if record.Problem != "" && record.Problem != old.Problem {
			s.change.Rejected = append(s.change.Rejected, record)
		}
	}
	for path, old := range s.known {
		record, kept := s.next[path]
		if !kept {
			gone = append(gone, path)
		}
		if old.Problem != "" && record.Problem == "" {
			s.change.Mended = append(s.change.Mended, path)
		}
	}
	byPath := func(a, b state.File) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(put, byPath)
	slices.SortFunc(s.change.Rejected, byPath)
	slices.Sort(s.change.Mended)
	return state.All(state.Each(put, (*state.Tx).PutFile), state.Each(gone, (*state.Tx).ForgetFile))
}
