package ptx

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/isa"
	"github.com/gridemu/gridemu/internal/ir"
)

// arithmetic is how an instruction computes with floats. Those of 16 bits are widened to float32 meanwhile.
type arithmetic struct {
	*lowerer
	format
	mode      isa.Mode
	flushes   bool // subnormal operands and results become zeros
	saturates bool // results are from 0 to 1
	rectifies bool // negative results become 0
}

var modes = map[string]isa.Mode{"rz": isa.TowardZero, "rm": isa.Down, "rp": isa.Up}

// arithmetic takes an instruction's type, and the modifiers that go with it.
func (l *lowerer) arithmetic(in *instruction, classes class) arithmetic {
	a := arithmetic{lowerer: l, format: in.format(classes)}
	a.flushes = in.has("ftz") && a.kind != dtype.Float64
	return a
}

// rounding takes the modifiers that say what becomes of a result, too.
func (l *lowerer) rounding(in *instruction, classes class) arithmetic {
	a := l.arithmetic(in, classes)
	if a.class() == halves {
		in.has("rn")
	} else {
		a.mode = modes[in.oneOf("rn", "rz", "rm", "rp")]
	}
	a.saturates, a.rectifies = in.has("sat"), in.has("relu")
	return a
}

// compute returns an operation on floats, whose NaN is the one that an H100 gives in 32 bits.
func (l *lowerer) compute(o ir.Op, operands ...*ir.Expr) *ir.Expr {
	return ir.WithOneNaN(ir.New(o, l.Site, operands...))
}

// operands returns those of an instruction, from the first source on: one list for each number of a pair.
func (a arithmetic) operands(in *instruction, count int) [][]*ir.Expr {
	lists := make([][]*ir.Expr, 1, 2)
	if a.isPair {
		lists = lists[:2]
	}
	for i := range count {
		x := a.get(in, 1+i, a.storage())
		for n := range lists {
			lists[n] = append(lists[n], a.widened(part(x, n, a.kind.Storage())))
		}
	}
	return lists
}

// each puts what an operation gives for an instruction's operands, or for each number of their pairs.
func (a arithmetic) each(in *instruction, count int, apply func(x []*ir.Expr) *ir.Expr) {
	var results []*ir.Expr
	for _, x := range a.operands(in, count) {
		results = append(results, a.finished(apply(x)))
	}
	a.putAll(in, results)
}

func (a arithmetic) putAll(in *instruction, results []*ir.Expr) {
	if a.isPair {
		a.put(in, joined(results...))
	} else {
		a.put(in, results[0])
	}
}

// flushed returns a value of the format, or if it is subnormal and that counts, a zero of its sign.
func (a arithmetic) flushed(x *ir.Expr) *ir.Expr {
	switch {
	case !a.flushes:
		return x
	case x.Kind == dtype.Float32:
		return a.compute(ir.Flush, x)
	}
	x = a.Leaf(x)
	exponent := int(a.kind.Round(math.Inf(1)))
	return op(ir.Select, with(ir.Eq, with(ir.And, x, exponent), 0), with(ir.And, x, 0x8000), x)
}

// widened returns the float that a value of the format is computed as.
func (a arithmetic) widened(x *ir.Expr) *ir.Expr {
	switch x = a.flushed(x); a.kind {
	case dtype.Half:
		return a.compute(ir.FromHalf, x)
	case dtype.BFloat16:
		return as(dtype.Float32, with(ir.Shl, as(dtype.Uint32, x), 16))
	default:
		return x
	}
}

// narrowed returns the value of the format that is nearest to a float that was computed.
func (a arithmetic) narrowed(x *ir.Expr) *ir.Expr {
	switch a.kind {
	case dtype.Half:
		return ir.New(ir.ToHalf, a.Site, x)
	case dtype.BFloat16:
		return a.callISA("ToBFloat16", x)
	default:
		return x
	}
}

// finished returns a result as a value of the format.
func (a arithmetic) finished(x *ir.Expr) *ir.Expr {
	switch {
	case a.saturates:
		x = a.compute(ir.FMin, a.compute(ir.FMax, x, float(x.Kind, 0)), float(x.Kind, 1))
	case a.rectifies:
		x = a.compute(ir.Max, x, float(x.Kind, 0))
	}
	return a.flushed(a.narrowed(x))
}

func (a arithmetic) modeOperand() *ir.Expr { return constant(dtype.Int32, int(a.mode)) }

func (l *lowerer) toFloat(k dtype.Kind, x *ir.Expr) *ir.Expr {
	return ir.WithOneNaN(ir.Cast(ir.Convert, nil, k, x))
}

