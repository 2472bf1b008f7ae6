// Package whole writes files whole or not at all.
package whole

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// drafts has the files that are being written.
var drafts sync.Map

// Write replaces the file at path with what write writes, unless that fails. A link
// stays one, and permissions stay as they were. A device or a pipe is written in place.
func Write(path string, write func(io.Writer) error) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	name, flags := filepath.Join(filepath.Dir(target), ".emurun-"+rand.Text()), os.O_CREATE|os.O_EXCL
	old, _ := os.Stat(path)
	inPlace := old != nil && !old.Mode().IsRegular()
	if inPlace {
		name, flags = path, 0
	}
	file, err := os.OpenFile(name, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	if inPlace {
		return write(file)
	}
	drafts.Store(file, nil)
	defer discard(file)
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = write(file)
	}
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(name, target)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == name {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

// WriteBytes is [Write] for data at hand.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Abandon removes what is half written, for a program that is about to exit.
func Abandon() {
	for file := range drafts.Range {
		discard(file.(*os.File))
	}
}

func discard(file *os.File) {
	_, _ = file.Close(), os.Remove(file.Name()) // it may have been renamed
	drafts.Delete(file)
}
