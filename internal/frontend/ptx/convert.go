package ptx

import (
	"math"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/isa"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/ir"
)

// wholeModes has the roundings to a whole number.
var wholeModes = map[string]ir.Op{"rni": ir.Rint, "rzi": ir.Trunc, "rmi": ir.Floor, "rpi": ir.Ceil}

// bytePairs has the pairs of 8-bit floats, with the bits of a fraction.
var bytePairs = map[string]int{"e4m3x2": 3, "e5m2x2": 2}

func isBytePair(name string) bool { return bytePairs[name] != 0 }

// convert lowers cvt.
func (l *lowerer) convert(in *instruction) {
	switch i := slices.IndexFunc(in.Modifiers, isBytePair); {
	case in.has("tf32"):
		l.convertToTF32(in)
	case i < 0:
		l.convertNumber(in)
	case i == len(in.Modifiers)-1:
		l.convertFromBytes(in)
	default:
		l.convertToBytes(in)
	}
}

func (l *lowerer) convertToTF32(in *instruction) {
	a := arithmetic{lowerer: l, format: in.format(singles)}
	if in.has("rna") {
		saturates := ir.False
		if in.has("satfinite") {
			saturates = ir.True
		}
		l.put(in, l.callISA("ToTF32Away", l.get(in, 1, dtype.Uint32), saturates))
		return
	}
	a.mode, a.rectifies = modes[in.need("rn", "rz")], in.has("relu")
	l.put(in, l.callISA("ToTF32", a.finished(l.get(in, 1, a.kind)), a.modeOperand()))
}

func (l *lowerer) convertFromBytes(in *instruction) {
	in.need("rn")
	to := arithmetic{lowerer: l, format: formats[in.need("f16x2")], rectifies: in.has("relu")}
	fraction, pair := constant(dtype.Int32, bytePairs[in.take(isBytePair)]), l.get(in, 1, dtype.Uint16)
	one := func(i int) *ir.Expr {
		return to.finished(l.callISA("FromFloat8", part(pair, i, dtype.Uint8), fraction))
	}
	l.put(in, joined(one(0), one(1)))
}

func (l *lowerer) convertToBytes(in *instruction) {
	in.need("rn")
	in.need("satfinite")
	from := arithmetic{lowerer: l, format: formats[in.need("f32", "f16x2")]}
	to := arithmetic{lowerer: l, format: formats["f32"], rectifies: in.has("relu")}
	fraction := constant(dtype.Int32, bytePairs[in.take(isBytePair)])
	one := func(x *ir.Expr) *ir.Expr { return l.callISA("ToFloat8", to.finished(x), fraction) }
	if from.isPair {
		x := from.operands(in, 1)
		l.put(in, joined(one(x[0][0]), one(x[1][0])))
	} else {
		l.put(in, joined(one(l.get(in, 2, from.kind)), one(l.get(in, 1, from.kind))))
	}
}

// convertNumber lowers a cvt between formats that have arithmetic.
func (l *lowerer) convertNumber(in *instruction) {
	to := arithmetic{lowerer: l, format: in.format(numbers)}
	from := arithmetic{lowerer: l, format: in.format(numbers)}
	flushes := in.has("ftz")
	to.flushes, from.flushes = flushes && to.kind == dtype.Float32, flushes && from.kind == dtype.Float32
	from.flushes = from.flushes && to.kind != dtype.Half // ptxas drops it
	to.mode = modes[in.oneOf("rn", "rz", "rm", "rp")]
	to.saturates, to.rectifies = in.has("sat"), in.has("relu")
	whole := wholeModes[in.oneOf("rni", "rzi", "rmi", "rpi")]
	staysFinite := to.class() == halves && from.class() == singles && in.has("satfinite")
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
		case staysFinite:
			largest := to.kind.Float(to.kind.Round(math.Inf(1)) - 1)
			x = l.compute(ir.Min, l.compute(ir.Max, x, float(x.Kind, -largest)), float(x.Kind, largest))
		}
		if from.kind == dtype.Float64 && to.kind != from.kind && !to.saturates {
			x = l.Leaf(x)
			return op(ir.Select, op(ir.Eq, x, x), to.finished(to.converted(x)), narrowedNaN(x, to.kind))
		}
		return to.finished(to.converted(x))
	}
	if to.isPair {
		l.put(in, joined(one(2), one(1)))
	} else {
		l.put(in, one(1))
	}
}

// narrowedNaN returns a float64 NaN in a narrower format. It is quiet, and keeps its sign and the top of its payload.
func narrowedNaN(x *ir.Expr, k dtype.Kind) *ir.Expr {
	bits, width, fraction := as(dtype.Uint64, x), 8*k.Size(), k.Precision()-1
	sign := with(ir.Shl, with(ir.Shr, bits, 63), width-1)
	payload := with(ir.And, with(ir.Shr, bits, 52-fraction), 1<<fraction-1)
	quiet := int(k.Round(math.Inf(1))) | 1<<(fraction-1)
	return as(k.Storage(), with(ir.Or, op(ir.Or, sign, payload), quiet))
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
	case a.flushes && x.Kind == dtype.Float64:
		return a.rounded(x)
	case isExact && a.class() != halves, a.mode == isa.Nearest && (isExact || a.class() != halves):
		return a.toFloat(working, x)
	case digits < 64:
		return a.rounded(a.double(x))
	}
	// Each half of the integer is exact as a float64.
	upper := a.double(with(ir.Shr, x, 32))
	lower := a.double(as(dtype.Uint32, x))
	scale := float(dtype.Float64, 1<<32)
	if a.kind == dtype.Float64 {
		sum := a.callISA("FMA64", upper, scale, lower, a.modeOperand())
		return op(ir.Select, with(ir.Eq, x, 0), float(a.kind, 0), sum) // and not -0
	}
	return a.rounded(a.callISA("OddFMA", upper, scale, lower, constant(dtype.Int32, int(isa.Nearest))))
}
