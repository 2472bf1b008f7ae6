package interp

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// value returns a register that holds e, and must not be written.
func (c *compiler) value(e *ir.Expr) reg {
	switch {
	case e.Op == ir.Const:
		return c.number(e.Bits)
	case e.IsScalarRead():
		return c.variable(e.Var)
	case e.Op == ir.Read && e.X.Op == ir.Const && e.Var.Storage == ir.Private:
		return c.variable(e.Var) + reg(e.X.Bits*regSize)
	case e.Op == ir.Convert && (keepsBits(e.X.Kind, e.Kind) || isLocalQuery(e.X) && e.Kind.IsInteger() && e.Kind.Size() == 4):
		return c.value(e.X)
	case e.Op == ir.CheckAligned:
		return c.checkAligned(e)
	case e.Op.IsCheck():
		in := instr{op: opCheck, a: c.value(e.X)}
		if e.Op == ir.CheckIndex {
			in.op, in.b = opCheckIndex, c.value(e.Y)
		}
		c.emitFor(e, in)
		return in.a
	}
	d := c.temp()
	c.compute(d, e)
	return d
}

func (c *compiler) valueOrZero(e *ir.Expr) reg {
	if e == nil {
		return c.number(0)
	}
	return c.value(e)
}

// isLocalQuery reports whether e is within the size of a work-group.
func isLocalQuery(e *ir.Expr) bool {
	return e.Op == ir.LocalID || e.Op == ir.LocalSize || e.Op == ir.LocalIndex
}

// keepsBits reports whether a register is the same after a conversion.
func keepsBits(from, to dtype.Kind) bool {
	return from.IsInteger() && to.IsInteger() && (to.Size() == 8 || to.Size() > from.Size() && (to.IsSigned() || !from.IsSigned()))
}

// into puts e in d, which is written only after all else is read.
func (c *compiler) into(d reg, e *ir.Expr) {
	start := len(c.code)
	if e.Op != ir.Const && !e.Op.IsCheck() && !e.IsScalarRead() {
		c.compute(d, e)
	}
	if len(c.code) == start {
		c.move(e.Kind, d, c.value(e))
	}
}

func (c *compiler) move(k dtype.Kind, d, a reg) {
	if k == dtype.Float32 {
		c.emit(instr{op: opMoveF32, d: d, a: a})
	} else {
		c.emit(instr{op: opMove, d: d, a: a})
	}
}

func (c *compiler) emitFor(e *ir.Expr, in instr) {
	n := c.emit(in)
	if n.expr = e; e.Site != nil {
		n.site = e.Site
	}
}

// compute emits the instructions for e, unless it is already in a register.
func (c *compiler) compute(d reg, e *ir.Expr) {
	defer func(inUse int) { c.inUse = inUse }(c.inUse)
	switch op := e.Op; {
	case op == ir.Read && e.Var.Storage != ir.Private:
		c.emit(instr{op: opTable, d: d, a: c.value(e.X), b: c.variable(e.Var)})
	case op == ir.Read && e.X.Op != ir.Const:
		c.emit(instr{op: opGet, d: d, a: c.value(e.X), b: c.variable(e.Var)})
	case op == ir.Read:
	case op == ir.Load:
		c.load(d, e.Access)
	case op == ir.Size:
		c.emit(instr{op: opSize, d: d, m: c.number(e.Bits)})
	case op == ir.Undefined:
		c.emit(instr{op: opUndefined, d: d})
	case op.IsQuery():
		c.query(d, e)
	case op == ir.Extern:
		c.operation(opExtern, d, e, e.X, e.Y, e.Z)
		c.code[len(c.code)-1].m = reg(e.Bits)
	case op == ir.DeferSum || op == ir.DeferProduct || op == ir.Settle || op == ir.Peek:
		c.operation(opSums, d, e, e.X, e.Y, e.Z)
	case op == ir.Flush:
		c.operation(opFlushF32, d, e, e.X, e.Y, e.Z)
	case op.IsLogical() || op.IsComparison() && e.X.Kind.IsInteger():
		var no, end label
		c.branch(e, false, &no)
		c.move(e.Kind, d, c.number(1))
		c.jump(instr{op: opJump}, &end)
		c.bind(&no)
		c.move(e.Kind, d, c.number(0))
		c.bind(&end)
	case e.Kind.IsFloat() || e.X.Kind.IsFloat():
		c.float(d, e)
	default:
		c.integer(d, e)
	}
}

