package sink

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// The umask narrows these, as it does for any program's output.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// writeBeside writes and syncs a hidden file in the folder of path, with the permissions of like if that is set.
func writeBeside(path, text string, like fs.FileInfo) (string, error) {
	draft := filepath.Join(filepath.Dir(path), ".runner-"+rand.Text()+".tmp")
	out, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return "", errors.Unwrap(err) // the draft's name would only mislead
	}
	if like != nil {
		err = out.Chmod(like.Mode().Perm())
	}
	if err == nil {
		_, err = out.WriteString(text)
	}
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return "", errors.Join(err, os.Remove(draft))
	}
	return draft, nil
}

// makeFolder is os.MkdirAll with each new folder's name synced.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(path)
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
