package ptx

import (
	"math"
	"slices"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/isa"
	"github.com/gridemu/gridemu/internal/ir"
)

// The special-function unit knows no subnormals. Unless an instruction has .ftz, ptxas scales them up first.
const subnormalScale = 0x1p24

// approximations has, for each instruction, its function in package isa; how to undo that scaling, if it needs
// any; and the exact function, by which ptxas folds a constant.
var approximations = map[string]struct {
	name  string
	undo  ir.Op
	by    float64
	exact func(float64) float64
}{
	"sqrt":  {"Sqrt", ir.Mul, 0x1p-12, math.Sqrt},
	"rsqrt": {"Rsqrt", ir.Mul, 0x1p12, func(x float64) float64 { return 1 / math.Sqrt(x) }},
	"lg2":   {"Log2", ir.Sub, 24, ckmath.Log264},
	"ex2":   {name: "Exp2", exact: ckmath.Exp264},
	"sin":   {name: "Sin", exact: ckmath.Sin64},
	"cos":   {name: "Cos", exact: ckmath.Cos64},
	"tanh":  {name: "Tanh"},
}

// approximate lowers those.
func (l *lowerer) approximate(in *instruction) {
	in.need("approx")
	flushes := slices.Contains(in.Modifiers, "ftz")
	a := l.arithmetic(in, floats)
	f := approximations[in.Opcode]
	a.each(in, 1, func(operands []*ir.Expr) *ir.Expr {
		x := a.Leaf(operands[0])
		known := a.known(in, 1)
		switch {
		case a.kind == dtype.Float64:
			return a.rsqrt64(in, x, flushes)
		case a.class() == halves:
			a.mode = isa.TowardZero
			return a.cut(a.callISA(f.name, x))
		case known != nil && f.exact != nil:
			if in.Opcode == "sin" {
				known = op(ir.Flush, known)
			}
			return a.compute(ir.Canonical, float(x.Kind, f.exact(known.Kind.Float(known.Bits))))
		case flushes:
		case in.Opcode == "ex2":
			return a.exp2(x)
		case f.by != 0:
			isTiny := a.Let("", op(ir.Lt, op(ir.Abs, x), float(x.Kind, leastNormal)))
			y := a.callISA(f.name, op(ir.Select, isTiny, a.times(x, subnormalScale), x))
			return op(ir.Select, isTiny, a.compute(f.undo, y, float(y.Kind, f.by)), y)
		}
		return a.callISA(f.name, x)
	})
}

func (a arithmetic) times(x *ir.Expr, factor float64) *ir.Expr {
	return a.compute(ir.Mul, x, float(x.Kind, factor))
}

// known returns a float32 operand if ptxas knows it to be a constant, and otherwise nil.
func (a arithmetic) known(in *instruction, i int) *ir.Expr {
	o, ok := a.plan.constant(in.operand(i))
	if !ok || a.kind != dtype.Float32 {
		return nil
	}
	return ir.WithAnyNaN(a.flushed(literal(o, a.kind)))
}

// cut rounds the unit's result toward zero, but to infinity from the format's next power of two.
func (a arithmetic) cut(x *ir.Expr) *ir.Expr {
	infinity := a.kind.Round(math.Inf(1))
	overflows := op(ir.Ge, x, float(x.Kind, a.kind.Float(infinity-1)+a.kind.ULP(a.kind.Float(infinity-1))))
	return op(ir.Select, overflows, float(x.Kind, math.Inf(1)), a.rounded(a.double(x)))
}

// exp2 halves an operand whose result would be subnormal, and squares the result.
func (a arithmetic) exp2(x *ir.Expr) *ir.Expr {
	isLow := a.Let("", op(ir.Lt, x, float(x.Kind, -126)))
	y := a.callISA("Exp2", op(ir.Select, isLow, a.times(x, 0.5), x))
	return op(ir.Select, isLow, a.compute(ir.Mul, y, y), y)
}

func (a arithmetic) rsqrt64(in *instruction, x *ir.Expr, flushes bool) *ir.Expr {
	switch {
	case in.Opcode != "rsqrt":
		refuse("", "")
	case flushes:
		return a.callISA("Rsqrt64", x)
	}
	return a.callISA("RefinedRsqrt64", x)
}

// divideRoughly lowers div.approx, div.full and rcp.approx. As a rule they end in a product, which may be fused.
func (l *lowerer) divideRoughly(in *instruction) {
	isFull := in.need("approx", "full") == "full" || in.Opcode == "rcp"
	a := l.arithmetic(in, wideFloats)
	x := a.dividendAndDivisor(in, a.operands(in, len(in.Operands)-1)[0])
	dividend, divisor := x[0], a.Leaf(x[1])
	known := a.known(in, len(in.Operands)-1)
	switch {
	case a.kind == dtype.Float64 && in.Opcode == "rcp":
		a.put(in, a.callISA("Reciprocal64", divisor))
	case a.kind == dtype.Float64:
		refuse("", "")
	case known != nil:
		dividend, divisor = a.inRange(dividend, known, isFull)
		reciprocal := a.compute(ir.Flush, op(ir.Div, float(a.kind, 1), divisor))
		a.putProducts(in, [][]*ir.Expr{{dividend, reciprocal}})
	case a.flushes && in.Opcode == "rcp":
		a.put(in, a.callISA("Reciprocal", divisor))
	default:
		dividend, divisor = a.inRange(dividend, divisor, isFull)
		a.putProducts(in, [][]*ir.Expr{{a.callISA("Reciprocal", divisor), dividend}})
	}
}

// inRange scales both operands of a division if the divisor is subnormal, or for a full range, if its reciprocal would be.
func (a arithmetic) inRange(dividend, divisor *ir.Expr, isFull bool) (_, _ *ir.Expr) {
	if a.flushes && !isFull {
		return dividend, divisor
	}
	size, scale := op(ir.Abs, divisor), float(a.kind, 1)
	if !a.flushes {
		scale = op(ir.Select, op(ir.Lt, size, float(a.kind, leastNormal)), float(a.kind, subnormalScale), scale)
	}
	if isFull {
		scale = op(ir.Select, op(ir.Gt, size, float(a.kind, 1/leastNormal)), float(a.kind, 0.25), scale)
	}
	scale = a.Let("", scale)
	if isOne(scale) {
		return dividend, divisor
	}
	return a.flushed(a.fused(dividend, scale, nil)), a.compute(ir.Mul, divisor, scale)
}