// workerField returns where a worker has the answer to a query.
func workerField(op ir.Op) uintptr {
	var w sched.Worker
	switch op {
	case ir.GroupID:
		return unsafe.Offsetof(w.GroupID)
	case ir.GlobalSize:
		return unsafe.Offsetof(w.GlobalSize)
	case ir.LocalSize:
		return unsafe.Offsetof(w.LocalSize)
	case ir.NumGroups:
		return unsafe.Offsetof(w.NumGroups)
	case ir.GlobalOffset:
		return unsafe.Offsetof(w.Offset)
	case ir.SubGroupSize:
		return unsafe.Offsetof(w.Width)
	default:
		panic(ir.Unhandled(op))
	}
}

func (c *compiler) query(d reg, e *ir.Expr) {
	if e.X != nil && e.X.Op != ir.Const {
		c.apply(d, e)
		return
	}
	var axis uintptr
	if e.X != nil {
		axis = uintptr(min(e.X.Bits, 3))
	}
	switch offset := axis * unsafe.Sizeof(0); e.Op {
	case ir.GlobalID:
		c.emit(instr{op: opGlobalID, d: d, a: reg(axis)})
	case ir.LocalID:
		c.emit(instr{op: opItem, d: d, a: reg(unsafe.Offsetof(sched.Item{}.Local) + offset)})
	case ir.LocalIndex:
		c.emit(instr{op: opItem, d: d, a: reg(unsafe.Offsetof(sched.Item{}.Index))})
	default:
		c.emit(instr{op: opWorker, d: d, a: reg(workerField(e.Op) + offset)})
	}
}

// operation emits an instruction for e. Operands that are nil are left out.
func (c *compiler) operation(op opcode, d reg, e *ir.Expr, operands ...*ir.Expr) {
	var regs [3]reg
	for i, operand := range operands {
		if operand != nil {
			regs[i] = c.value(operand)
		}
	}
	c.emitFor(e, instr{op: op, d: d, a: regs[0], b: regs[1], c: regs[2]})
}

func (c *compiler) apply(d reg, e *ir.Expr) { c.operation(opApply, d, e, e.X, e.Y, e.Z) }

// asMulAdd returns the operands of e as a*b + c, or nil. They keep their order if that matters.
func asMulAdd(e *ir.Expr) (operands []*ir.Expr, addendFirst bool) {
	switch {
	case e.Op != ir.Add:
	case e.X.Op == ir.Mul:
		return []*ir.Expr{e.X.X, e.X.Y, e.Y}, false
	case e.Y.Op == ir.Mul:
		return []*ir.Expr{e.Y.X, e.Y.Y, e.X}, true
	}
	return nil, false
}

// mulAdd returns an instruction with the operands of e as a*b + c, if it is of that form.
func (c *compiler) mulAdd(e *ir.Expr) (in instr, ok bool) {
	switch x, addendFirst := asMulAdd(e); {
	case x == nil:
		return in, false
	case addendFirst:
		return instr{c: c.value(x[2]), a: c.value(x[0]), b: c.value(x[1])}, true
	default:
		return instr{a: c.value(x[0]), b: c.value(x[1]), c: c.value(x[2])}, true
	}
}

type signature struct {
	op ir.Op
	dtype.Kind
}

