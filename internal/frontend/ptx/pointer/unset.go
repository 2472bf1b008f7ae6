package pointer

import (
	"cmp"
	"math/big"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// markUnset gives a first value to each variable that may be read before it is assigned. In checked code
// a flag says whether it has been, so that only such a read makes an undefined value.
func (p *Program) markUnset() {
	a := &assignments{numbers: map[*ir.Var]int{}, exits: map[ir.Label]*big.Int{}, early: map[ir.Stmt][]*ir.Var{}}
	a.block(p.Body, new(big.Int))
	if len(a.early) == 0 {
		return
	}
	start := &ir.Builder{Site: p.Site}
	flags := map[*ir.Var]*ir.Var{}
	for s := range ir.Statements(p.Body) {
		for _, v := range a.early[s] {
			if flags[v] == nil {
				flags[v] = ir.NewTemp(dtype.Bool)
				start.Set(flags[v], ir.False)
				start.Set(v, ir.NewConst(v.Kind, 0))
			}
		}
	}
	if p.Mode == Checked {
		p.Body = ir.Replace(p.Body, func(b *ir.Builder, s ir.Stmt) {
			for _, v := range a.early[s] {
				unset := ir.Set(b.Site, v.Read(), ir.Unset(b.Site, v.Kind, cmp.Or(v.Name, "a variable")))
				b.Emit(ir.When(b.Site, op(ir.Not, flags[v].Read()), unset))
			}
			b.Emit(s)
			for v := range ir.Results(s) {
				if flags[v] != nil {
					b.Set(flags[v], ir.True)
				}
			}
		})
	}
	p.Body = append(start.Body, p.Body...)
}

// assignments follows the set of variables that are assigned on every path. It is nil where there is no path.
type assignments struct {
	numbers map[*ir.Var]int // in a set
	exits   map[ir.Label]*big.Int
	early   map[ir.Stmt][]*ir.Var // what each statement may read too early
}

func (a *assignments) number(v *ir.Var) int {
	n, ok := a.numbers[v]
	if !ok {
		n = len(a.numbers)
		a.numbers[v] = n
	}
	return n
}

// meet may change its first operand.
func meet(x, y *big.Int) *big.Int {
	if x == nil || y == nil {
		return cmp.Or(x, y)
	}
	return x.And(x, y)
}

func (a *assignments) arrive(at ir.Label, set *big.Int) *big.Int {
	defer delete(a.exits, at)
	return meet(a.exits[at], set)
}

// block may change the set that it is given.
func (a *assignments) block(body []ir.Stmt, set *big.Int) *big.Int {
	for i := 0; i < len(body) && set != nil; i++ {
		set = a.statement(body[i], set)
	}
	return set
}

func (a *assignments) statement(s ir.Stmt, set *big.Int) *big.Int {
	for e := range ir.ExpressionsOf(s) {
		if e.IsScalarRead() && e.Var.Storage == ir.Private && set.Bit(a.number(e.Var)) == 0 {
			a.early[s] = append(a.early[s], e.Var)
		}
	}
	switch s := s.(type) {
	case *ir.If:
		then := a.block(s.Then, new(big.Int).Set(set))
		return meet(then, a.block(s.Else, set))
	case *ir.Loop:
		if !s.Cond.Is(1) {
			a.exits[ir.End(s)] = new(big.Int).Set(set)
		}
		a.block(s.Next, a.arrive(ir.Next(s), a.block(s.Body, set)))
		return a.arrive(ir.End(s), nil)
	case *ir.Block:
		return a.arrive(ir.End(s), a.block(s.Body, set))
	case *ir.Jump:
		a.exits[s.To] = meet(a.exits[s.To], set)
		return nil
	case *ir.Return, *ir.Panic:
		return nil
	default:
	}
	for v := range ir.Results(s) {
		set.SetBit(set, a.number(v), 1)
	}
	return set
}
