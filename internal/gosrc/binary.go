package gosrc

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

// Symbol is a compiled function.
type Symbol struct {
	Package, Name string // Name is as in "Sum", "Norm[...]" or "TestSum.func1"
	File          string
	Line          int // one of its lines
}

// SymbolAt returns the compiled function that holds an address.
func SymbolAt(pc uintptr) Symbol {
	// The second address makes Next go on from inlined calls to their caller.
	frames := runtime.CallersFrames([]uintptr{pc + 1, 0})
	frame, more := frames.Next()
	for frame.Func == nil && more {
		frame, more = frames.Next()
	}
	return SymbolOf(frame)
}

// SymbolOf returns the function of a frame.
func SymbolOf(frame runtime.Frame) Symbol {
	slash := strings.LastIndexByte(frame.Function, '/') + 1
	base, name, _ := strings.Cut(frame.Function[slash:], ".")
	base, _ = url.PathUnescape(base)
	return Symbol{frame.Function[:slash] + base, name, frame.File, frame.Line}
}

// Build describes the running program.
type Build struct {
	ForDebugger bool   // it was compiled without optimisation
	Main        string // the import path of package main

	reader  reader
	trusted time.Time // source on disk is this program's if it is no newer; zero if none is
	modules func() modules
}

var (
	started      = time.Now()
	temporaryExe = regexp.MustCompile(`/go-build\d+/b\d+/`)
	cachedExe    = regexp.MustCompile(`/[0-9a-f]{2}/[0-9a-f]{64}-d/[^/]+$`)
)

// ThisBuild returns the description of the running program.
var ThisBuild = sync.OnceValue(func() *Build {
	b := &Build{modules: sync.OnceValue(func() modules { return modulesAround(".") })}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Main, b.reader.tests = info.Path, strings.HasSuffix(info.Path, ".test")
		for _, s := range info.Settings {
			switch s.Key {
			case "-gcflags":
				b.ForDebugger = regexp.MustCompile(`(^|[ ='"])-N\b`).MatchString(s.Value)
			case "-tags":
				b.reader.tags = strings.Split(s.Value, ",")
			}
		}
	}
	exe, _ := os.Executable()
	switch info, err := os.Stat(exe); {
	case cachedExe.MatchString(filepath.ToSlash(exe)):
		b.trusted = started // go run has just found that it matches
	case err == nil && (b.reader.tests || temporaryExe.MatchString(filepath.ToSlash(exe))):
		b.trusted = info.ModTime()
	}
	return b
})

// IsTest reports whether the program was built by go test.
func (b *Build) IsTest() bool { return b.reader.tests }

// FromBinary loads the source of a compiled kernel that takes args.
func FromBinary(kernel Symbol, args reflect.Type) (*Program, error) {
	b := ThisBuild()
	dir := path.Dir(kernel.File)
	around := b.modules
	if filepath.IsAbs(dir) {
		around = sync.OnceValue(func() modules {
			if m := b.modules(); m.holds(dir) {
				return m
			}
			return modulesAround(dir)
		})
	}
	find := func(name string) (place, bool) {
		if p, ok := findRegistered(name); ok || b.trusted.IsZero() {
			return p, ok
		}
		if filepath.IsAbs(name) {
			return diskPlace(name), true
		}
		return around().find(versions.ReplaceAllString(name, "")) // with -trimpath, a folder is an import path
	}
	where, ok := find(dir)
	if !ok {
		return nil, errors.New("its source is not in this program: call emu.RegisterSource")
	}
	f, err := b.reader.read(where, "")
	if err != nil {
		return nil, fmt.Errorf("its source cannot be read: %w", err)
	}
	file := f.file(path.Base(kernel.File))
	if file == nil {
		return nil, fmt.Errorf("its source, %s, is not at hand", kernel.File)
	} else if file.err != nil {
		return nil, file.err
	}

	l := newLoader(&b.reader, f, file, find)
	l.Name, l.Hosted = strings.TrimSuffix(kernel.Name, "[...]"), true
	l.packages[kernel.Package] = nil
	l.needTypes(args, kernel.Package, map[reflect.Type]bool{})
	if err := l.findKernel(kernel); err != nil {
		return nil, err
	}
	for _, s := range l.sources {
		if !s.modified.IsZero() && s.modified.After(b.trusted) {
			return nil, fmt.Errorf("%s has changed since this program was built", s.path)
		}
	}
	if l.Kernel.Signature.Params().Len() == 2 {
		l.infer(l.Kernel.Signature.Params().At(1).Type(), args, kernel.Package)
	}
	return l.Program, nil
}

