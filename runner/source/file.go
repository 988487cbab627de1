package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"runner/runner/kind"
	"runner/spec"
)

// file reads one file, or all that match a pattern.
type file struct {
	Path   spec.Template `yaml:"path" validate:"required"`
	Settle time.Duration `yaml:"settle"`
}

func (f *file) Check(c *spec.Checker) {
	pattern := f.Path.Source
	if kind.HasHTTPScheme(pattern) {
		c.Errorf("path", "path is a local file; to read a URL use type: http")
	} else if f.Path.IsStatic() && strings.ContainsAny(pattern, "*?[") && !doublestar.ValidatePattern(pattern) {
		c.Errorf("path", `the pattern has an unclosed [ or {; to match one literally, write \[ or \{`)
	}
}

func (*file) Traits() kind.SourceTraits { return kind.SourceTraits{} }

func (f *file) Fetch(ctx context.Context, call *kind.Call) (kind.Fetched, error) {
	pieces, err := call.Render(f.Path)
	if err != nil {
		return kind.Fetched{}, fmt.Errorf("path: %w", err)
	}
	pattern, isGlob, err := pieces.Glob(call.Env, call.Root)
	if err != nil {
		return kind.Fetched{}, fmt.Errorf("path: %w", err)
	}
	files, err := f.settled(ctx, pattern, isGlob)
	if err != nil {
		return kind.Fetched{}, err
	}
	var fetched kind.Fetched
	var texts []string
	each := []any{}
	for _, found := range files {
		if ctx.Err() != nil {
			return kind.Fetched{}, kind.Fail(kind.Transient, context.Cause(ctx))
		}
		name := strings.TrimPrefix(found.path, call.Root+"/")
		text, batch, err := found.read(name, call.Slot.Location())
		if err != nil {
			return kind.Fetched{}, fmt.Errorf("%s: %w", name, err)
		}
		if !isBlank(text) {
			texts, each = append(texts, text), append(each, batch.Data)
			fetched.Batches, fetched.Data = append(fetched.Batches, batch), batch.Data
		}
	}
	fetched.Text = strings.Join(texts, "\n")
	if isGlob {
		fetched.Data = each
	}
	return fetched, nil
}

// settled lists the files once none has changed for f.Settle.
func (f *file) settled(ctx context.Context, pattern string, isGlob bool) ([]foundFile, error) {
	var before []foundFile
	for {
		files, err := findFiles(pattern, isGlob)
		if err != nil || f.Settle == 0 || slices.Equal(files, before) {
			return files, err
		}
		newest := slices.MaxFunc(append(files, foundFile{}), func(a, b foundFile) int { return a.modified.Compare(b.modified) })
		age := max(time.Since(newest.modified), 0) // another host's clock may be ahead
		if age >= f.Settle {
			return files, nil
		}
		select {
		case <-time.After(f.Settle - age):
			before = files
		case <-ctx.Done():
			return nil, kind.Fail(kind.Transient, fmt.Errorf("%s changed within the last %s: %w",
				filepath.Base(newest.path), f.Settle, context.Cause(ctx)))
		}
	}
}

type foundFile struct {
	path     string
	size     int64
	modified time.Time
}

func findFiles(pattern string, isGlob bool) ([]foundFile, error) {
	paths := []string{pattern}
	if isGlob {
		var err error
		paths, err = doublestar.FilepathGlob(pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden(), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		slices.Sort(paths)
	}
	var files []foundFile
	var total int64
	for _, path := range slices.Compact(paths) {
		info, err := os.Stat(path)
		switch {
		case isGlob && (errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular()):
			continue
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder; to read its files, end the path with /*", path)
		}
		if total += info.Size(); total > kind.MaxReply {
			return nil, fmt.Errorf("%s is %w", pattern, kind.ErrTooLarge)
		}
		files = append(files, foundFile{path: path, size: info.Size(), modified: info.ModTime()})
	}
	return files, nil
}

func (f foundFile) read(name string, zone *time.Location) (string, kind.Batch, error) {
	saved, err := readFile(f.path)
	if err != nil {
		return "", kind.Batch{}, err
	}
	text, err := spec.DecodeText(saved)
	if err != nil || isBlank(text) {
		return "", kind.Batch{}, err
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	batch := kind.Batch{Label: name, Data: text}
	if parse := fileParser(f.path); parse != nil {
		batch.Data, err = parse(text)
		batch.Items = kind.Items(batch.Data, zone)
	} else {
		batch.Items = kind.Items(map[string]any{
			"id": name, "path": name, "title": filepath.Base(name), "text": strings.TrimRight(text, "\n"), "time": f.modified,
		}, zone)
	}
	return text, batch, err
}

func fileParser(path string) parser {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return parseJSON
	case ".jsonl", ".ndjson":
		return parseJSONLines
	case ".yaml", ".yml":
		return parseYAML
	case ".csv", ".tsv":
		return parseCSV
	}
	return nil
}

// readFile reads at most kind.MaxReply. Its errors leave naming the file to the caller.
func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file") // opening a named pipe would wait for ever
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = f.Close() }()
	return kind.ReadAll(f)
}
