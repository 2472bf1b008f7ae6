package toolchain

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gridemu/gridemu/internal/base/digest"
	"github.com/gridemu/gridemu/internal/base/whole"
)

// slot is where the builds of one request are kept. A cache that cannot be read or written only costs time.
type slot struct {
	compiler Compiler
	path     string // empty if there is no cache
	opened   time.Time
}

// entry is what a slot holds.
type entry struct {
	Stamps map[string]string // of each file that was read
	Builds Builds
}

// keptFor is how long an entry lasts.
const keptFor = 30 * 24 * time.Hour

func slotFor(c Compiler, source string, options []string) slot {
	s := slot{compiler: c, opened: time.Now()}
	if folder, err := os.UserCacheDir(); err == nil && c.Identity() != "" {
		s.path = filepath.Join(folder, "gridemu", "ptx", digest.Of(fmt.Appendf(nil, "%q %q %q", c.Identity(), source, options)))
	}
	return s
}

// stampOf returns a text that changes when a file is replaced.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// stamp knows a user's file by its text. It is empty if the file is not there.
func (s slot) stamp(path string) string {
	if s.compiler.Owns(path) {
		return stampOf(path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return digest.Of(text)
}

// load returns nil unless the slot has builds of the files as they are now.
func (s slot) load() *Builds {
	file, err := os.Open(s.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var e entry
	if json.UnmarshalRead(file, &e) != nil {
		return nil
	}
	for path, stamp := range e.Stamps {
		if s.stamp(path) != stamp {
			return nil
		}
	}
	return &e.Builds
}

// save keeps builds, unless a file may have changed while they were made.
func (s slot) save(builds *Builds, files []string) {
	e := entry{Stamps: map[string]string{}, Builds: *builds}
	for _, path := range files {
		e.Stamps[path] = s.stamp(path)
		if info, err := os.Stat(path); err != nil || info.ModTime().After(s.opened) {
			return
		}
	}
	if s.path == "" || len(files) == 0 || os.MkdirAll(filepath.Dir(s.path), 0o700) != nil {
		return
	}
	_ = whole.Write(s.path, func(w io.Writer) error { return json.MarshalWrite(w, e) })
	others, _ := os.ReadDir(filepath.Dir(s.path))
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(filepath.Dir(s.path), other.Name()))
		}
	}
}
