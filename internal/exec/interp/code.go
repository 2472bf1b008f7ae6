// Package interp runs a kernel's IR for the scheduler.
//
// The IR is compiled to instructions over registers. A work-item is a frame of
// registers and a place in the code, so one that waits needs no coroutine.
package interp

import (
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// Program is a compiled kernel. Any number of launches may run it at once.
type Program struct {
	kernel *ir.Kernel
	code   []instr
	notes  []note // one for each instruction

	vars          map[*ir.Var]reg // for an array that is only read, its place in the tables
	frameSize     int
	constants     []uint64 // the registers below 0, from -1 down
	tables        []uint64 // the arrays that work-items only read
	functions     []func(float32) float32
	inputs        []input
	uses          []ir.Use // by memory
	grains        []int    // by memory
	prints        bool
	wraps         bool // it computes with 32-bit integers
	hasGroupFence bool
	waits         bool // a work-item may stop before it ends

	forReplay func() (*Program, error) // the same kernel, with exact arithmetic and its values followed
	steering  func() *steering
	frames    sync.Pool // of *[]uint64
}

// reg is a register, as its offset in bytes in a frame. It holds a scalar's bits;
// above a float32's there may be anything.
type reg int32

const regSize = 8

// instr is an instruction. Unless its opcode says otherwise, it sets d from a and b.
type instr struct {
	op         opcode
	d, a, b, c reg
	m          reg // holds the number of a memory
}

// note has what an instruction needs only rarely, or is too slow to care.
type note struct {
	jumps     bool // the instruction is left to slowly only if it is taken
	site      *ir.Site
	expr      *ir.Expr
	stmt      ir.Stmt
	access    *ir.Access
	atomic    *atomic
	use       sched.Access
	iteration reg   // holds a hash of the iterations of the enclosing loops
	nest      *nest // those loops
	regs      []reg // the statement's operands
	results   []reg
	step      func(tracker)
}

// input is a plain argument's scalar, and the register or the entry of the tables that it goes in.
type input struct {
	param, offset int
	kind          dtype.Kind
	inTables      bool
	index         int
}

type opcode uint32

const (
	opMove opcode = iota
	opMoveF32
	opWorker   // the int at offset a in the worker
	opItem     // the int at offset a in the work-item
	opGlobalID // on axis a
	opSize
	opUndefined

	opAdd
	opSub
	opMul
	opMulAdd // a*b + c
	opAddI32
	opSubI32
	opMulI32
	opAddU32
	opSubU32
	opMulU32
	opExtend // the sign, over the top b bits
	opAnd
	opOr
	opXor
	opShl
	opShr
	opShrU
	opDiv
	opRem
	opDivU
	opRemU
	opDivPow2 // by 1<<b, with c one less than that
	opMin
	opMax

	opAddF32
	opSubF32
	opMulF32
	opDivF32
	opMulAddF32 // a*b + c, rounded twice
	opFMAF32
	opSqrtF32
	opFMinF32
	opFMaxF32
	opFlushF32
	opSums        // the note's operation on deferred sums
	opExtern      // the kernel's routine m
	opFunctionF32 // functions[b]
	opAddF64
	opSubF64
	opMulF64
	opDivF64
	opIntToF32
	opIntToF64
	opF32ToF64
	opF64ToF32
	opF32ToInt // quick if it is between b and c
	opCanonicalF32
	opCanonicalF64
	opToHalf
	opFromHalf
	opApply // the note's operation, on a, b and c

	// These go d bytes on in the code if a and b compare so, and then c is 1 for a loop's iteration.
	opJump
	opIfEq
	opIfNe
	opIfLt
	opIfLe
	opIfLtU
	opIfLeU
	opIfLtF32
	opIfLeF32
	opIfNotLtF32
	opIfNotLeF32
	opCountIfLt // adds m to a first

	opCheckIndex
	opCheck
	opGet // element a of the array of registers b
	opPut // makes d element a of the array of registers b
	opPutF32
	opTable // element a of the table at b

	// These access element a*b + c of memory m. A store reads d.
	opLoad32
	opLoad
	opStore32
	opStoreCanonicalF32
	opStore

	// These access 32 bits at offset b of element a of memory m. If c is 1 they stand for the whole element.
	opLoadField32
	opStoreField32

	opBytes  // the note's access, which is not of a whole element
	opLocate // the index in memory m of element a of the c elements from b

	opLocal
	opBarrier // at place b, hashed with a
	opGridBarrier
	opAtomic // on element a of memory m, with the operand b and the expected value c
	opSend   // starts the note's collective, at a place that is hashed with a
	opReceive
	opOther  // the note's statement
	opTell   // the narrator of the note's statement, with the value a and the index b
	opFollow // takes the note's step
	opReturn
)

const instrSize = int(unsafe.Sizeof(instr{}))

// frame points at register 0 of a work-item.
type frame struct{ zero unsafe.Pointer }

func (f frame) u64(r reg) *uint64  { return (*uint64)(unsafe.Add(f.zero, r)) }
func (f frame) i64(r reg) *int64   { return (*int64)(unsafe.Add(f.zero, r)) }
func (f frame) int(r reg) int      { return int(*f.i64(r)) }
func (f frame) u32(r reg) uint64   { return uint64(*(*uint32)(unsafe.Add(f.zero, r))) }
func (f frame) f32(r reg) *float32 { return (*float32)(unsafe.Add(f.zero, r)) }
func (f frame) f64(r reg) *float64 { return (*float64)(unsafe.Add(f.zero, r)) }

// get returns the scalar of kind k in a register.
func (f frame) get(k dtype.Kind, r reg) uint64 {
	if k == dtype.Float32 {
		return f.u32(r)
	}
	return *f.u64(r)
}
