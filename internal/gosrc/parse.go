package gosrc

import (
	"fmt"
	"go/ast"
	"go/parser"
	"io"
	"io/fs"
	"runtime"
)

// The limits on a file of source.
const (
	maxFile  = 4 << 20
	maxDepth = 2000    // of its syntax, in which each case of a switch is a level
	maxLoops = 50      // within one another
	maxParts = 1 << 18 // the nodes of one function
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

// nesting gives a source an error if it is too deep or too long.
type nesting struct {
	*source
	depth, loops int
	parts        *int // of the function that it is in
}

func (n nesting) Visit(node ast.Node) ast.Visitor {
	switch n.depth++; node := node.(type) {
	case nil:
		return nil
	case *ast.FuncDecl:
		n.parts = new(int)
	case *ast.ForStmt, *ast.RangeStmt:
		n.loops++
	case *ast.SwitchStmt:
		n.depth += len(node.Body.List)
	}
	if n.err == nil && (n.depth > maxDepth || n.loops > maxLoops) {
		n.err = fmt.Errorf("%v: this is past the limit of %d levels, terms or cases, or of %d loops in one another", files.Position(node.Pos()), maxDepth, maxLoops)
	}
	if n.parts != nil && n.err == nil {
		if *n.parts++; *n.parts > maxParts {
			n.err = fmt.Errorf("%v: this function is past the limit of %d names, operators and statements", files.Position(node.Pos()), maxParts)
		}
	}
	if n.err != nil {
		return nil
	}
	return n
}
