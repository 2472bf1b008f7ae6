package ptx

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/frontend/ptx/debug"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

var libraryPath = lazy.Regexp(`^/usr/(include|lib)/|/site-packages/|/(targets/[^/]+|cuda(-[\d.]+)?|CUDA/v[\d.]+)/(bin/\.\./)?include/`)

// isLibrary reports whether a file is a toolkit's or the system's, whose lines findings do not show.
func isLibrary(path string) bool { return libraryPath().MatchString(filepath.ToSlash(path)) }

// file is one that the PTX was made from, or the PTX itself.
type file struct {
	path      string
	lines     [][]byte // nil if it is not at hand
	isLibrary bool
}

// ownFile is the number of the PTX itself.
const ownFile = -1

// maxSource limits a file whose lines are shown.
const maxSource = 16 << 20

func (l *lowerer) file(number int) *file {
	if l.files[number] != nil {
		return l.files[number]
	}
	f := &file{path: l.Files[number], isLibrary: isLibrary(l.Files[number])}
	var text []byte
	if number == ownFile {
		f.path, text = l.Name, []byte(l.Text)
	} else if info, err := os.Stat(f.path); !f.isLibrary && err == nil && info.Mode().IsRegular() && info.Size() <= maxSource {
		text, _ = os.ReadFile(f.path) // a finding can do without its line's text
	}
	if text != nil {
		f.lines = bytes.Split(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\n"))
		l.program.Files[f.path] = text
	}
	l.files[number] = f
	return f
}

type siteKey struct {
	file, line, column int
	function           string
	caller             *ir.Site
}

func (l *lowerer) siteAt(key siteKey) *ir.Site {
	if l.sites[key] != nil {
		return l.sites[key]
	}
	if len(l.sites) > maxSites {
		l.giveUp("its lines are inlined in more than %s places", words.Number(maxSites))
	}
	f := l.file(key.file)
	s := &ir.Site{
		Position: finding.Position{File: f.path, Line: key.line},
		Column:   key.column,
		Func:     key.function,
		Caller:   key.caller,
		Library:  f.isLibrary,
	}
	if key.line > 0 && key.line <= len(f.lines) {
		s.Text = string(bytes.TrimSpace(f.lines[key.line-1]))
	}
	l.sites[key] = s
	return s
}

// siteOf returns that of an instruction of the current function.
func (l *lowerer) siteOf(index int) *ir.Site {
	in := l.body.Instructions[index]
	switch {
	case in.Source != nil:
	case l.caller != nil && len(l.Files) > 0: // it is in a library that has no source
		return l.inLibrary()
	case len(l.Files) > 0 && l.firstSource != nil:
		return l.sourceSite(l.firstSource, l.name, nil)
	default:
		return l.siteAt(siteKey{file: ownFile, line: in.Line, function: l.name, caller: l.caller})
	}
	name, caller := l.callSite(l.inlined[index])
	return l.sourceSite(in.Source, name, caller)
}

func (l *lowerer) inLibrary() *ir.Site {
	if l.librarySite == nil {
		l.librarySite = &ir.Site{Position: l.caller.Position, Func: l.name, Caller: l.caller, Library: true}
	}
	return l.librarySite
}

func (l *lowerer) sourceSite(at *syntax.Source, function string, caller *ir.Site) *ir.Site {
	var chain []*syntax.Source
	for ; at != nil && len(chain) < maxCallDepth; at = at.InlinedAt {
		chain = append(chain, at)
	}
	for i := len(chain) - 1; i >= 0; i-- {
		caller = l.siteAt(siteKey{chain[i].File, chain[i].Line, chain[i].Column, function, caller})
	}
	return caller
}

// inlinedCall is one that the compiler inlined in a build for a debugger.
type inlinedCall struct {
	debug.Call
	outer *inlinedCall
}

// inlinedCalls returns the innermost one that each instruction is in.
func inlinedCalls(body *syntax.Body, calls []debug.Call) []*inlinedCall {
	list := make([]*inlinedCall, len(body.Instructions))
	for _, call := range calls {
		from, to := body.Labels[call.From], body.Labels[call.To]
		if from == nil || to == nil || from.At >= to.At {
			continue
		}
		inner := &inlinedCall{call, list[from.At]}
		for i := from.At; i < to.At; i++ {
			list[i] = inner
		}
	}
	return list
}

// callSite returns the function that some inlined code is from, and the site of its call.
func (l *lowerer) callSite(call *inlinedCall) (function string, site *ir.Site) {
	if call == nil {
		return l.name, l.caller
	}
	outer, caller := l.callSite(call.outer)
	return call.Name, l.siteAt(siteKey{file: call.File, line: call.Line, function: outer, caller: caller})
}
