package interp

import (
	"math"
	"unsafe"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/fp16"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// maxFuel is the loop iterations between looks at whether the launch is stopping.
const maxFuel = 1 << 12

func (in *instr) plus(bytes int) *instr { return (*instr)(unsafe.Add(unsafe.Pointer(in), bytes)) }

func (m *machine) array(f frame, in *instr) *array {
	return (*array)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(m.arrays)), *f.u64(in.m)*uint64(unsafe.Sizeof(array{}))))
}

func (f frame) index(in *instr) int { return f.int(in.a)*f.int(in.b) + f.int(in.c) }

// runPass gives a turn to it, and to the work-items after it in the worker's pass.
func (m *machine) runPass(it *sched.Item) {
	for in := m.start(m.frameOf(it)); in != nil; {
		if in = m.execute(in); in == nil {
			return
		}
		m.at = in
		if m.slowly(m.frameOf(m.w.Current), in); m.w.Current.State == sched.Running {
			in = m.after(in)
		} else if it = m.stop(in); it != nil {
			in = m.start(m.frameOf(it))
		} else {
			return
		}
	}
}

// start returns the instruction at which a work-item's turn begins.
func (m *machine) start(f frame) *instr {
	m.fuel, m.spent = m.firstFuel, 0
	if m.w.Starting {
		return unsafe.SliceData(m.code)
	}
	return unsafe.SliceData(m.code).plus(f.int(resumeAt) + instrSize)
}

// stop ends the running work-item's turn at in, and returns the next in the pass.
func (m *machine) stop(in *instr) *sched.Item {
	*m.frameOf(m.w.Current).i64(resumeAt) = int64(m.offsetOf(in))
	return m.w.NextInPass()
}

// after returns what follows an instruction that was done slowly.
func (m *machine) after(in *instr) *instr {
	if m.noteOf(in).jumps {
		return in.plus(int(in.d))
	}
	return in.plus(instrSize)
}

