package ir

import "github.com/gridemu/gridemu/internal/dtype"

// Op is how an expression gets its value. The order of the constants means nothing.
type Op uint8

// The operations. Each has an entry in the table below.
const (
	Const  Op = iota // Bits
	Read             // Var, or its element X, which is in range
	Load             // what is at Access
	Size             // the number of elements in memory Bits
	Extern           // what the kernel's routine Bits gives
	// Undefined is 0, which it is an error to use. Name says what had no value at Site.
	Undefined

	// These mean what emu.Item's methods do.
	GlobalID
	LocalID
	GroupID
	GlobalSize
	LocalSize
	NumGroups
	GlobalOffset
	LocalIndex
	SubGroupSize

	// These give X, or fail at Site.
	CheckDivisor // if it is 0
	CheckShift   // if it is negative
	CheckIndex   // unless it is from 0 to below the length
	CheckAligned // unless this offset in a memory is a multiple of the alignment, a constant power of two

	AndThen // evaluates Y only if X holds
	OrElse  // evaluates Y only if X does not hold
	Select  // evaluates all three, and keeps every bit of the one chosen

	// These are for the interpreter alone, in a kernel with a SumPlan. They mean what the methods of reorder.Sums do.
	DeferSum
	DeferProduct
	Settle
	Peek

	Add
	Sub
	Mul
	Div // an integer divisor is not 0
	Rem
	Min // Go's
	Max
	Neg

	Eq
	Ne
	Lt
	Le
	Gt
	Ge

	Convert        // to Kind; a float saturates, and a NaN becomes 0
	ConvertInRange // the same, from a float that is known to be in range
	Bitcast        // between a float and an integer of its size
	Canonical      // a NaN becomes the one NaN
	ToHalf
	FromHalf

	Abs
	Sqrt
	Floor
	Ceil
	Trunc
	Rint
	Flush // a subnormal becomes a zero of its sign
	FMin  // a NaN is dropped
	FMax
	FMA

	And
	Or
	Xor
	Not // of a bool, or of each bit
	Shl // a count past the width shifts all out
	Shr
	MulHigh // the upper half of the product
	LeadingZeros
	OnesCount

	// These are PTX's. Its bfi is a BitSelect by a BitMask, and its lop3 a tree of them.
	BitReverse  // brev
	HighestBit  // bfind: the place of the highest bit that differs from the sign, or all ones
	BitMask     // bmsk: ones from a place, as many of them as fit
	BitSelect   // Y's bits where the mask has ones, and Z's elsewhere
	BitExtract  // bfe: a field, extended by its own sign if the kind is signed
	FunnelLeft  // shf.l: the upper word of high:low, shifted by at most 32
	FunnelRight // shf.r: the lower word
	BytePermute // prmt: each nibble picks a byte of high:low, or with its top bit that byte's sign
	WrapUp      // atom.inc: one more, or 0 from the limit on
	WrapDown    // atom.dec: one less, or the limit from 0 and from above it
	FlushedAdd  // atom.add.f32 on global memory: subnormal operands and sums count as zeros

	numOps
)

// operation is all that is known about an [Op].
type operation struct {
	name     string
	category category
	signature

	// apply defines an arithmetic operation, and passes a check.
	apply  func(values) uint64
	passes func(x, y uint64) bool
	// expand builds it from other operations, given pure operands. No back end need know one that has it.
	expand func(b *Builder, e *Expr) *Expr

	keepsBits  bool   // its result shows which NaN an operand is
	mirror     Op     // of Gt and Ge: the same, with its operands swapped
	varies     bool   // of a query: it differs within a work-group
	seesGroups bool   // it depends on how the launch is cut into work-groups
	beyond     uint64 // it has this value on an axis past the third
}

type category uint8

const (
	special category = iota + 1 // each executor treats it by name
	query
	check
	logical
	arithmetic // a function of its operands' values
	comparison // and one that gives a bool
)

