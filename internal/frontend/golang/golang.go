// Package golang translates a type-checked Go kernel to the IR.
//
// A Go value becomes a list of cells, one for each scalar or array of scalars in
// it. What a device cannot hold, such as a pointer, a closure or a string, is
// static: it is known here, and leaves no trace in the IR.
package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
	"github.com/gridemu/gridemu/internal/ir"
)

// The limits on a kernel.
const (
	maxStatements = 1 << 18 // once all calls are inlined
	maxPrivate    = 1 << 16 // scalars in a work-item's arrays
	maxScalars    = 1 << 20 // in one value
	maxCallDepth  = 100
)

// Translate returns the IR of a kernel. args is the compiled type of its
// arguments, or nil if it was never compiled. The error is a [Refusals].
func Translate(p *gosrc.Program, args reflect.Type) (*ir.Kernel, error) {
	mobile := map[origin]bool{}
	l := lower(p, args, mobile)
	for len(l.foundMobile) > 0 {
		maps.Copy(mobile, l.foundMobile)
		l = lower(p, args, mobile)
	}
	if len(l.refusals) > 0 {
		return nil, l.refusals.sorted()
	}
	l.kernel.Body = l.block.stmts
	if l.hasViews {
		aliases := ir.AliasesOf(l.kernel)
		l.tightenAccesses(aliases)
		l.recountSlices(aliases)
	}
	ir.Simplify(&l.kernel.Func)
	return l.kernel, nil
}

// Function returns the IR of a program that is not a kernel, but a declared function of scalars.
func Function(p *gosrc.Program) (f *ir.Func, err error) {
	l := newLowerer(p, nil)
	for object, declaration := range p.Funcs {
		if declaration.Body == p.Kernel.Body {
			l.try(func() { f = l.function(l.declared(object, nil)).Func })
		}
	}
	if len(l.refusals) > 0 {
		return nil, l.refusals.sorted()
	}
	return f, nil
}

// lower translates a kernel once, given the slots that are known to be mobile.
func lower(p *gosrc.Program, args reflect.Type, mobile map[origin]bool) *lowerer {
	l := newLowerer(p, mobile)
	l.try(func() {
		l.bind(l.arguments(args), true)
		l.outermost(p.Kernel.Body.List)
	})
	l.checkTables()
	return l
}

func newLowerer(p *gosrc.Program, mobile map[origin]bool) *lowerer {
	l := &lowerer{
		Program: p,
		kernel:  ir.NewKernel(p.Name),
		context: types.NewContext(),
		leaves:  map[types.Type][]leaf{}, mutated: map[*ast.BlockStmt]map[*types.Var]bool{}, sites: map[siteKey]*ir.Site{},
		funcs: map[funcKey]*function{}, tables: map[*types.Var]*value{}, tableUses: map[token.Pos]bool{},
		mobile: mobile, foundMobile: map[origin]bool{}, slotVars: map[*ir.Var]bool{},
	}
	l.cursor = cursor{frame: newFrame(&callee{Function: p.Kernel, typeArgs: p.TypeArgs}), block: new(block), at: p.Kernel.Type}
	l.hasViews = usesViews(p)
	l.kernel.Files = p.Files()
	l.kernel.Site = l.here()
	return l
}

// lowerer translates one kernel.
type lowerer struct {
	*gosrc.Program
	cursor
	kernel   *ir.Kernel
	refusals Refusals

	size, private int      // used of maxStatements and maxPrivate
	discarded     ast.Expr // the call whose results are not used

	context   *types.Context
	leaves    map[types.Type][]leaf
	mutated   map[*ast.BlockStmt]map[*types.Var]bool
	sites     map[siteKey]*ir.Site
	funcs     map[funcKey]*function
	tables    map[*types.Var]*value // nil while one is being computed
	tableUses map[token.Pos]bool

	hasViews bool // the kernel may call emu.View or emu.Field
	spaced   []spacedAccess
	sliced   []sliceCheck

	mobile, foundMobile map[origin]bool  // before this translation, and during it
	slotVars            map[*ir.Var]bool // the variables of mobile slots
}

// cursor is what is being translated, and where its code goes.
type cursor struct {
	*frame
	block *block
	at    ast.Node
}

// block is a list of statements that always run from its start.
type block struct{ stmts []ir.Stmt }

// emit appends a statement, by default at the current site.
func (l *lowerer) emit(s ir.Stmt) {
	if ir.SiteOf(s) == nil {
		ir.Place(s, l.here())
	}
	l.block.stmts = append(l.block.stmts, s)
	l.grow(1)
}

func (l *lowerer) grow(statements int) {
	if l.size += statements; l.size > maxStatements {
		l.at = l.Kernel.Type
		l.refuse("the kernel has more than %s statements once its calls are inlined", words.Number(maxStatements))
	}
}

// nested returns the statements that f emits.
func (l *lowerer) nested(f func()) []ir.Stmt {
	outer, inner := l.block, new(block)
	l.block = inner
	l.try(f)
	l.block = outer
	return inner.stmts
}

type siteKey struct {
	pos    token.Pos
	caller *ir.Site
}

// here returns the site of the current node.
func (l *lowerer) here() *ir.Site {
	key := siteKey{l.at.Pos(), l.site}
	switch n := l.at.(type) {
	case *ast.BinaryExpr:
		key.pos = n.OpPos
	case *ast.CallExpr:
		key.pos = n.Lparen
	}
	if l.sites[key] == nil {
		s := &ir.Site{Caller: l.site}
		if l.object != nil {
			s.Func = l.object.Name()
		}
		s.Position, s.Column, s.Library = l.Position(key.pos)
		if s.Library && l.object != nil {
			s.Traits = traitsOf(l.baseName(l.callee))
		}
		l.sites[key] = s
	}
	return l.sites[key]
}

// op returns an operation at the current site.
func (l *lowerer) op(op ir.Op, args ...*ir.Expr) *ir.Expr {
	return ir.WithOneNaN(ir.New(op, l.here(), args...))
}
