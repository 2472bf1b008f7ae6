package ptx

import (
	"math"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// relation is a comparison. One that holds for unordered floats is the opposite of one that does not.
type relation struct {
	holds      ir.Op
	isOpposite bool
}

var relations = map[string]relation{
	"eq": {holds: ir.Eq},
	"ne": {holds: ir.Ne},
	"lt": {holds: ir.Lt},
	"le": {holds: ir.Le},
	"gt": {holds: ir.Gt},
	"ge": {holds: ir.Ge},
	"lo": {holds: ir.Lt},
	"ls": {holds: ir.Le},
	"hi": {holds: ir.Gt},
	"hs": {holds: ir.Ge},

	"equ": {ir.Ne, true},
	"neu": {ir.Eq, true},
	"ltu": {ir.Ge, true},
	"leu": {ir.Gt, true},
	"gtu": {ir.Le, true},
	"geu": {ir.Lt, true},
	"num": {ir.AndThen, false},
	"nan": {ir.AndThen, true},
}

func (r relation) of(x, y *ir.Expr) *ir.Expr {
	var result *ir.Expr
	switch {
	case r.holds == ir.AndThen:
		result = op(ir.AndThen, op(ir.Eq, x, x), op(ir.Eq, y, y))
	case r.holds == ir.Ne && x.Kind.IsFloat():
		result = op(ir.OrElse, op(ir.Lt, x, y), op(ir.Gt, x, y))
	default:
		result = op(r.holds, x, y)
	}
	if r.isOpposite {
		return op(ir.Not, result)
	}
	return result
}

// comparisons returns the result of setp or set for each number of its operands, and what joins any further predicate to one.
func (l *lowerer) comparisons(in *instruction) (results []*ir.Expr, join func(*ir.Expr) *ir.Expr) {
	r, ok := relations[in.take(func(name string) bool { return relations[name].holds != 0 })]
	if !ok {
		refuse("", "")
	}
	a := l.arithmetic(in, numbers)
	if a.kind.IsInteger() {
		a.flushes = false
		if r.holds == ir.Eq || r.holds == ir.Ne {
			a.kind = a.anySign()
		}
	}
	for _, x := range a.operands(in, 2) {
		results = append(results, r.of(x[0], x[1]))
	}
	logic := in.oneOf("and", "or", "xor")
	if logic == "" {
		return results, func(x *ir.Expr) *ir.Expr { return x }
	}
	other := l.Let("", l.get(in, 3, dtype.Bool))
	return results, func(x *ir.Expr) *ir.Expr { return op(logicOps[logic].onPredicates, x, other) }
}

// setPredicate lowers setp. A second result is the opposite of the first, or is for the upper numbers of pairs.
func (l *lowerer) setPredicate(in *instruction) {
	results, join := l.comparisons(in)
	to := in.operand(0)
	if to.Form != syntax.Pair {
		l.assign(to, join(results[0]))
		return
	}
	results = append(results, op(ir.Not, results[0]))
	l.assign(to.Parts[0], join(results[0]))
	l.assign(to.Parts[1], join(results[1]))
}

// setNumber lowers set, whose truth is all ones in an integer, and 1 in a float.
func (l *lowerer) setNumber(in *instruction) {
	to := in.format(numbers)
	results, join := l.comparisons(in)
	k := partKind(to.storage(), len(results))
	truth := constant(k, -1)
	if to.kind.IsFloat() {
		truth = ir.NewConst(k, to.kind.Round(1))
	}
	for i, holds := range results {
		results[i] = op(ir.Select, join(holds), truth, constant(k, 0))
	}
	l.put(in, joined(results...))
}

// testClass lowers testp.
func (l *lowerer) testClass(in *instruction) {
	test := in.need("finite", "infinite", "number", "notanumber", "normal", "subnormal")
	k := in.format(wideFloats).kind
	size, infinity := op(ir.Abs, l.get(in, 1, k)), float(k, math.Inf(1))
	isFinite := op(ir.Lt, size, infinity)
	isSubnormal := op(ir.AndThen, op(ir.Gt, size, float(k, 0)), op(ir.Lt, size, ir.NewConst(k, 1<<(k.Precision()-1))))
	l.put(in, map[string]*ir.Expr{
		"finite":     isFinite,
		"infinite":   op(ir.Eq, size, infinity),
		"number":     op(ir.Le, size, infinity),
		"notanumber": op(ir.Not, op(ir.Le, size, infinity)),
		"normal":     op(ir.AndThen, isFinite, op(ir.Not, isSubnormal)), // PTX counts zeros
		"subnormal":  isSubnormal,
	}[test])
}

// choose lowers selp.
func (l *lowerer) choose(in *instruction) {
	k := in.format(numbers).anySign()
	l.putEither(in, k, l.get(in, 3, dtype.Bool))
}

// chooseBySign lowers slct.
func (l *lowerer) chooseBySign(in *instruction) {
	k := in.format(numbers).anySign()
	a := l.arithmetic(in, integers32|singles)
	a.flushes = a.flushes && a.kind.IsFloat()
	l.putEither(in, k, op(ir.Ge, a.flushed(l.get(in, 3, a.kind)), constant(a.kind, 0)))
}

func (l *lowerer) putEither(in *instruction, k dtype.Kind, cond *ir.Expr) {
	x, y := l.get(in, 1, k), l.get(in, 2, k)
	if k == dtype.Int64 { // as assignments, two pointers into one array stay indices
		l.put(in, l.choice(cond, just(x), just(y)))
	} else {
		l.put(in, op(ir.Select, cond, x, y))
	}
}