// operations is filled in at start-up, since the expansions in it use it.
var operations [numOps]operation

func init() {
	operations = [numOps]operation{
		Const:  {name: "const", category: special},
		Read:   {name: "read", category: special},
		Load:   {name: "load", category: special},
		Size:   {name: "size", category: special, signature: nullary},
		Extern: {name: "extern", category: special},

		Undefined: {name: "undefined", category: special, expand: expandUndefined},

		GlobalID:     {name: "global_id", category: query, signature: onAxis, varies: true},
		LocalID:      {name: "local_id", category: query, signature: onAxis, varies: true, seesGroups: true},
		GroupID:      {name: "group_id", category: query, signature: onAxis, seesGroups: true},
		GlobalSize:   {name: "global_size", category: query, signature: onAxis, beyond: 1},
		LocalSize:    {name: "local_size", category: query, signature: onAxis, beyond: 1, seesGroups: true},
		NumGroups:    {name: "num_groups", category: query, signature: onAxis, beyond: 1, seesGroups: true},
		GlobalOffset: {name: "global_offset", category: query, signature: onAxis},
		LocalIndex:   {name: "local_index", category: query, signature: nullary, varies: true, seesGroups: true},
		SubGroupSize: {name: "sub_group_size", category: query, signature: nullary, seesGroups: true},

		CheckDivisor: {name: "check_divisor", category: check, signature: of(integers, "divisor"), passes: isDivisor},
		CheckShift:   {name: "check_shift", category: check, signature: of(integers, "count"), passes: isCount},
		CheckIndex:   {name: "check_index", category: check, signature: of(only(dtype.Int64), "index", "length"), passes: isIndex},
		CheckAligned: {name: "check_aligned", category: check, signature: of(only(dtype.Int64), "offset", "alignment", "memory"), passes: isAligned},

		AndThen: {name: "&&", category: logical, signature: of(bools, "x", "y")},
		OrElse:  {name: "||", category: logical, signature: of(bools, "x", "y")},
		Select:  {name: "select", category: arithmetic, signature: choice, apply: values.choose, expand: expandSelect, keepsBits: true},

		DeferSum:     {name: "defer_sum", category: special, signature: of(floats, "x", "y")},
		DeferProduct: {name: "defer_product", category: special, signature: of(floats, "x", "y")},
		Settle:       {name: "settle", category: special, signature: of(floats, "sum")},
		Peek:         {name: "peek", category: special, signature: of(floats, "sum")},

		Add: {name: "+", category: arithmetic, signature: of(numbers, "x", "y"), apply: values.add},
		Sub: {name: "-", category: arithmetic, signature: of(numbers, "x", "y"), apply: values.subtract},
		Mul: {name: "*", category: arithmetic, signature: of(numbers, "x", "y"), apply: values.multiply},
		Div: {name: "/", category: arithmetic, signature: of(numbers, "dividend", "divisor"), apply: values.divide},
		Rem: {name: "%", category: arithmetic, signature: of(integers, "dividend", "divisor"), apply: values.remainder},
		Min: {name: "min", category: arithmetic, signature: of(numbers, "x", "y"), apply: values.min},
		Max: {name: "max", category: arithmetic, signature: of(numbers, "x", "y"), apply: values.max},
		Neg: {name: "neg", category: arithmetic, signature: of(numbers, "x"), apply: values.negate},

		Eq: {name: "==", category: comparison, signature: relating(scalars), apply: holdsIf(equal)},
		Ne: {name: "!=", category: comparison, signature: relating(scalars), apply: holdsIf(less | greater | unordered)},
		Lt: {name: "<", category: comparison, signature: relating(numbers), apply: holdsIf(less)},
		Le: {name: "<=", category: comparison, signature: relating(numbers), apply: holdsIf(less | equal)},
		Gt: {name: ">", category: comparison, signature: relating(numbers), apply: holdsIf(greater), mirror: Lt},
		Ge: {name: ">=", category: comparison, signature: relating(numbers), apply: holdsIf(greater | equal), mirror: Le},

		Convert:        {name: "convert", category: arithmetic, signature: casting(numbers, numbers), apply: values.convert},
		ConvertInRange: {name: "convert_in_range", category: arithmetic, signature: casting(floats, only(dtype.Int32)), apply: values.convert, expand: expandConvert},
		Bitcast:        {name: "bitcast", category: arithmetic, signature: casting(numbers, numbers), apply: values.same, keepsBits: true},
		Canonical:      {name: "canonical", category: arithmetic, signature: of(floats, "x"), apply: values.canonical},
		ToHalf:         {name: "to_half", category: arithmetic, signature: of(only(dtype.Float32), "x").giving(dtype.Uint16), apply: values.toHalf},
		FromHalf:       {name: "from_half", category: arithmetic, signature: of(only(dtype.Uint16), "bits").giving(dtype.Float32), apply: values.fromHalf},

		Abs:   {name: "abs", category: arithmetic, signature: of(floats, "x"), apply: values.abs},
		Sqrt:  {name: "sqrt", category: arithmetic, signature: of(floats, "x"), apply: values.sqrt},
		Floor: {name: "floor", category: arithmetic, signature: of(floats, "x"), apply: values.floor},
		Ceil:  {name: "ceil", category: arithmetic, signature: of(floats, "x"), apply: values.ceil},
		Trunc: {name: "trunc", category: arithmetic, signature: of(floats, "x"), apply: values.trunc},
		Rint:  {name: "rint", category: arithmetic, signature: of(floats, "x"), apply: values.rint},
		Flush: {name: "flush", category: arithmetic, signature: of(only(dtype.Float32), "x"), apply: values.flush, expand: expandFlush},
		FMin:  {name: "fmin", category: arithmetic, signature: of(floats, "x", "y"), apply: values.fmin},
		FMax:  {name: "fmax", category: arithmetic, signature: of(floats, "x", "y"), apply: values.fmax},
		FMA:   {name: "fma", category: arithmetic, signature: of(floats, "x", "y", "addend"), apply: values.fma},

		And:          {name: "&", category: arithmetic, signature: of(integers, "x", "y"), apply: values.and},
		Or:           {name: "|", category: arithmetic, signature: of(integers, "x", "y"), apply: values.or},
		Xor:          {name: "^", category: arithmetic, signature: of(integers, "x", "y"), apply: values.xor},
		Not:          {name: "not", category: arithmetic, signature: of(bools|integers, "x"), apply: values.not},
		Shl:          {name: "<<", category: arithmetic, signature: of(integers, "x").and(dtype.Uint64, "count"), apply: values.shiftLeft},
		Shr:          {name: ">>", category: arithmetic, signature: of(integers, "x").and(dtype.Uint64, "count"), apply: values.shiftRight},
		MulHigh:      {name: "mul_high", category: arithmetic, signature: of(only(dtype.Uint64), "x", "y"), apply: values.mulHigh},
		LeadingZeros: {name: "leading_zeros", category: arithmetic, signature: of(only(dtype.Uint64), "x"), apply: values.leadingZeros},
		OnesCount:    {name: "ones_count", category: arithmetic, signature: of(only(dtype.Uint64), "x"), apply: values.onesCount},

		BitReverse:  {name: "bit_reverse", category: arithmetic, signature: of(words, "x"), apply: values.bitReverse, expand: expandBitReverse},
		HighestBit:  {name: "highest_bit", category: arithmetic, signature: of(words, "x").giving(dtype.Uint32), apply: values.highestBit, expand: expandHighestBit},
		BitMask:     {name: "bit_mask", category: arithmetic, signature: of(unsignedWords, "place", "length"), apply: values.bitMask, expand: expandBitMask},
		BitSelect:   {name: "bit_select", category: arithmetic, signature: of(integers, "mask", "ones", "zeros"), apply: values.bitSelect, expand: expandBitSelect},
		BitExtract:  {name: "bit_extract", category: arithmetic, signature: of(words, "x").and(dtype.Uint8, "place", "length"), apply: values.bitExtract, expand: expandBitExtract},
		FunnelLeft:  {name: "funnel_left", category: arithmetic, signature: of(only(dtype.Uint32), "low", "high", "count"), apply: values.funnelLeft, expand: expandFunnel},
		FunnelRight: {name: "funnel_right", category: arithmetic, signature: of(only(dtype.Uint32), "low", "high", "count"), apply: values.funnelRight, expand: expandFunnel},
		BytePermute: {name: "byte_permute", category: arithmetic, signature: of(only(dtype.Uint32), "low", "high", "selector"), apply: values.bytePermute, expand: expandBytePermute},
		WrapUp:      {name: "wrap_up", category: arithmetic, signature: of(only(dtype.Uint32), "x", "limit"), apply: values.wrapUp, expand: expandWrapUp},
		WrapDown:    {name: "wrap_down", category: arithmetic, signature: of(only(dtype.Uint32), "x", "limit"), apply: values.wrapDown, expand: expandWrapDown},
		FlushedAdd:  {name: "flushed_add", category: arithmetic, signature: of(only(dtype.Float32), "x", "y"), apply: values.flushedAdd, expand: expandFlushedAdd},
	}
}

