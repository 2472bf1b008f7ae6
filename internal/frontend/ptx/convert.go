package ptx

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/isa"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/ir"
)

// wholeModes has the roundings to a whole number.
var wholeModes = map[string]ir.Op{"rni": ir.Rint, "rzi": ir.Trunc, "rmi": ir.Floor, "rpi": ir.Ceil}

// convert lowers cvt.
func (l *lowerer) convert(in *instruction) {
	to := arithmetic{lowerer: l, format: in.format(numbers)}
	from := arithmetic{lowerer: l, format: in.format(numbers)}
	flushes := in.has("ftz")
	to.flushes, from.flushes = flushes && to.kind == dtype.Float32, flushes && from.kind == dtype.Float32
	to.mode = modes[in.oneOf("rn", "rz", "rm", "rp")]
	to.saturates, to.rectifies = in.has("sat"), in.has("relu")
	whole := wholeModes[in.oneOf("rni", "rzi", "rmi", "rpi")]
	if from.isPair || from.kind.IsInteger() && whole != 0 {
		refuse("", "")
	}
	one := func(i int) *ir.Expr {
		x := from.widened(l.get(in, i, from.storage()))
		switch {
		case to.kind.IsInteger() && from.kind.IsInteger() && to.saturates:
			return clamped(x, to.kind)
		case to.kind.IsInteger() && from.kind.IsInteger():
			return as(to.kind, x)
		case to.kind.IsInteger():
			return l.toInteger(to.kind, x, whole)
		case whole != 0:
			x = l.compute(whole, x)
		}
		return to.finished(to.converted(x))
	}
	if to.isPair {
		l.put(in, joined(one(2), one(1)))
	} else {
		l.put(in, one(1))
	}
}

// toInteger saturates. A NaN gives 0, but the top bit alone if either kind has 64 bits.
func (l *lowerer) toInteger(k dtype.Kind, x *ir.Expr, whole ir.Op) *ir.Expr {
	x = l.Leaf(x)
	rounded := x
	if whole != ir.Trunc && whole != 0 {
		rounded = op(whole, x)
	}
	var site *ir.Site // a cast in the user's code warns of what does not fit
	if l.options.Mode == pointer.Checked && !l.Site.Library {
		site = l.Site
	}
	result := ir.Cast(ir.Convert, site, k, rounded)
	if k.Size() < 8 && x.Kind.Size() < 8 {
		return result
	}
	return op(ir.Select, op(ir.Eq, x, x), result, ir.NewConst(k, 1<<(8*k.Size()-1)))
}

// converted returns a number as a float that [arithmetic.finished] takes.
func (a arithmetic) converted(x *ir.Expr) *ir.Expr {
	digits := 8 * x.Kind.Size()
	if x.Kind.IsFloat() {
		digits = x.Kind.Precision()
	}
	working := dtype.Float32
	if a.kind == dtype.Float64 {
		working = a.kind
	}
	isExact := digits <= working.Precision()
	switch {
	case isExact && a.class() != halves, a.mode == isa.Nearest && (isExact || a.class() != halves):
		return a.toFloat(working, x)
	case digits < 64:
		return a.rounded(a.toFloat(dtype.Float64, x))
	}
	// Each half of the integer is exact as a float64.
	upper := a.toFloat(dtype.Float64, with(ir.Shr, x, 32))
	lower := a.toFloat(dtype.Float64, as(dtype.Uint32, x))
	scale := float(dtype.Float64, 1<<32)
	if a.kind == dtype.Float64 {
		sum := a.callISA("FMA64", upper, scale, lower, a.modeOperand())
		return op(ir.Select, with(ir.Eq, x, 0), float(a.kind, 0), sum) // and not -0
	}
	return a.rounded(a.callISA("OddFMA", upper, scale, lower, constant(dtype.Int32, int(isa.Nearest))))
}
