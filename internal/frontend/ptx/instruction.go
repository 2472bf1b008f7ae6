package ptx

import (
	"slices"
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// opcodes has the lowering of each instruction. It is filled in at start-up, since calls use it.
var opcodes map[string]func(*lowerer, *instruction)

func init() {
	opcodes = map[string]func(*lowerer, *instruction){
		"add": either((*lowerer).addIntegers, (*lowerer).addFloats),
		"sub": either((*lowerer).addIntegers, (*lowerer).addFloats),
		"mul": either((*lowerer).multiplyIntegers, (*lowerer).multiplyFloats),
		"mad": either((*lowerer).multiplyIntegers, (*lowerer).fma),
		"div": either((*lowerer).divideIntegers, (*lowerer).divideFloats),
		"min": either((*lowerer).extremumOfIntegers, (*lowerer).extremumOfFloats),
		"max": either((*lowerer).extremumOfIntegers, (*lowerer).extremumOfFloats),
		"abs": either((*lowerer).signOfInteger, (*lowerer).signOfFloat),
		"neg": either((*lowerer).signOfInteger, (*lowerer).signOfFloat),

		"addc":  (*lowerer).addIntegers,
		"subc":  (*lowerer).addIntegers,
		"madc":  (*lowerer).multiplyIntegers,
		"mul24": (*lowerer).multiply24,
		"mad24": (*lowerer).multiply24,
		"rem":   (*lowerer).divideIntegers,
		"sad":   (*lowerer).sumOfDifferences,
		"dp4a":  (*lowerer).dotProduct,
		"dp2a":  (*lowerer).dotProduct,

		"and":   (*lowerer).logic,
		"or":    (*lowerer).logic,
		"xor":   (*lowerer).logic,
		"not":   (*lowerer).not,
		"cnot":  (*lowerer).not,
		"lop3":  (*lowerer).lookUpLogic,
		"shl":   (*lowerer).shift,
		"shr":   (*lowerer).shift,
		"shf":   (*lowerer).funnelShift,
		"popc":  (*lowerer).countBits,
		"clz":   (*lowerer).countBits,
		"brev":  (*lowerer).reverseBits,
		"bfind": (*lowerer).findBit,
		"fns":   (*lowerer).findNthBit,
		"bfe":   (*lowerer).extractBits,
		"bfi":   (*lowerer).insertBits,
		"bmsk":  (*lowerer).bitMask,
		"szext": (*lowerer).extendBits,
		"prmt":  (*lowerer).permuteBytes,

		"fma":      (*lowerer).fma,
		"rcp":      (*lowerer).divideFloats,
		"sqrt":     (*lowerer).squareRoot,
		"rsqrt":    (*lowerer).approximate,
		"ex2":      (*lowerer).approximate,
		"lg2":      (*lowerer).approximate,
		"sin":      (*lowerer).approximate,
		"cos":      (*lowerer).approximate,
		"tanh":     (*lowerer).approximate,
		"copysign": (*lowerer).copySign,

		"setp":  (*lowerer).setPredicate,
		"set":   (*lowerer).setNumber,
		"testp": (*lowerer).testClass,
		"selp":  (*lowerer).choose,
		"slct":  (*lowerer).chooseBySign,
		"cvt":   (*lowerer).convert,

		"mov":      (*lowerer).move,
		"cvta":     (*lowerer).convertAddress,
		"isspacep": (*lowerer).testSpace,
		"ld":       (*lowerer).loadOrStore,
		"ldu":      (*lowerer).loadOrStore,
		"st":       (*lowerer).loadOrStore,
		"atom":     (*lowerer).atomic,
		"red":      (*lowerer).atomic,
		"cp":       (*lowerer).copyAsync,
		"membar":   (*lowerer).fence,
		"fence":    (*lowerer).fence,

		"bar":        (*lowerer).barrier,
		"barrier":    (*lowerer).barrier,
		"shfl":       (*lowerer).shuffle,
		"vote":       (*lowerer).vote,
		"activemask": (*lowerer).activeMask,
		"elect":      (*lowerer).elect,
		"match":      (*lowerer).match,
		"redux":      (*lowerer).reduce,

		"call": (*lowerer).call,
		"ret":  (*lowerer).end,
		"exit": (*lowerer).end,
		"trap": (*lowerer).end,

		"nanosleep":      (*lowerer).hint,
		"prefetch":       (*lowerer).hint,
		"prefetchu":      (*lowerer).hint,
		"applypriority":  (*lowerer).hint,
		"pmevent":        (*lowerer).hint,
		"setmaxnreg":     (*lowerer).hint,
		"griddepcontrol": (*lowerer).hint,
		"createpolicy":   (*lowerer).createPolicy,
	}
	for name := range packedOps {
		opcodes[name+"2"], opcodes[name+"4"] = (*lowerer).packed, (*lowerer).packed
	}
}

// either picks a lowering by the instruction's type.
func either(onIntegers, onFloats func(*lowerer, *instruction)) func(*lowerer, *instruction) {
	return func(l *lowerer, in *instruction) {
		if slices.ContainsFunc(in.Modifiers, func(name string) bool { return formats[name].kind.IsFloat() }) {
			onFloats(l, in)
		} else {
			onIntegers(l, in)
		}
	}
}

// instruction is one that is being lowered. Each modifier and operand must be taken, or it is refused.
type instruction struct {
	*syntax.Instruction
	left  []string // of its modifiers
	taken int      // of its operands
}

func (l *lowerer) instruction(original *syntax.Instruction) {
	in := &instruction{Instruction: original, left: slices.Clone(original.Modifiers)}
	l.refusing(in.String(), func() {
		lower := opcodes[in.Opcode]
		if lower == nil {
			refuse("", "")
		}
		if in.Guard == nil {
			lower(l, in)
		} else {
			l.when(l.value(*in.Guard, dtype.Bool), func() { lower(l, in) })
		}
		if len(in.left) > 0 {
			refuse("", "its modifier ."+shortened(in.left[0])+" is not known")
		}
		if in.taken < len(in.Operands) {
			refuse("", "it has more operands than are known")
		}
	})
}

func (in *instruction) String() string {
	name := strings.Join(slices.Concat([]string{in.Opcode}, in.Modifiers), ".")
	return "the instruction " + shortened(name)
}

// shortened cuts a name that is longer than any of PTX's own.
func shortened(name string) string {
	const longest = 160
	if len(name) > longest {
		return name[:longest] + "..."
	}
	return name
}

// has takes a modifier, if it is there.
func (in *instruction) has(name string) bool { return in.oneOf(name) != "" }

// oneOf takes the first modifier that is among some, and returns it; or else "".
func (in *instruction) oneOf(names ...string) string {
	return in.take(func(name string) bool { return slices.Contains(names, name) })
}

// need is oneOf for a modifier that must be there.
func (in *instruction) need(names ...string) string {
	name := in.oneOf(names...)
	if name == "" {
		refuse("", "")
	}
	return name
}

func (in *instruction) take(fits func(name string) bool) string {
	i := slices.IndexFunc(in.left, fits)
	if i < 0 {
		return ""
	}
	name := in.left[i]
	in.left = slices.Delete(in.left, i, i+1)
	return name
}

// format takes the next modifier that is a type, which must be of some classes.
func (in *instruction) format(classes class) format {
	f := formats[in.take(func(name string) bool { return formats[name].kind != 0 })]
	if f.class()&classes == 0 {
		refuse("", "")
	}
	return f
}

func (in *instruction) operand(i int) syntax.Operand {
	if i >= len(in.Operands) {
		refuse("", "it lacks an operand")
	}
	in.taken = max(in.taken, i+1)
	return in.Operands[i]
}

// end lowers ret, exit and trap.
func (l *lowerer) end(in *instruction) {
	in.has("uni")
	switch in.Opcode {
	case "ret":
		l.leave()
	case "exit":
		l.Emit(new(ir.Return))
	default:
		l.Emit(&ir.Panic{Message: ir.Text("it traps")})
	}
}

// hint lowers an instruction that changes only how fast a kernel is.
func (l *lowerer) hint(in *instruction) { in.left, in.taken = nil, len(in.Operands) }

// createPolicy gives a hint for the caches, which nothing looks at.
func (l *lowerer) createPolicy(in *instruction) {
	l.put(in, constant(dtype.Int64, 0))
	l.hint(in)
}

// format is a type of PTX: one number, or two side by side.
type format struct {
	kind   dtype.Kind
	isPair bool
}

var formats = map[string]format{
	"pred": {kind: dtype.Bool},
	"b8":   {kind: dtype.Uint8},
	"b16":  {kind: dtype.Uint16},
	"b32":  {kind: dtype.Uint32},
	"b64":  {kind: dtype.Uint64},
	"u8":   {kind: dtype.Uint8},
	"u16":  {kind: dtype.Uint16},
	"u32":  {kind: dtype.Uint32},
	"u64":  {kind: dtype.Uint64},
	"s8":   {kind: dtype.Int8},
	"s16":  {kind: dtype.Int16},
	"s32":  {kind: dtype.Int32},
	"s64":  {kind: dtype.Int64},
	"f16":  {kind: dtype.Half},
	"bf16": {kind: dtype.BFloat16},
	"f32":  {kind: dtype.Float32},
	"f64":  {kind: dtype.Float64},

	"u16x2":  {dtype.Uint16, true},
	"s16x2":  {dtype.Int16, true},
	"f16x2":  {dtype.Half, true},
	"bf16x2": {dtype.BFloat16, true},
}

// class is a set of formats.
type class uint

const (
	predicates class = 1 << iota
	narrowIntegers
	integers32
	integers64
	integerPairs
	halves // of either kind, and pairs of them
	singles
	doubles

	wideIntegers = integers32 | integers64
	integers     = narrowIntegers | wideIntegers
	wideFloats   = singles | doubles
	floats       = halves | wideFloats
	numbers      = integers | floats
)

func (f format) class() class {
	switch k := f.kind; {
	case k == 0:
		return 0
	case k == dtype.Bool:
		return predicates
	case k.IsFloat():
		return [...]class{2: halves, 4: singles, 8: doubles}[k.Size()]
	case f.isPair:
		return integerPairs
	default:
		return [...]class{1: narrowIntegers, 2: narrowIntegers, 4: integers32, 8: integers64}[k.Size()]
	}
}

// storage returns the kind that holds the bits of a value.
func (f format) storage() dtype.Kind {
	if f.isPair {
		return dtype.Uint32
	}
	return f.kind.Storage()
}

// anySign is storage for an operation that does not care whether an integer has a sign. Registers have one.
func (f format) anySign() dtype.Kind {
	if k := f.storage(); k.IsInteger() {
		return dtype.Signed(k.Size())
	}
	return f.kind
}

// layout returns nil for what is no type of data.
func (f format) layout() *dtype.Layout {
	if f.kind == 0 {
		return nil
	}
	return f.kind.Layout()
}