// Ops returns every operation.
func Ops() []Op { return below(numOps) }

func (op Op) String() string { return operations[op].name }

// IsQuery reports whether op gives an id or a size of the launch.
func (op Op) IsQuery() bool { return operations[op].category == query }

// IsItemID reports whether op is a query that differs within a work-group.
func (op Op) IsItemID() bool { return operations[op].varies }

// Beyond returns the value of a query on an axis past the third.
func (op Op) Beyond() int { return int(operations[op].beyond) }

// IsCheck reports whether op gives its first operand, or fails.
func (op Op) IsCheck() bool { return operations[op].category == check }

// Passes reports whether the operands of a check are as it wants them.
func (op Op) Passes(x, y uint64) bool { return operations[op].passes(x, y) }

// IsLogical reports whether op evaluates its second operand only if the first leaves the result open.
func (op Op) IsLogical() bool { return operations[op].category == logical }

// IsComparison reports whether op compares two scalars.
func (op Op) IsComparison() bool { return operations[op].category == comparison }

// Ascending returns a comparison as one of Eq, Ne, Lt and Le, and whether its operands must then be swapped.
func (op Op) Ascending() (_ Op, swapped bool) {
	if mirror := operations[op].mirror; mirror != Const {
		return mirror, true
	}
	return op, false
}

// IsArithmetic reports whether op is a function of its operands' values, which [Expr.Apply] defines.
func (op Op) IsArithmetic() bool { return operations[op].category == arithmetic || op.IsComparison() }

// Computes reports whether op is arithmetic that gives the same result for every NaN among its operands.
func (op Op) Computes() bool { return op.IsArithmetic() && !operations[op].keepsBits }

// IsComposite reports whether [Expr.Expand] builds op from others.
func (op Op) IsComposite() bool { return operations[op].expand != nil }

// Expand returns the value of a composite operation, whose operands are pure, by way of simpler ones.
func (e *Expr) Expand(b *Builder) *Expr { return operations[e.Op].expand(b, e) }

// Apply returns the result of an arithmetic operation, given its operands' values. This defines it for every executor.
func (e *Expr) Apply(x, y, z uint64) uint64 {
	return e.Kind.Wrap(operations[e.Op].apply(values{kinds{e.OperandKind(), e.Kind}, x, y, z}))
}

// Apply is [Expr.Apply] for an operation whose result is of kind k, as its operands are.
func (op Op) Apply(k dtype.Kind, x, y uint64) uint64 {
	return k.Wrap(operations[op].apply(values{kinds{k, k}, x, y, 0}))
}