// exact are the instructions that need nothing after them. Int64 and Uint64 stand for narrower kinds too.
var exact = map[signature]opcode{
	{ir.Add, dtype.Int32}: opAddI32, {ir.Sub, dtype.Int32}: opSubI32, {ir.Mul, dtype.Int32}: opMulI32,
	{ir.Add, dtype.Uint32}: opAddU32, {ir.Sub, dtype.Uint32}: opSubU32, {ir.Mul, dtype.Uint32}: opMulU32,
	{ir.And, dtype.Int64}: opAnd, {ir.Or, dtype.Int64}: opOr, {ir.Xor, dtype.Int64}: opXor,
	{ir.And, dtype.Uint64}: opAnd, {ir.Or, dtype.Uint64}: opOr, {ir.Xor, dtype.Uint64}: opXor,
	{ir.Shr, dtype.Int64}: opShr, {ir.Rem, dtype.Int64}: opRem, {ir.Min, dtype.Int64}: opMin, {ir.Max, dtype.Int64}: opMax,
	{ir.Shr, dtype.Uint64}: opShrU, {ir.Rem, dtype.Uint64}: opRemU, {ir.Div, dtype.Uint64}: opDivU,

	{ir.Add, dtype.Float32}: opAddF32, {ir.Sub, dtype.Float32}: opSubF32, {ir.Mul, dtype.Float32}: opMulF32, {ir.Div, dtype.Float32}: opDivF32,
	{ir.Add, dtype.Float64}: opAddF64, {ir.Sub, dtype.Float64}: opSubF64, {ir.Mul, dtype.Float64}: opMulF64, {ir.Div, dtype.Float64}: opDivF64,
	{ir.FMin, dtype.Float32}: opFMinF32, {ir.FMax, dtype.Float32}: opFMaxF32,
	{ir.FMA, dtype.Float32}: opFMAF32, {ir.Sqrt, dtype.Float32}: opSqrtF32,
	{ir.Bitcast, dtype.Float32}: opMoveF32, {ir.Bitcast, dtype.Float64}: opMove,
	{ir.Canonical, dtype.Float32}: opCanonicalF32, {ir.Canonical, dtype.Float64}: opCanonicalF64,
	{ir.ToHalf, dtype.Float32}: opToHalf, {ir.FromHalf, dtype.Uint16}: opFromHalf,
}

// wide are the instructions whose result must be cut to its kind.
var wide = map[ir.Op]opcode{ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opMul, ir.Shl: opShl, ir.Div: opDiv}

func (c *compiler) integer(d reg, e *ir.Expr) {
	k, x := e.Kind, e.X
	if k.Size() == 8 {
		if in, ok := c.mulAdd(e); ok {
			in.op, in.d = opMulAdd, d
			c.emit(in)
			return
		}
	}
	widest := dtype.Uint64
	if k.IsSigned() {
		widest = dtype.Int64
	}
	op, isExact := exact[signature{e.Op, k}]
	if !isExact {
		op, isExact = exact[signature{e.Op, widest}]
	}
	y := cmp.Or(e.Y, x)
	byPowerOfTwo := y.Op == ir.Const && int64(y.Bits) > 0 && y.Bits&(y.Bits-1) == 0
	switch shift := uint64(bits.TrailingZeros64(y.Bits)); {
	case e.Op == ir.Div && byPowerOfTwo && k.IsSigned():
		c.emit(instr{op: opDivPow2, d: d, a: c.value(x), b: reg(shift), c: c.number(y.Bits - 1)})
	case e.Op == ir.Div && byPowerOfTwo:
		c.emit(instr{op: opShrU, d: d, a: c.value(x), b: c.number(shift)})
	case e.Op == ir.Rem && byPowerOfTwo && !k.IsSigned():
		c.emit(instr{op: opAnd, d: d, a: c.value(x), b: c.number(y.Bits - 1)})
	case isExact:
		c.operation(op, d, e, e.X, e.Y, e.Z)
	case e.Op == ir.Convert && !keepsBits(x.Kind, k):
		c.cut(k, d, c.value(x))
	case e.Op == ir.Convert:
		c.into(d, x)
	case e.Op == ir.Not && k == dtype.Bool:
		c.operation(opXor, d, e, x, ir.True)
	case e.Op == ir.Not:
		c.operation(opXor, d, e, x, ir.NewConst(k, math.MaxUint64))
	case e.Op == ir.Neg:
		c.integer(d, &ir.Expr{Op: ir.Sub, Kind: k, X: ir.NewConst(k, 0), Y: x})
	case wide[e.Op] != 0:
		if c.operation(wide[e.Op], d, e, e.X, e.Y, e.Z); k.Size() < 8 {
			c.cut(k, d, d)
		}
	default:
		c.apply(d, e)
	}
}

// cut makes d the low bits of a, as an integer of kind k.
func (c *compiler) cut(k dtype.Kind, d, a reg) {
	if k.IsSigned() {
		c.emit(instr{op: opExtend, d: d, a: a, b: reg(64 - 8*k.Size())})
	} else {
		c.emit(instr{op: opAnd, d: d, a: a, b: c.number(k.Wrap(math.MaxUint64))})
	}
}

