package cgen

import (
	"fmt"
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// index returns that of an access from the start of memory m. A bad one is reported, and becomes 0.
func (g *generator) index(a *ir.Access, m int) code {
	index := g.expr(a.Index)
	switch {
	case g.facts.IsInside(a) && a.Start.Is(0):
		return index
	case g.facts.IsInside(a):
		sum, _ := g.facts.Of(a.Start).Plus(g.facts.Of(a.Index))
		return g.binary("+", narrow(dtype.Int64, sum), g.expr(a.Start), index)
	}
	memory := g.kernel.Memories[m]
	event := g.badIndex(a.Site, memory.Name, memory.IsLocal())
	if a.IsWhole() {
		return code{g.call("index", data{}, event, index.text, g.length(m).text), atom, dtype.Int64}
	}
	return code{g.call("within", data{}, event, index.text, g.expr(a.Length).text, g.expr(a.Start).text, g.reach(a, m)), atom, dtype.Int64}
}

// reach returns how many indices an access may have in memory m.
func (g *generator) reach(a *ir.Access, m int) string {
	elem := g.kernel.Memories[m].Elem
	if m == ir.NoMemory || a.Follows(elem) {
		return g.length(m).text
	}
	bytes := fmt.Sprintf("%s * %d", g.wide(g.length(m)), elem.Size)
	return fmt.Sprintf("(%s >= %d ? (%[1]s - %[2]d) / %d + 1 : 0)", bytes, a.Offset+a.Kind.Size(), a.Stride)
}

// place returns the lvalue of an access in memory m.
func (g *generator) place(a *ir.Access, m int) string {
	index := g.index(a, m)
	memory := g.kernel.Memories[m]
	switch l := memory.Elem; {
	case m == ir.NoMemory:
		return index.text
	case g.isRetyped(m) || a.Class == ir.VolatileAccess:
		return g.placeInBytes(a, m, index)
	case !isPacked(l):
		return fmt.Sprintf("%s[%s].%s", g.memory(m), index.text, fieldName(l, a.ScalarIn(l)))
	case len(l.Scalars) > 1:
		return fmt.Sprintf("%s[%s * %d + %d]", g.memory(m), g.wide(index), len(l.Scalars), a.ScalarIn(l))
	}
	return fmt.Sprintf("%s[%s]", g.memory(m), index.text)
}

// isRetyped reports whether a memory is accessed as other types than that of its elements.
func (g *generator) isRetyped(m int) bool { return g.grains[m] != 0 || g.demands[m].Words }

// placeInBytes is place by way of a pointer to bytes.
func (g *generator) placeInBytes(a *ir.Access, m int, index code) string {
	qualifier := "const "
	if g.uses[m].Writes() || g.launch.Overlap || a.Class == ir.VolatileAccess {
		qualifier = "volatile " // C lets types alias only if they are volatile
	}
	qualifier += g.space(g.kernel.Memories[m].IsLocal())
	offset := fmt.Sprintf("%s * %d + %d", g.wide(index), a.Stride, a.Offset)
	width := a.Kind.Size()
	if a.Stride%width != 0 || a.Offset%width != 0 { // a work-item goes on after a failed check, and must not fault
		offset = fmt.Sprintf("((%s) & -%d)", offset, width)
	}
	return fmt.Sprintf("*(%s%s *)((%[1]su8 *)%[3]s + %s)", qualifier, g.storedName(a.Kind), g.memory(m), offset)
}

// choose returns an expression that uses an access in whichever memory it is in.
func (g *generator) choose(a *ir.Access, use func(m int, place string) string) code {
	list := g.memories(a)
	if len(list) == 0 {
		return code{g.place(a, ir.NoMemory), atom, dtype.Int64} // it only fails
	}
	var text strings.Builder
	for _, m := range list[1:] {
		fmt.Fprintf(&text, "%s == %d ? (%s) : ", g.expr(a.Memory).text, m, use(m, g.place(a, m)))
	}
	last := use(list[0], g.place(a, list[0]))
	switch {
	case len(list) > 1:
		return code{text.String() + "(" + last + ")", loose, a.Kind}
	case last[0] == '*':
		return code{last, unary, a.Kind}
	}
	return code{last, atom, a.Kind}
}

// isPassed reports whether a plain access must be an atomic one. Between
// work-groups, OpenCL 1.2 promises nothing else.
func (g *generator) isPassed(m int, k dtype.Kind) bool {
	return g.isShared(m) && (g.launch.Overlap || g.uses[m].Loads) && (k.Size() == 4 || k.Size() == 8 && !g.NoAtomics64)
}

func (g *generator) load(a *ir.Access) code {
	x := g.choose(a, func(m int, place string) string {
		if g.isPassed(m, a.Kind) {
			return g.atomicCall(ir.AtomicLoad, a.Kind, m, place)
		}
		return place
	})
	return g.as(x, a.Kind)
}

func (g *generator) store(s *ir.Store) {
	g.line("%s;", g.choose(s.To, func(m int, place string) string {
		x := g.expr(s.Value).text
		if g.isPassed(m, s.To.Kind) {
			return g.atomicCall(ir.AtomicStore, s.To.Kind, m, place, x)
		}
		return place + " = " + x
	}).text)
}

func (g *generator) atomic(s *ir.Atomic) {
	if s.Joined || s.At.Kind.Size() == 1 {
		g.refuse("it has no atomics on bytes or vectors")
	}
	g.line("%s%s;", g.result(s, s.Old), g.choose(s.At, func(m int, place string) string {
		var operands []string
		for _, e := range []*ir.Expr{s.Expected, s.Operand} {
			if e != nil {
				operands = append(operands, g.expr(e).text)
			}
		}
		if s.At.Kind.Size() == 2 || s.Format() != 0 && s.Op.Combines() {
			return g.narrowAtomicCall(s, m, place, operands)
		}
		return g.atomicCall(s.Op, s.At.Kind, m, place, operands...)
	}).text)
}

func (g *generator) atomicCall(op ir.AtomicOp, k dtype.Kind, m int, place string, operands ...string) string {
	if k.Size() == 8 && g.NoAtomics64 {
		g.refuse("it has no 64-bit atomics")
	}
	return g.call("atomic", g.atomicData(op, k, m), append([]string{"&" + place}, operands...)...)
}

// narrowAtomicCall is atomicCall for 16-bit numbers, which takes a compare-and-swap of their word.
func (g *generator) narrowAtomicCall(s *ir.Atomic, m int, place string, operands []string) string {
	d := g.atomicData(s.Op, s.At.Kind, m)
	if s.Format() != 0 && s.Op.Combines() {
		d.From = s.Format().String()
	}
	return g.call("narrow_atomic", d, append([]string{"&" + place}, operands...)...)
}

func (g *generator) atomicData(op ir.AtomicOp, k dtype.Kind, m int) data {
	d := g.typed(k)
	d.Op = strings.ToLower(op.String())
	d.Local = g.kernel.Memories[m].IsLocal() && !g.CUDA
	return d
}
