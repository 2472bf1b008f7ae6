package gosrc

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path"
	"runtime"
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

// The limits on a file of source.
const (
	maxFile  = 8 << 20
	maxDepth = 2000 // of its syntax, in which each case of a switch is a level
	maxLoops = 50   // within one another
)

// readStart reads no more than shows that a file is too large.
func readStart(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFile+1))
}

// parse leaves out the declarations of a file that is past a limit.
func parse(path string, text []byte) *source {
	mode := parser.SkipObjectResolution
	if len(text) > maxFile {
		mode = parser.PackageClauseOnly
	}
	file, err := parser.ParseFile(files, path, text, mode)
	s := &source{File: file, path: path, text: text, err: err}
	if len(text) > maxFile {
		s.err = fmt.Errorf("%s is larger than the limit of %d MiB: pass its data in a buffer", path, maxFile>>20)
	} else if ast.Walk(nesting{source: s}, file); err == nil && s.err != nil {
		s.Decls = nil
	}
	if positions := files.File(file.FileStart); positions != nil {
		runtime.AddCleanup(s, files.RemoveFile, positions)
	}
	return s
}

// nesting gives a source an error if it is too deep.
type nesting struct {
	*source
	depth, loops int
}

func (n nesting) Visit(node ast.Node) ast.Visitor {
	switch n.depth++; node := node.(type) {
	case nil:
		return nil
	case *ast.ForStmt, *ast.RangeStmt:
		n.loops++
	case *ast.SwitchStmt:
		n.depth += len(node.Body.List)
	}
	if n.err == nil && (n.depth > maxDepth || n.loops > maxLoops) {
		n.err = fmt.Errorf("%v: this is past the limit of %d levels, terms or cases, or of %d loops in one another", files.Position(node.Pos()), maxDepth, maxLoops)
	}
	if n.err != nil {
		return nil
	}
	return n
}