// rounded returns, as a float32, the number of the format that a float64 rounds to. That is exact, or rounded to odd.
func (a arithmetic) rounded(x *ir.Expr) *ir.Expr {
	_, limit := math.Frexp(a.kind.Float(a.kind.Round(math.Inf(1)) - 1))
	name := "Round"
	if a.flushes {
		name = "RoundOrFlush"
	}
	x = a.callISA(name, x, constant(dtype.Int32, a.kind.Precision()), constant(dtype.Int32, limit-1), a.modeOperand())
	return a.toFloat(dtype.Float32, x)
}

func (a arithmetic) double(x *ir.Expr) *ir.Expr { return a.toFloat(dtype.Float64, x) }

// nearest returns a result that is rounded to nearest. Where .ftz may flush what rounds to the least
// normal number, it rounds again from exact, which builds an operand for [arithmetic.rounded].
func (a arithmetic) nearest(x *ir.Expr, exact func() *ir.Expr) *ir.Expr {
	if !a.flushes {
		return x
	}
	result, least := ir.NewTemp(x.Kind), a.kind.Float(1<<(a.kind.Precision()-1))
	a.Set(result, x)
	size := op(ir.Abs, result.Read())
	isDoubtful := op(ir.AndThen, op(ir.Gt, size, float(x.Kind, least/2)), op(ir.Le, size, float(x.Kind, least)))
	a.when(isDoubtful, func() { a.Set(result, a.rounded(exact())) })
	return result.Read()
}

// fused returns x*y + z with one rounding. Either of y and z may be nil.
func (a arithmetic) fused(x, y, z *ir.Expr) *ir.Expr {
	k := x.Kind
	if a.mode == isa.Nearest && y == nil {
		return a.compute(ir.Add, x, z)
	}
	isProduct := z == nil
	switch {
	case y == nil:
		y = float(k, 1)
	case isProduct && a.mode == isa.Down:
		z = float(k, 0)
	case isProduct:
		z = float(k, math.Copysign(0, -1))
	}
	x, y, z = a.Leaf(x), a.Leaf(y), a.Leaf(z)
	exact := func() *ir.Expr { return a.callISA("OddFMA", a.double(x), a.double(y), a.double(z), a.modeOperand()) }
	switch {
	case a.mode != isa.Nearest && k == dtype.Float64:
		return a.callISA("FMA64", x, y, z, a.modeOperand())
	case a.mode != isa.Nearest:
		return a.rounded(exact())
	case isProduct:
		return a.nearest(a.compute(ir.Mul, x, y), exact)
	case a.class() == halves:
		return a.nearest(a.fusedHalves(x, y, z), exact)
	}
	return a.nearest(a.compute(ir.FMA, x, y, z), exact)
}

const leastNormal = 0x1p-126

func (a arithmetic) fusedHalves(x, y, z *ir.Expr) *ir.Expr {
	name := "FMAHalf"
	if a.kind == dtype.BFloat16 {
		name = "FMABFloat16"
	}
	a.flushes = false
	return a.widened(a.callISA(name, a.narrowed(x), a.narrowed(y), a.narrowed(z)))
}

// addFloats lowers add and sub.
func (l *lowerer) addFloats(in *instruction) {
	a := l.rounding(in, floats)
	var results []*ir.Expr
	for n, x := range a.operands(in, 2) {
		results = append(results, a.finished(a.sum(in, n, x)))
	}
	a.putAll(in, results)
}

// sum returns that of two operands, or their difference. n says which numbers of their pairs they are.
func (a arithmetic) sum(in *instruction, n int, x []*ir.Expr) *ir.Expr {
	i := a.plan.fused[in.Instruction]
	p, isFused := a.products[in.operand(i).Variable]
	isFused = isFused && i > 0
	if in.Opcode == "sub" && !isFused && a.mode == isa.Nearest {
		return a.compute(ir.Sub, x[0], x[1])
	}
	if in.Opcode == "sub" {
		x[1] = a.compute(ir.Neg, x[1])
	}
	if !isFused {
		return a.fused(x[0], nil, x[1])
	}
	first := p.factors[n][0]
	if p.isNegated != (in.Opcode == "sub" && i == 2) {
		first = a.compute(ir.Neg, first)
	}
	return a.fused(first, p.factors[n][1], x[2-i])
}

// multiplyFloats lowers mul.
func (l *lowerer) multiplyFloats(in *instruction) {
	a := l.rounding(in, floats)
	factors := a.operands(in, 2)
	for i := range 2 {
		factors[0][i] = cmp.Or(a.known(in, 1+i), factors[0][i])
	}
	a.putProducts(in, factors)
}

// putProducts puts that of each pair of factors, and keeps them for any sum that it is fused into.
func (a arithmetic) putProducts(in *instruction, factors [][]*ir.Expr) {
	var results []*ir.Expr
	for _, x := range factors {
		if a.plan.kept[in.operand(0).Variable] {
			x[0], x[1] = a.Let("", x[0]), a.Let("", x[1])
			a.products[in.operand(0).Variable] = product{factors: factors}
		}
		results = append(results, a.finished(a.product(in, x)))
	}
	a.putAll(in, results)
}