func (c *compiler) float(d reg, e *ir.Expr) {
	to, x := e.Kind, e.X
	if to == dtype.Float32 {
		if in, ok := c.mulAdd(e); ok {
			in.op, in.d = opMulAddF32, d
			c.emit(in)
			return
		}
	}
	op, isExact := exact[signature{e.Op, x.Kind}]
	switch fromInt := e.Op == ir.Convert && x.Kind.IsInteger() && x.Kind != dtype.Uint64; {
	case e.Op == ir.Bitcast && to == dtype.Int32:
		c.cut(to, d, c.value(x))
	case isExact:
		c.operation(op, d, e, e.X, e.Y, e.Z)
	case e.Op == ir.Bitcast && to.IsFloat():
		c.into(d, x)
	case e.Op == ir.Neg:
		c.operation(forFloat(to, opMulF32, opMulF64), d, e, x, ir.NewConst(to, to.Round(-1)))
	case fromInt:
		c.operation(forFloat(to, opIntToF32, opIntToF64), d, e, x)
	case e.Op == ir.Convert && x.Kind.IsFloat() && to.IsFloat():
		c.operation(forFloat(to, opF64ToF32, opF32ToF64), d, e, x)
	case e.Op == ir.Convert && x.Kind == dtype.Float32:
		least, most := to.Range()
		bound := func(f float64) *ir.Expr { return ir.NewConst(x.Kind, x.Kind.Round(f)) }
		c.operation(opF32ToInt, d, e, x, bound(to.Float(least)-1), bound(min(to.Float(most), 1<<62)))
	default:
		c.apply(d, e)
	}
}

// branch jumps to l if e is want.
func (c *compiler) branch(e *ir.Expr, want bool, l *label) {
	defer func(inUse int) { c.inUse = inUse }(c.inUse)
	switch op := e.Op; {
	case op == ir.Const:
		if e.Is(1) == want {
			c.jump(instr{op: opJump}, l)
		}
	case op == ir.Not:
		c.branch(e.X, !want, l)
	case op == ir.OrElse && want || op == ir.AndThen && !want:
		c.branch(e.X, want, l)
		c.branch(e.Y, want, l)
	case op.IsLogical():
		var skip label
		c.branch(e.X, !want, &skip)
		c.branch(e.Y, want, l)
		c.bind(&skip)
	case op.IsComparison() && (!e.X.Kind.IsFloat() || e.X.Kind == dtype.Float32 && op != ir.Eq && op != ir.Ne):
		c.jump(comparison(op, e.X.Kind, want, c.value(e.X), c.value(e.Y)), l)
	default:
		c.jump(comparison(ir.Ne, dtype.Bool, want, c.value(e), c.number(0)), l)
	}
}

func forFloat(k dtype.Kind, single, double opcode) opcode {
	if k == dtype.Float32 {
		return single
	}
	return double
}

// jumps has, for each ascending comparison, the instructions that jump if it holds.
var jumps = map[ir.Op]struct {
	signed, unsigned, float, notFloat opcode
	opposite                          ir.Op // of integers, with the operands swapped
}{
	ir.Eq: {signed: opIfEq, unsigned: opIfEq, opposite: ir.Ne},
	ir.Ne: {signed: opIfNe, unsigned: opIfNe, opposite: ir.Eq},
	ir.Lt: {opIfLt, opIfLtU, opIfLtF32, opIfNotLtF32, ir.Le},
	ir.Le: {opIfLe, opIfLeU, opIfLeF32, opIfNotLeF32, ir.Lt},
}

// comparison returns the instruction that jumps if a comparison of two registers is as wanted.
func comparison(op ir.Op, k dtype.Kind, want bool, a, b reg) instr {
	op, swapped := op.Ascending()
	if swapped {
		a, b = b, a
	}
	switch choices := jumps[op]; {
	case k == dtype.Float32 && want:
		return instr{op: choices.float, a: a, b: b}
	case k == dtype.Float32:
		return instr{op: choices.notFloat, a: a, b: b}
	case !want:
		return comparison(choices.opposite, k, true, b, a)
	case k.IsSigned():
		return instr{op: choices.signed, a: a, b: b}
	default:
		return instr{op: choices.unsigned, a: a, b: b}
	}
}