// execute runs instructions until the pass ends, or until one that it leaves to
// slowly and returns.
//
//go:norace
func (m *machine) execute(in *instr) *instr {
	f := m.frameOf(m.w.Current)
	for ; ; in = in.plus(instrSize) {
	dispatch:
		switch in.op {
		case opMove:
			*f.u64(in.d) = *f.u64(in.a)
		case opMoveF32:
			*f.u64(in.d) = f.u32(in.a)
		case opWorker:
			*f.i64(in.d) = int64(*(*int)(unsafe.Add(unsafe.Pointer(m.w), in.a)))
		case opItem:
			*f.i64(in.d) = int64(*(*int)(unsafe.Add(unsafe.Pointer(m.w.Current), in.a)))
		case opGlobalID:
			*f.i64(in.d) = int64(m.w.Origin[in.a&3] + m.w.Current.Local[in.a&3])
		case opSize:
			*f.i64(in.d) = int64(m.array(f, in).len)

		case opAdd:
			*f.u64(in.d) = *f.u64(in.a) + *f.u64(in.b)
		case opSub:
			*f.u64(in.d) = *f.u64(in.a) - *f.u64(in.b)
		case opMul:
			*f.u64(in.d) = *f.u64(in.a) * *f.u64(in.b)
		case opMulAdd:
			*f.u64(in.d) = *f.u64(in.a)**f.u64(in.b) + *f.u64(in.c)
		case opAddI32:
			*f.i64(in.d) = int64(int32(*f.u64(in.a) + *f.u64(in.b)))
		case opSubI32:
			*f.i64(in.d) = int64(int32(*f.u64(in.a) - *f.u64(in.b)))
		case opMulI32:
			*f.i64(in.d) = int64(int32(*f.u64(in.a) * *f.u64(in.b)))
		case opAddU32:
			*f.u64(in.d) = uint64(uint32(*f.u64(in.a) + *f.u64(in.b)))
		case opSubU32:
			*f.u64(in.d) = uint64(uint32(*f.u64(in.a) - *f.u64(in.b)))
		case opMulU32:
			*f.u64(in.d) = uint64(uint32(*f.u64(in.a) * *f.u64(in.b)))
		case opExtend:
			*f.i64(in.d) = *f.i64(in.a) << (in.b & 63) >> (in.b & 63)
		case opAnd:
			*f.u64(in.d) = *f.u64(in.a) & *f.u64(in.b)
		case opOr:
			*f.u64(in.d) = *f.u64(in.a) | *f.u64(in.b)
		case opXor:
			*f.u64(in.d) = *f.u64(in.a) ^ *f.u64(in.b)
		case opShl:
			*f.u64(in.d) = *f.u64(in.a) << *f.u64(in.b)
		case opShr:
			*f.i64(in.d) = *f.i64(in.a) >> *f.u64(in.b)
		case opShrU:
			*f.u64(in.d) = *f.u64(in.a) >> *f.u64(in.b)
		case opDiv:
			*f.i64(in.d) = *f.i64(in.a) / *f.i64(in.b)
		case opRem:
			*f.i64(in.d) = *f.i64(in.a) % *f.i64(in.b)
		case opDivU:
			*f.u64(in.d) = *f.u64(in.a) / *f.u64(in.b)
		case opRemU:
			*f.u64(in.d) = *f.u64(in.a) % *f.u64(in.b)
		case opDivPow2:
			x := *f.i64(in.a)
			*f.i64(in.d) = (x + x>>63&*f.i64(in.c)) >> (in.b & 63)
		case opMin:
			*f.i64(in.d) = min(*f.i64(in.a), *f.i64(in.b))
		case opMax:
			*f.i64(in.d) = max(*f.i64(in.a), *f.i64(in.b))

		case opAddF32:
			*f.f32(in.d) = *f.f32(in.a) + *f.f32(in.b)
		case opSubF32:
			*f.f32(in.d) = *f.f32(in.a) - *f.f32(in.b)
		case opMulF32:
			*f.f32(in.d) = *f.f32(in.a) * *f.f32(in.b)
		case opDivF32:
			*f.f32(in.d) = *f.f32(in.a) / *f.f32(in.b)
		case opMulAddF32:
			*f.f32(in.d) = float32(*f.f32(in.a)**f.f32(in.b)) + *f.f32(in.c) // the conversion forbids fusing
		case opSqrtF32:
			*f.f32(in.d) = float32(math.Sqrt(float64(*f.f32(in.a))))
		case opFMinF32:
			*f.f32(in.d) = ckmath.FMin(*f.f32(in.a), *f.f32(in.b))
		case opFMaxF32:
			*f.f32(in.d) = ckmath.FMax(*f.f32(in.a), *f.f32(in.b))
		case opAddF64:
			*f.f64(in.d) = *f.f64(in.a) + *f.f64(in.b)
		case opSubF64:
			*f.f64(in.d) = *f.f64(in.a) - *f.f64(in.b)
		case opMulF64:
			*f.f64(in.d) = *f.f64(in.a) * *f.f64(in.b)
		case opDivF64:
			*f.f64(in.d) = *f.f64(in.a) / *f.f64(in.b)
		case opIntToF32:
			*f.f32(in.d) = float32(*f.i64(in.a))
		case opIntToF64:
			*f.f64(in.d) = float64(*f.i64(in.a))
		case opF32ToF64:
			*f.f64(in.d) = float64(*f.f32(in.a))
		case opF64ToF32:
			*f.f32(in.d) = float32(*f.f64(in.a))
		case opF32ToInt:
			x := *f.f32(in.a)
			if !(x > *f.f32(in.b) && x < *f.f32(in.c)) {
				return in
			}
			*f.i64(in.d) = int64(x)
		case opCanonicalF32:
			*f.u64(in.d) = dtype.Float32.Canonical(f.u32(in.a))
		case opCanonicalF64:
			*f.u64(in.d) = dtype.Float64.Canonical(*f.u64(in.a))
		case opFMAF32:
			*f.f32(in.d) = ckmath.FMA(*f.f32(in.a), *f.f32(in.b), *f.f32(in.c))
		case opToHalf:
			x := *f.f32(in.a)
			if !(x > -65520 && x < 65520) {
				return in
			}
			*f.u64(in.d) = uint64(fp16.FromFloat32(x).Bits())
		case opFromHalf:
			*f.f32(in.d) = fp16.FromBits(uint16(*f.u64(in.a))).Float32()
		case opFlushF32:
			*f.f32(in.d) = ir.Flushed(*f.f32(in.a))
		case opExtern:
			*f.u64(in.d) = m.kernel.Routines[in.m].Apply(*f.u64(in.a), *f.u64(in.b), *f.u64(in.c))
		case opFunctionF32:
			*f.f32(in.d) = m.functions[in.b](*f.f32(in.a))

		case opJump:
			goto jump
		case opIfEq:
			if *f.u64(in.a) == *f.u64(in.b) {
				goto jump
			}
		case opIfNe:
			if *f.u64(in.a) != *f.u64(in.b) {
				goto jump
			}
		case opIfLt:
			if *f.i64(in.a) < *f.i64(in.b) {
				goto jump
			}
		case opIfLe:
			if *f.i64(in.a) <= *f.i64(in.b) {
				goto jump
			}
		case opIfLtU:
			if *f.u64(in.a) < *f.u64(in.b) {
				goto jump
			}
		case opIfLeU:
			if *f.u64(in.a) <= *f.u64(in.b) {
				goto jump
			}
		case opIfLtF32:
			if *f.f32(in.a) < *f.f32(in.b) {
				goto jump
			}
		case opIfLeF32:
			if *f.f32(in.a) <= *f.f32(in.b) {
				goto jump
			}
		case opIfNotLtF32:
			if !(*f.f32(in.a) < *f.f32(in.b)) {
				goto jump
			}
		case opIfNotLeF32:
			if !(*f.f32(in.a) <= *f.f32(in.b)) {
				goto jump
			}
		case opCountIfLt:
			if *f.i64(in.a) += *f.i64(in.m); *f.i64(in.a) < *f.i64(in.b) {
				goto jump
			}

		case opCheckIndex:
			if *f.u64(in.a) >= *f.u64(in.b) {
				return in
			}
		case opCheck:
			if *f.i64(in.a) <= 0 {
				return in
			}
		case opGet:
			*f.u64(in.d) = *f.u64(in.b + reg(f.int(in.a)*regSize))
		case opPut:
			*f.u64(in.b + reg(f.int(in.a)*regSize)) = *f.u64(in.d)
		case opPutF32:
			*f.u64(in.b + reg(f.int(in.a)*regSize)) = f.u32(in.d)
		case opTable:
			*f.u64(in.d) = m.tables[int(in.b)+f.int(in.a)]

		case opLoad32:
			a, i := m.array(f, in), f.index(in)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil {
				m.at = in
				a.watcher.Access(sched.Read, i)
			}
			*f.u64(in.d) = uint64(*(*uint32)(unsafe.Add(a.base, 4*i)))
		case opStore32:
			a, i := m.array(f, in), f.index(in)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil {
				m.at = in
				a.watcher.Access(sched.Write, i)
			}
			*(*uint32)(unsafe.Add(a.base, 4*i)) = uint32(f.u32(in.d))
		case opStoreCanonicalF32:
			a, i := m.array(f, in), f.index(in)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil {
				m.at = in
				a.watcher.Access(sched.Write, i)
			}
			*(*uint32)(unsafe.Add(a.base, 4*i)) = uint32(dtype.Float32.Canonical(f.u32(in.d)))
		case opLoad:
			a, i := m.array(f, in), f.index(in)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil {
				m.at = in
				a.watcher.Access(sched.Read, i)
			}
			*f.u64(in.d) = a.kind.Load(unsafe.Add(a.base, a.size*i))
		case opStore:
			a, i := m.array(f, in), f.index(in)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil {
				m.at = in
				a.watcher.Access(sched.Write, i)
			}
			a.kind.Store(unsafe.Add(a.base, a.size*i), *f.u64(in.d))
		case opLoadField32:
			a, i := m.array(f, in), f.int(in.a)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil && in.c == 1 {
				m.at = in
				a.watcher.Access(sched.Read, i)
			}
			*f.u64(in.d) = uint64(*(*uint32)(unsafe.Add(a.base, a.size*i+int(in.b))))
		case opStoreField32:
			a, i := m.array(f, in), f.int(in.a)
			if uint(i) >= uint(a.len) {
				return in
			} else if a.watcher != nil && in.c == 1 {
				m.at = in
				a.watcher.Access(sched.Write, i)
			}
			*(*uint32)(unsafe.Add(a.base, a.size*i+int(in.b))) = uint32(f.u32(in.d))
		case opLocate:
			if *f.u64(in.a) >= *f.u64(in.c) {
				return in
			}
			*f.u64(in.d) = *f.u64(in.a) + *f.u64(in.b)
		case opLocal:
			if a := m.array(f, in); a.group != m.w.Started || a.len != f.int(in.a) {
				return in
			}

		case opBarrier:
			m.w.Barrier(f.placeOf(in, int(in.b)))
			*f.i64(resumeAt) = int64(m.offsetOf(in))
			fallthrough
		case opReturn:
			it := m.w.NextInPass()
			if it == nil {
				return nil
			}
			f = m.frameOf(it)
			in = m.start(f)
			goto dispatch
		default:
			return in
		}
		continue
	jump:
		if m.fuel -= int(in.c); m.fuel < 0 {
			return in
		}
		in = in.plus(int(in.d))
		goto dispatch
	}
}
