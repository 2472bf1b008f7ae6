// Package uniform finds what can differ between the work-items of a group. A value
// is uniform if it is the same in all that evaluate it together.
package uniform

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
)

// Analysis is of one kernel, whose calls have only uniform results if they have uniform arguments.
type Analysis struct {
	isReadOnly func(memory int) bool
	aliases    ir.Aliases
	varying    map[*ir.Var]bool
	split      map[ir.Label]bool    // work-items get there by different ways
	rejoins    map[ir.Stmt]int      // where those that skip it come back
	outermost  map[ir.Stmt]*ir.Loop // of the loops around it
	changed    bool

	// Statements are numbered in the order of the text.
	spans    map[ir.Stmt]span
	lifetime map[*ir.Var]span
	leftAt   int // from here on, some work-items may have returned
}

// span is the numbers of a statement: its own, and those after its first list of statements and its last.
type span struct{ start, middle, end int }

// never is where work-items come back, if none has left.
const never = math.MaxInt

// Analyze analyses a kernel. A load is uniform only from a memory that
// nothing writes, since a race could make it differ.
func Analyze(k *ir.Kernel, isReadOnly func(memory int) bool) *Analysis {
	u := &Analysis{
		isReadOnly: isReadOnly,
		aliases:    ir.AliasesOf(k),
		varying:    map[*ir.Var]bool{},
		split:      map[ir.Label]bool{},
		rejoins:    map[ir.Stmt]int{},
		outermost:  map[ir.Stmt]*ir.Loop{},
		changed:    true,
		spans:      map[ir.Stmt]span{},
		lifetime:   map[*ir.Var]span{},
		leftAt:     never,
	}
	u.number(k.Body, 0)
	u.measure(k.Body, nil)
	for u.changed {
		u.changed = false
		u.block(k.Body, never, nil)
	}
	return u
}

// number numbers statements from next on, and returns the first number that is left.
func (u *Analysis) number(body []ir.Stmt, next int) int {
	for _, s := range body {
		at := span{start: next}
		next++
		for inner := range ir.Bodies(s) {
			next = u.number(inner, next)
			if at.middle == 0 {
				at.middle = next
				next++
			}
		}
		at.end = next
		u.spans[s] = at
		next++
	}
	return next
}

// measure finds from where to where each variable's value is needed.
func (u *Analysis) measure(body []ir.Stmt, loops []ir.Stmt) {
	for _, s := range body {
		inside := loops
		if ir.Is[*ir.Loop](s) {
			inside = append(slices.Clip(loops), s)
		}
		for e := range ir.ExpressionsOf(s) {
			u.extend(e.Var, s, inside)
		}
		for v := range ir.Results(s) {
			if _, ok := u.lifetime[v]; !ok {
				u.lifetime[v] = span{start: u.spans[s].start}
			}
		}
		for inner := range ir.Bodies(s) {
			u.measure(inner, inside)
		}
	}
}

// extend makes v live up to a statement that reads it, and through the loops that began since v did.
func (u *Analysis) extend(v *ir.Var, reader ir.Stmt, loops []ir.Stmt) {
	life, ok := u.lifetime[v]
	if !ok {
		return
	}
	life.end = max(life.end, u.spans[reader].start)
	for _, loop := range loops {
		if at := u.spans[loop]; at.start > life.start {
			life.end = max(life.end, at.end)
			break
		}
	}
	u.lifetime[v] = life
}

// Varies reports whether e is not uniform.
func (u *Analysis) Varies(e *ir.Expr) bool {
	return e.Contains(func(e *ir.Expr) bool {
		if e.Op == ir.Load {
			return !u.IsSteady(e.Access)
		}
		return e.Op.IsItemID() || u.varying[e.Var]
	})
}

// IsSteady reports whether a load from one address always gives the same.
func (u *Analysis) IsSteady(a *ir.Access) bool {
	isWritten := func(memory int) bool { return !u.isReadOnly(memory) }
	return a.Class == ir.PlainAccess && !slices.ContainsFunc(u.aliases.Of(a.Buffer), isWritten)
}

// VarVaries reports whether each work-item needs a copy of v.
func (u *Analysis) VarVaries(v *ir.Var) bool { return u.varying[v] }

// Splits reports whether only some work-items may jump to a label.
func (u *Analysis) Splits(to ir.Label) bool { return u.split[to] }

// Preserves reports whether work-items that skip s may still need what v holds.
func (u *Analysis) Preserves(s ir.Stmt, v *ir.Var) bool { return u.lifetime[v].end > u.rejoins[s] }

// IsDivergent reports whether part of a work-group may be at s without the rest.
func (u *Analysis) IsDivergent(s ir.Stmt) bool {
	return u.rejoins[s] != never || u.spans[s].start >= u.leftAt
}

// ReachesInstead reports whether a work-item that skips s, while others are at it, may go on to another statement.
func (u *Analysis) ReachesInstead(s, other ir.Stmt) bool {
	from := u.rejoins[s]
	if loop := u.outermost[s]; loop != nil && from < u.spans[loop].end {
		from = u.spans[loop].start
	}
	return u.spans[other].start >= from
}

func mark[K comparable](u *Analysis, set map[K]bool, key K, holds bool) {
	if holds && !set[key] {
		set[key] = true
		u.changed = true
	}
}

// block visits statements that some work-items skip, to come back at the number rejoin.
func (u *Analysis) block(body []ir.Stmt, rejoin int, outerLoop *ir.Loop) {
	for _, s := range body {
		u.rejoins[s], u.outermost[s] = rejoin, outerLoop
		varies := ir.HasOperand(s, u.Varies)
		u.results(s, varies)
		u.statement(s, varies, rejoin, outerLoop)
	}
}

func (u *Analysis) results(s ir.Stmt, varies bool) {
	if ir.Is[*ir.Barrier](s) {
		return
	}
	varies = varies || ir.Is[*ir.Collective](s) || ir.Is[*ir.Atomic](s)
	for v := range ir.Results(s) {
		mark(u, u.varying, v, varies || v.Len > 0 || u.Preserves(s, v))
	}
}

func (u *Analysis) statement(s ir.Stmt, varies bool, rejoin int, outerLoop *ir.Loop) {
	at := u.spans[s]
	first, second := rejoin, rejoin // for the lists of statements in s
	switch s := s.(type) {
	case *ir.If:
		if varies {
			first, second = at.middle, at.end
		}
		u.block(s.Then, first, outerLoop)
		u.block(s.Else, second, outerLoop)
	case *ir.Loop:
		mark(u, u.split, ir.End(s), varies)
		if u.Splits(ir.End(s)) {
			first, second = at.end, at.end
		}
		if u.Splits(ir.Next(s)) {
			first = at.middle
		}
		u.block(s.Body, first, cmp.Or(outerLoop, s))
		u.block(s.Next, second, cmp.Or(outerLoop, s))
	case *ir.Block:
		if u.Splits(ir.End(s)) {
			first = at.end
		}
		u.block(s.Body, first, outerLoop)
	case *ir.Jump:
		landing := u.spans[s.To.Target].end
		if s.To.Continues {
			landing = u.spans[s.To.Target].middle
		}
		mark(u, u.split, s.To, rejoin < landing)
	case *ir.Return, *ir.Panic:
		if outerLoop != nil {
			at = u.spans[outerLoop]
		}
		if rejoin != never {
			u.leftAt = min(u.leftAt, at.start)
		}
	default: // it does not steer
	}
}
