package gosrc

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/token"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"
)

// files holds the positions of all that is parsed and still in use.
var files = token.NewFileSet()

// place is where a package's source is.
type place struct {
	fsys fs.FS
	dir  string // in fsys
	name string // of dir, in positions
	kind placeKind
}

type placeKind uint8

const (
	onDisk   placeKind = iota
	embedded           // by the user, in this binary
	library            // gridemu's own
)

// source is one parsed file.
type source struct {
	*ast.File
	path     string
	text     []byte
	modified time.Time
	err      error // of syntax
	library  bool
}

// folder is the Go files in one place, which may belong to several packages.
type folder struct {
	place
	sources []*source
}

// reader reads folders, each once.
type reader struct {
	tags    []string
	tests   bool // read _test.go files too
	mu      sync.Mutex
	folders map[string]*folder
}

// libraryReader is shared, since gridemu's own source never changes.
var libraryReader reader

// read returns the files in p that belong in a build for this host, and the one
// named always.
func (r *reader) read(p place, always string) (*folder, error) {
	if p.kind == library {
		r = &libraryReader
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if f := r.folders[p.name]; f != nil {
		return f, nil
	}
	entries, err := fs.ReadDir(p.fsys, p.dir)
	if err != nil {
		return nil, err
	}
	f := &folder{place: p}
	for _, entry := range entries {
		name := entry.Name()
		if name != always && (entry.IsDir() || path.Ext(name) != ".go" || !r.tests && strings.HasSuffix(name, "_test.go")) {
			continue
		}
		text, err := readStart(p.fsys, path.Join(p.dir, name))
		if err != nil {
			return nil, err
		}
		if name != always && !r.builds(name, text) {
			continue
		}
		s := parse(path.Join(p.name, name), text)
		if info, err := fs.Stat(p.fsys, path.Join(p.dir, name)); err == nil && p.kind == onDisk {
			s.modified = info.ModTime()
		}
		s.library = p.kind == library
		f.sources = append(f.sources, s)
	}
	if r.folders == nil {
		r.folders = map[string]*folder{}
	}
	r.folders[p.name] = f
	return f, nil
}

func (r *reader) builds(name string, text []byte) bool {
	context := build.Default
	context.BuildTags = r.tags
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	ok, _ := context.MatchFile("", name)
	return ok
}