var versions = regexp.MustCompile(`@[^/]*`)

func (m modules) holds(dir string) bool {
	for _, root := range m {
		if _, ok := within(dir, filepath.ToSlash(root)); ok {
			return true
		}
	}
	return false
}

// findKernel finds the function in the source, and type-checks what it needs.
func (l *loader) findKernel(kernel Symbol) error {
	if token.IsIdentifier(l.Name) {
		l.need(l.root, l.Name)
		if !l.useFunc(l.check(l.root).Scope().Lookup(l.Name)) {
			return fmt.Errorf("%s does not declare it", kernel.File)
		}
		return nil
	}

	// It is a literal, or the closure that Go makes of a generic function inside another.
	onLine := func(n ast.Node) bool {
		return files.Position(n.Pos()).Line <= kernel.Line && kernel.Line <= files.Position(n.End()).Line
	}
	var candidates []ast.Expr
	for _, decls := range l.root.decls {
		for _, d := range decls {
			if d.source == l.file && !d.kept && onLine(d) {
				candidates = append(candidates, l.candidates(d, onLine, strings.Contains(kernel.Name, "[...]"))...)
			}
		}
	}
	checked, found := l.check(l.root), 0
	for _, e := range candidates {
		switch e := e.(type) {
		case *ast.FuncLit:
			if l.TypeOf(e) == nil { // the checker passed over it, as it does when a map's key is host code
				if err := types.CheckExpr(files, checked, e.Pos(), e, &l.Info); err != nil {
					return err
				}
			}
			if signature, ok := l.TypeOf(e).(*types.Signature); ok {
				l.Kernel = Function{e.Type, e.Body, signature}
			}
			found++
		case *ast.Ident:
			if f, ok := l.Uses[e].(*types.Func); ok && f.Signature().TypeParams().Len() > 0 && l.Funcs[f] != nil && looksLikeKernel(l.Funcs[f].Type) && l.useFunc(f) {
				l.Name = f.Name()
				found++
			}
		}
	}
	if found != 1 || l.Kernel.Body == nil || strings.HasSuffix(kernel.Name, "-fm") {
		return errors.New("it is not a top-level function, or a function literal on lines of its own")
	}
	return nil
}

// candidates returns what on the kernel's line of d may be the kernel, and keeps what that needs.
func (l *loader) candidates(d *decl, onLine func(ast.Node) bool, generic bool) (list []ast.Expr) {
	l.keep(l.root, d)
	ast.Inspect(d.Decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GenDecl:
			if n.Tok != token.VAR {
				l.scan(l.root, d.source, n) // local constants and types
			}
		case *ast.FuncType:
			if n.TypeParams != nil {
				l.scan(l.root, d.source, n.TypeParams)
			}
		case *ast.FuncLit:
			if onLine(n) && looksLikeKernel(n.Type) {
				l.scan(l.root, d.source, n)
				list = append(list, n)
				return false
			}
		case *ast.IndexExpr, *ast.IndexListExpr:
			if generic && onLine(n) {
				l.scan(l.root, d.source, n)
			}
		case *ast.Ident:
			if generic && onLine(n) {
				list = append(list, n)
			}
		}
		return true
	})
	return list
}
