package ptx

import (
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// eachInteger puts what an operation gives for the integers of two operands.
func (l *lowerer) eachInteger(in *instruction, f format, k dtype.Kind, apply func(a, b *ir.Expr) *ir.Expr) {
	if !f.isPair {
		l.put(in, apply(l.get(in, 1, k), l.get(in, 2, k)))
		return
	}
	a, b := l.get(in, 1, f.storage()), l.get(in, 2, f.storage())
	l.put(in, joined(apply(part(a, 0, f.kind), part(b, 0, f.kind)), apply(part(a, 1, f.kind), part(b, 1, f.kind))))
}

// addIntegers lowers add, sub, addc and subc.
func (l *lowerer) addIntegers(in *instruction) {
	f := in.format(integers | integerPairs)
	sum := ir.Add
	if strings.HasPrefix(in.Opcode, "sub") {
		sum = ir.Sub
	}
	if v := in.operand(1).Variable; l.stacks[v] != nil && in.Opcode == "add" && in.operand(2).Form == syntax.Integer {
		l.put(in, l.stackAddress(l.stacks[v], int(in.operand(2).Bits)))
		return
	}
	saturates := f.kind == dtype.Int32 && in.has("sat")
	l.eachInteger(in, f, f.anySign(), func(a, b *ir.Expr) *ir.Expr {
		if saturates {
			return clamped(op(sum, as(dtype.Int64, a), as(dtype.Int64, b)), dtype.Int32)
		}
		return l.carried(in, sum, a, b)
	})
}

// carried returns a sum or a difference. It takes the carry in, and passes one on, if the instruction says so.
// As on an H100, a difference is a sum with the complement, so its carry means that it did not borrow.
func (l *lowerer) carried(in *instruction, sum ir.Op, a, b *ir.Expr) *ir.Expr {
	takes, passes := strings.HasSuffix(in.Opcode, "c"), in.has("cc")
	if !takes && !passes {
		return op(sum, a, b)
	}
	if l.carry == nil {
		l.carry = ir.NewTemp(dtype.Bool)
	}
	k, carry := dtype.Unsigned(a.Kind.Size()), ir.False
	if sum == ir.Sub {
		b, carry = op(ir.Not, b), ir.True
	}
	if takes {
		carry = l.Let("", l.carry.Read())
	}
	a = l.Let("", as(k, a))
	result := l.Let("", op(ir.Add, op(ir.Add, a, as(k, b)), oneIf(k, carry)))
	if passes {
		l.Set(l.carry, op(ir.OrElse, op(ir.Lt, result, a), op(ir.AndThen, carry, op(ir.Eq, result, a))))
	}
	return result
}

// clamped returns the integer of a kind that is nearest to x.
func clamped(x *ir.Expr, k dtype.Kind) *ir.Expr {
	least, most := k.Range()
	lowest, highest := x.Kind.Range()
	if int64(lowest) < int64(least) {
		x = op(ir.Max, x, ir.NewConst(x.Kind, least))
	}
	if highest > most {
		x = op(ir.Min, x, ir.NewConst(x.Kind, most))
	}
	return as(k, x)
}

// multiplyIntegers lowers mul, mad and madc.
func (l *lowerer) multiplyIntegers(in *instruction) {
	half := in.need("lo", "hi", "wide")
	f := in.format(integers)
	var product *ir.Expr
	switch {
	case half == "lo":
		product = op(ir.Mul, l.get(in, 1, f.anySign()), l.get(in, 2, f.anySign()))
	case f.kind.Size() < 8:
		k := dtype.Signed(2 * f.kind.Size())
		product = op(ir.Mul, as(k, l.get(in, 1, f.kind)), as(k, l.get(in, 2, f.kind)))
		if half == "hi" {
			product = part(product, 1, f.anySign())
		}
	case half == "hi":
		product = highProduct(l.get(in, 1, f.kind), l.get(in, 2, f.kind))
	default:
		refuse("", "")
	}
	l.put(in, l.accumulated(in, product, half == "hi" && f.kind == dtype.Int32))
}

// accumulated adds any third operand to a product.
func (l *lowerer) accumulated(in *instruction, product *ir.Expr, maySaturate bool) *ir.Expr {
	switch {
	case strings.HasPrefix(in.Opcode, "mul"):
		return product
	case maySaturate && in.has("sat"):
		return clamped(op(ir.Add, as(dtype.Int64, product), as(dtype.Int64, l.get(in, 3, dtype.Int32))), dtype.Int32)
	}
	return l.carried(in, ir.Add, product, l.get(in, 3, product.Kind))
}

// highProduct returns the upper half of that of two 64-bit integers.
func highProduct(a, b *ir.Expr) *ir.Expr {
	high := as(dtype.Int64, op(ir.MulHigh, as(dtype.Uint64, a), as(dtype.Uint64, b)))
	if !a.Kind.IsSigned() {
		return high
	}
	// As an unsigned number, a negative one is 2^64 too large.
	high = op(ir.Sub, high, op(ir.And, with(ir.Shr, a, 63), b))
	return op(ir.Sub, high, op(ir.And, with(ir.Shr, b, 63), a))
}

// multiply24 lowers mul24 and mad24.
func (l *lowerer) multiply24(in *instruction) {
	half := in.need("lo", "hi")
	f := in.format(integers32)
	factor := func(i int) *ir.Expr { return with(ir.Shr, with(ir.Shl, l.get(in, i, f.kind), 8), 8) }
	product := op(ir.Mul, as(dtype.Int32, factor(1)), as(dtype.Int32, factor(2)))
	if half == "hi" {
		product = as(dtype.Int32, with(ir.Shr, op(ir.Mul, as(dtype.Int64, factor(1)), as(dtype.Int64, factor(2))), 16))
	}
	l.put(in, l.accumulated(in, product, half == "hi" && f.kind == dtype.Int32))
}

// divideIntegers lowers div and rem. In checked code a divisor of 0 is a fault. Otherwise it gives all ones.
func (l *lowerer) divideIntegers(in *instruction) {
	k := in.format(integers).kind
	division := ir.Div
	if in.Opcode == "rem" {
		division = ir.Rem
	}
	a, b := l.get(in, 1, k), l.get(in, 2, k)
	if l.options.Mode != pointer.Lenient {
		l.put(in, op(division, a, ir.New(ir.CheckDivisor, l.Site, b)))
		return
	}
	divisor := l.Let("", op(ir.Select, with(ir.Eq, b, 0), constant(k, 1), b))
	l.put(in, op(ir.Select, with(ir.Eq, b, 0), constant(k, -1), op(division, a, divisor)))
}

// extremumOfIntegers lowers min and max.
func (l *lowerer) extremumOfIntegers(in *instruction) {
	f := in.format(integers | integerPairs)
	extremum := ir.Min
	if in.Opcode == "max" {
		extremum = ir.Max
	}
	floor := f.kind.IsSigned() && in.has("relu")
	l.eachInteger(in, f, f.kind, func(a, b *ir.Expr) *ir.Expr {
		if floor {
			return with(ir.Max, op(extremum, a, b), 0)
		}
		return op(extremum, a, b)
	})
}

// signOfInteger lowers neg and abs.
func (l *lowerer) signOfInteger(in *instruction) {
	x := l.get(in, 1, in.format(integers).anySign())
	if in.Opcode == "neg" {
		l.put(in, op(ir.Neg, x))
	} else {
		l.put(in, op(ir.Max, x, op(ir.Neg, x)))
	}
}

func distance(a, b *ir.Expr) *ir.Expr { return op(ir.Sub, op(ir.Max, a, b), op(ir.Min, a, b)) }

// sumOfDifferences lowers sad.
func (l *lowerer) sumOfDifferences(in *instruction) {
	k := in.format(integers).kind
	l.put(in, op(ir.Add, l.get(in, 3, k), distance(l.get(in, 1, k), l.get(in, 2, k))))
}

// parts returns the integers of some bytes each that are side by side in a word, as int32s. They have a sign if the word has.
func parts(word *ir.Expr, size int) (list []*ir.Expr) {
	k := dtype.Unsigned(size)
	if word.Kind.IsSigned() {
		k = dtype.Signed(size)
	}
	for i := range 4 / size {
		list = append(list, as(dtype.Int32, part(word, i, k)))
	}
	return list
}

// dotProduct lowers dp4a and dp2a.
func (l *lowerer) dotProduct(in *instruction) {
	a := l.get(in, 1, in.format(integers32).kind)
	b := l.get(in, 2, in.format(integers32).kind)
	first, second := parts(a, 1), parts(b, 1)
	if in.Opcode == "dp2a" {
		first = parts(a, 2)
		if in.need("lo", "hi") == "hi" {
			second = second[2:]
		}
	}
	sum := l.get(in, 3, dtype.Int32)
	for i := range first {
		sum = op(ir.Add, sum, op(ir.Mul, first[i], second[i]))
	}
	l.put(in, sum)
}

// packedOps has the video instructions that work on two or four integers at once. vset takes its comparison from a modifier.
var packedOps = map[string]func(a, b *ir.Expr) *ir.Expr{
	"vadd":     func(a, b *ir.Expr) *ir.Expr { return op(ir.Add, a, b) },
	"vsub":     func(a, b *ir.Expr) *ir.Expr { return op(ir.Sub, a, b) },
	"vmin":     func(a, b *ir.Expr) *ir.Expr { return op(ir.Min, a, b) },
	"vmax":     func(a, b *ir.Expr) *ir.Expr { return op(ir.Max, a, b) },
	"vabsdiff": distance,
	"vavrg":    average,
	"vset":     nil,
}

// average rounds away from zero.
func average(a, b *ir.Expr) *ir.Expr {
	sum := op(ir.Add, a, b)
	return with(ir.Shr, op(ir.Add, sum, oneIf(sum.Kind, with(ir.Ge, sum, 0))), 1)
}

func (l *lowerer) packed(in *instruction) {
	name, count := in.Opcode[:len(in.Opcode)-1], int(in.Opcode[len(in.Opcode)-1]-'0')
	apply, size := packedOps[name], 4/count
	k := dtype.Unsigned(size)
	if apply == nil {
		relation := relations[in.need("eq", "ne", "lt", "le", "gt", "ge")].holds
		apply = func(a, b *ir.Expr) *ir.Expr { return oneIf(dtype.Int32, op(relation, a, b)) }
	} else if in.format(integers32).kind.IsSigned() {
		k = dtype.Signed(size)
	}
	a := parts(l.get(in, 1, in.format(integers32).kind), size)
	b := parts(l.get(in, 2, in.format(integers32).kind), size)
	sum, saturates := l.get(in, 3, dtype.Int32), in.has("sat")
	results := make([]*ir.Expr, count)
	for i := range results {
		x := apply(a[i], b[i])
		if saturates {
			x = as(dtype.Int32, clamped(x, k))
		}
		sum, results[i] = op(ir.Add, sum, x), as(k, x)
	}
	if in.has("add") {
		l.put(in, sum)
	} else {
		l.put(in, joined(results...))
	}
}