// product returns that of two factors. ptxas makes a plain product with 1 a move, which keeps the bits of a NaN.
func (a arithmetic) product(in *instruction, x []*ir.Expr) *ir.Expr {
	if a.kind == dtype.Float32 && endsInProduct(in.Instruction) && !a.flushes {
		for i, factor := range x {
			if isOne(factor) {
				return x[1-i]
			}
		}
	}
	return a.fused(x[0], x[1], nil)
}

func isOne(x *ir.Expr) bool { return x.Op == ir.Const && x.Bits == x.Kind.Round(1) }

// fma lowers fma, and mad of floats.
func (l *lowerer) fma(in *instruction) {
	a := l.rounding(in, floats)
	a.each(in, 3, func(x []*ir.Expr) *ir.Expr { return a.fused(x[0], x[1], x[2]) })
}

// divideFloats lowers div and rcp.
func (l *lowerer) divideFloats(in *instruction) {
	if slices.Contains(in.Modifiers, "approx") || slices.Contains(in.Modifiers, "full") {
		l.divideRoughly(in)
		return
	}
	a := l.rounding(in, wideFloats)
	a.each(in, len(in.Operands)-1, func(x []*ir.Expr) *ir.Expr {
		x = a.dividendAndDivisor(in, x)
		exact := func() *ir.Expr { return a.compute(ir.Div, a.double(x[0]), a.double(x[1])) }
		switch {
		case a.mode == isa.Nearest:
			return a.nearest(a.compute(ir.Div, x[0], x[1]), exact)
		case a.kind == dtype.Float64:
			return a.callISA("Divide64", x[0], x[1], a.modeOperand())
		}
		return a.rounded(exact())
	})
}

func (a arithmetic) dividendAndDivisor(in *instruction, x []*ir.Expr) []*ir.Expr {
	if in.Opcode == "rcp" {
		x = slices.Insert(x, 0, float(a.kind, 1))
	}
	if len(x) != 2 {
		refuse("", "it has the wrong number of operands")
	}
	return x
}

// squareRoot lowers sqrt.
func (l *lowerer) squareRoot(in *instruction) {
	if slices.Contains(in.Modifiers, "approx") {
		l.approximate(in)
		return
	}
	a := l.rounding(in, wideFloats)
	a.each(in, 1, func(x []*ir.Expr) *ir.Expr {
		switch {
		case a.mode == isa.Nearest:
			return a.compute(ir.Sqrt, x[0])
		case a.kind == dtype.Float64:
			return a.callISA("Sqrt64", x[0], a.modeOperand())
		}
		return a.rounded(a.compute(ir.Sqrt, a.double(x[0])))
	})
}

// extremumOfFloats lowers min and max.
func (l *lowerer) extremumOfFloats(in *instruction) {
	a := l.arithmetic(in, floats)
	choices := map[string][2]ir.Op{"min": {ir.FMin, ir.Min}, "max": {ir.FMax, ir.Max}}[in.Opcode]
	extremum := choices[0]
	if in.has("NaN") {
		extremum = choices[1]
	}
	ofSizes := in.has("xorsign") && in.has("abs")
	n := 0 // of the numbers of a pair
	a.each(in, 2, func(x []*ir.Expr) *ir.Expr {
		if !ofSizes {
			return a.compute(extremum, x[0], x[1])
		}
		// The signs are the operands' own, since a NaN has lost its sign by now.
		signOf := func(i int) *ir.Expr {
			bits := part(a.get(in, i, a.storage()), n, dtype.Unsigned(a.kind.Size()))
			return with(ir.Shl, as(dtype.Uint32, bits), 32-8*a.kind.Size())
		}
		sign := op(ir.Xor, signOf(1), signOf(2))
		n++
		return a.compute(ir.Canonical, withSign(a.compute(extremum, op(ir.Abs, x[0]), op(ir.Abs, x[1])), sign))
	})
}

// withSign returns a float with the top bit of another number of its size.
func withSign(x, sign *ir.Expr) *ir.Expr {
	k := dtype.Signed(x.Kind.Size())
	top, _ := k.Range()
	return as(x.Kind, op(ir.BitSelect, ir.NewConst(k, top), as(k, sign), as(k, x)))
}

// copySign lowers copysign.
func (l *lowerer) copySign(in *instruction) {
	k := in.format(wideFloats).kind
	l.put(in, withSign(l.get(in, 2, k), l.get(in, 1, k)))
}

// signOfFloat lowers neg and abs.
func (l *lowerer) signOfFloat(in *instruction) {
	a := l.arithmetic(in, floats)
	if in.Opcode == "abs" {
		a.each(in, 1, func(x []*ir.Expr) *ir.Expr { return a.compute(ir.Abs, x[0]) })
		return
	}
	a.each(in, 1, func(x []*ir.Expr) *ir.Expr { return a.compute(ir.Neg, x[0]) })
	l.passProduct(in, true)
}
