package ir

import (
	"cmp"
	"math"
	"testing"

	"github.com/gridemu/gridemu/internal/dtype"
)

func TestEachOperationHasItsEntry(t *testing.T) {
	names := map[string]bool{"": true}
	for _, op := range Ops() {
		o := operations[op]
		if names[o.name] || o.category == 0 {
			t.Fatalf("operation %d has no entry, or the name %q of another", op, o.name)
		}
		names[o.name] = true
		if op.IsArithmetic() != (o.apply != nil) || op.IsCheck() != (o.passes != nil) {
			t.Errorf("%v has no definition, or one of the wrong sort", op)
		}
		if op.IsArithmetic() && len(op.Forms()) == 0 {
			t.Errorf("%v takes nothing", op)
		}
	}
	for _, op := range AtomicOps() {
		kind := cmp.Or(map[AtomicOp]dtype.Kind{AtomicInc: dtype.Uint32, AtomicDec: dtype.Uint32, AtomicFlushedAdd: dtype.Float32}[op], dtype.Int32)
		if names["atomic "+op.String()] {
			t.Errorf("atomic %d has the name of another", op)
		}
		names["atomic "+op.String()] = true
		if op.String() == "" || !op.Takes(kind) || op.Combines() && op.Takes(dtype.Float32) && op.Combiner(dtype.Float32) == Const {
			t.Errorf("atomic %d has no whole entry", op)
		}
	}
	for _, op := range CollectiveOps() {
		if op.String() == "" || op.IsVote() && op.Result() == 0 {
			t.Errorf("collective %d has no whole entry", op)
		}
	}
}

func u8(x uint64) *Expr   { return NewConst(dtype.Uint8, x) }
func u32(x uint64) *Expr  { return NewConst(dtype.Uint32, x) }
func u64(x uint64) *Expr  { return NewConst(dtype.Uint64, x) }
func i32(x int32) *Expr   { return NewConst(dtype.Int32, uint64(x)) }
func f32(x float32) *Expr { return NewConst(dtype.Float32, bitsOf(x)) }

func TestValues(t *testing.T) {
	nan, otherNaN := NewConst(dtype.Float32, dtype.NaN32), NewConst(dtype.Float32, 0xFF800001)
	for i, c := range []struct{ got, want *Expr }{
		{op(Add, u8(200), u8(100)), u8(44)},
		{op(Div, i32(math.MinInt32), i32(-1)), i32(math.MinInt32)},
		{op(Rem, i32(-7), i32(2)), i32(-1)},
		{op(Shr, i32(-8), u64(100)), i32(-1)},
		{op(Min, f32(1), otherNaN), nan},
		{op(FMin, f32(1), otherNaN), f32(1)},
		{op(Ne, nan, nan), True},
		{op(Ge, nan, nan), False},
		{op(Lt, u32(1), u32(1<<31)), True},
		{as(dtype.Uint8, f32(300)), u8(255)},
		{op(Flush, f32(-1e-40)), NewConst(dtype.Float32, signBit)},

		{op(Select, True, otherNaN, f32(1)), otherNaN},
		{op(Select, False, i32(1), i32(2)), i32(2)},
		{op(BitReverse, u32(0x12345678)), u32(0x1E6A2C48)},
		{op(BitReverse, u64(1)), u64(1 << 63)},
		{op(HighestBit, u32(0x80)), u32(7)},
		{op(HighestBit, u32(0)), u32(math.MaxUint32)},
		{op(HighestBit, i32(-1)), u32(math.MaxUint32)},
		{op(HighestBit, i32(-5)), u32(2)},
		{op(BitMask, u32(4), u32(8)), u32(0xFF0)},
		{op(BitMask, u32(28), u32(8)), u32(0xF0000000)},
		{op(BitMask, u32(32), u32(8)), u32(0)},
		{op(BitSelect, u32(0xFF0), u32(0xAAAA), u32(0x5555)), u32(0x5AA5)},
		{op(BitExtract, u32(0xABCD), u8(4), u8(8)), u32(0xBC)},
		{op(BitExtract, i32(0xABCD), u8(4), u8(8)), i32(0xBC - 256)},
		{op(BitExtract, i32(-1), u8(4), u8(0)), i32(0)},
		{op(BitExtract, i32(math.MinInt32), u8(40), u8(8)), i32(-1)},
		{op(FunnelLeft, u32(0x89ABCDEF), u32(0x01234567), u32(8)), u32(0x23456789)},
		{op(FunnelRight, u32(0x89ABCDEF), u32(0x01234567), u32(8)), u32(0x6789ABCD)},
		{op(FunnelRight, u32(1), u32(2), u32(99)), u32(2)},
		{op(BytePermute, u32(0x33221100), u32(0x77665544), u32(0x0527)), u32(0x00552277)},
		{op(BytePermute, u32(0x80001100), u32(0), u32(0xB93B)), u32(0xFF0080FF)},
	} {
		if c.got.Op != Const || c.got.Kind != c.want.Kind || c.got.Bits != c.want.Bits {
			t.Errorf("case %d: got %v %#x, want %v %#x", i, c.got.Kind, c.got.Bits, c.want.Kind, c.want.Bits)
		}
	}
}

func TestFoldingKeepsWhatMayFailOrWarn(t *testing.T) {
	site, x := new(Site), NewTemp(dtype.Int64).Read()
	for name, e := range map[string]*Expr{
		"a zero divisor":        New(CheckDivisor, site, Int(0)),
		"a bad index":           New(CheckIndex, site, Int(4), Int(4)),
		"a float out of range":  Cast(Convert, site, dtype.Uint8, f32(300)),
		"an overflow of a half": New(ToHalf, site, f32(65520)),
		"an operand's check":    op(AndThen, op(Eq, New(CheckShift, site, x), x), False),
	} {
		if e.Op == Const {
			t.Errorf("%s is folded", name)
		}
	}
	if op(Add, Int(0), op(Mul, x, Int(1))) != x {
		t.Error("identities of integers are not folded")
	}
	if y := NewTemp(dtype.Float32).Read(); op(Add, y, f32(0)) == y {
		t.Error("-0 + 0 is folded to -0")
	}
}
