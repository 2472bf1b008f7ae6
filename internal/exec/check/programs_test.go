package check_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
)

// step is an instruction of a random program, for the work-items in Who.
type step struct {
	Who           uint64
	Op, At, Value int
}

const (
	doRead = iota
	doWrite
	doAtomicAdd
	doAtomicLoad
	doAtomicStore
	doCAS
	doFence
	doBarrier
	doSubGroupBarrier
	doPairBarrier
	doGridBarrier
	doLock
	doUnlock
)

// The places that a step may be at.
const (
	atA = iota
	atB
	atFlag
	atLocal
	atHalves                // the two of A
	atBytes  = atHalves + 2 // and its eight
)

type programArgs struct {
	Steps   emu.Buffer[step]
	A, B, C emu.Buffer[int]
	Lock    emu.Buffer[int32]
	Halves  emu.Buffer[int32]
	Bytes   emu.Buffer[uint8]
}

func perform[T emu.Integer](b emu.Buffer[T], i int, s step) {
	switch s.Op {
	case doRead:
		b.At(i)
	case doWrite:
		b.Set(i, T(s.Value))
	case doAtomicAdd:
		emu.AtomicAdd(b, i, T(s.Value))
	case doAtomicLoad:
		emu.AtomicLoad(b, i)
	case doAtomicStore:
		emu.AtomicStore(b, i, T(s.Value))
	default:
		emu.AtomicCAS(b, i, T(s.Value), 1)
	}
}

func obey(it *emu.Item, a programArgs) {
	arrays := [...]emu.Buffer[int]{a.A, a.B, a.C, emu.Local[int](it, "L", 1)}
	if it.LocalID(0) == 0 {
		arrays[atLocal].Set(0, 0)
	}
	it.Barrier()
	for i := range a.Steps.Len() {
		switch s := a.Steps.At(i); {
		case s.Op == doBarrier:
			it.Barrier()
		case s.Op == doGridBarrier:
			it.GridBarrier()
		case s.Op == doSubGroupBarrier:
			it.SubGroupBarrier()
		case s.Op == doPairBarrier:
			it.SubGroupBarrierSync(3 << (it.LaneID() &^ 1))
		case s.Who>>it.GlobalID(0)&1 == 0:
		case s.Op == doFence:
			it.Fence()
		case s.Op == doLock:
			for emu.AtomicCAS(a.Lock, 0, 0, 1) != 0 {
			}
		case s.Op == doUnlock:
			emu.AtomicExchange(a.Lock, 0, 0)
		case s.At >= atBytes && s.Op == doWrite:
			a.Bytes.Set(s.At-atBytes, uint8(s.Value))
		case s.At >= atBytes:
			a.Bytes.At(s.At - atBytes)
		case s.At >= atHalves:
			perform(a.Halves, s.At-atHalves, s)
		default:
			perform(arrays[s.At], 0, s)
		}
	}
}

// program is a launch of obey.
type program struct {
	groups, size int
	isMixed      bool // Halves and Bytes are views of A
	steps        []step
}

func (p *program) job(t *testing.T) *emu.Job {
	t.Helper()
	cell := func() emu.Buffer[int] { return emu.BufferOf([]int{0}) }
	first, viewed := new(int), new(int)
	if p.isMixed {
		viewed = first
	}
	a := programArgs{
		Steps:  emu.BufferOf(p.steps),
		A:      emu.BufferOf(unsafe.Slice(first, 1)),
		B:      cell(),
		C:      cell(),
		Lock:   emu.BufferOf([]int32{0}),
		Halves: emu.BufferOf(unsafe.Slice((*int32)(unsafe.Pointer(viewed)), 2)),
		Bytes:  emu.BufferOf(unsafe.Slice((*uint8)(unsafe.Pointer(viewed)), 8)),
	}
	shape := line(p.groups, p.size)
	shape.SubGroup = 4
	job, err := emu.NewJob(obey, shape, a, emu.Allow(emu.OrderDependent))
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// author writes a random program.
type author struct {
	*rand.Rand
	program
	who int // the work-item of the next step
}

func newAuthor(seed uint64) *author {
	a := &author{Rand: rand.New(rand.NewPCG(seed, 0))}
	a.groups = 1 + a.IntN(3)
	a.size = a.oneOf(1, 2, 4, 7, 8)
	a.isMixed = a.IntN(2) == 0
	return a
}

func (a *author) oneOf(choices ...int) int { return choices[a.IntN(len(choices))] }

func (a *author) add(op, at int) { a.steps = append(a.steps, step{1 << a.who, op, at, a.IntN(3)}) }

// mostly adds a step, but now and then forgets to.
func (a *author) mostly(op, at int) {
	if a.IntN(12) > 0 {
		a.add(op, at)
	}
}

// view returns a place, or in a mixed program, perhaps a part of it.
func (a *author) view(at int) int {
	if at != atA || !a.isMixed {
		return at
	}
	return a.oneOf(atA, atHalves+a.IntN(2), atBytes+a.oneOf(0, 1, 4, 7))
}

func (a *author) access() {
	a.add(a.oneOf(doRead, doWrite, doWrite, a.IntN(doFence)), a.view(a.oneOf(atA, atA, atB, atLocal)))
}

// delegate may leave the next step to another work-item of the group, as a rule after a barrier.
func (a *author) delegate() {
	if a.IntN(3) == 0 {
		a.mostly(doBarrier+a.IntN(3), 0)
		a.who += a.IntN(a.size) - a.who%a.size
	}
}

func (a *author) handOff() {
	flag := a.oneOf(atFlag, atFlag, atFlag, atFlag, atLocal, atA)
	a.mostly(doFence, 0)
	a.delegate()
	a.mostly(a.oneOf(doAtomicAdd, doAtomicStore, doCAS), a.view(flag))
	a.who = min(a.who+a.IntN(6), a.groups*a.size-1)
	a.mostly(a.oneOf(doAtomicLoad, doAtomicAdd), a.view(flag))
	a.delegate()
	a.mostly(doFence, 0)
}

// randomProgram favours hand-offs, whole or with a part missing, since those decide close verdicts.
func randomProgram(seed uint64) *program {
	a := newAuthor(seed)
	for range 2 + a.IntN(12) {
		switch a.IntN(8) {
		case 0:
			a.add(doBarrier+a.IntN(4), 0)
		case 1:
			a.who = a.IntN(a.groups * a.size)
			if a.IntN(2) == 0 {
				op := a.oneOf(doRead, doRead, doWrite, doAtomicAdd, doFence)
				a.steps = append(a.steps, step{a.Uint64(), op, a.view(a.IntN(atHalves)), a.IntN(2)})
			}
		case 2, 3, 4:
			a.access()
		default:
			a.handOff()
		}
	}
	return &a.program
}

// criticalSection adds one, which may lack a fence or have an access on the wrong side of one.
func (a *author) criticalSection() {
	for _, op := range []int{doLock, doFence, doRead, doFence, doUnlock} {
		switch op {
		case doRead:
			a.access()
			a.access()
		case doFence:
			a.mostly(op, 0)
		default:
			a.add(op, 0)
		}
		if a.IntN(16) == 0 {
			a.access()
		}
	}
}

// lockHolders returns a program in which two work-items each take a lock, and the same with their
// parts swapped. In the reference's schedule the lower work-item wins, so these are both orders.
func lockHolders(seed uint64) (p, swapped *program) {
	a := newAuthor(seed)
	a.groups = 2 + a.IntN(11)
	a.size = min(a.size, 4)
	holders := a.Perm(a.groups * a.size)[:2]
	for _, a.who = range holders {
		a.criticalSection()
	}
	swapped = new(a.program)
	swapped.steps = slices.Clone(a.steps)
	for i := range swapped.steps {
		swapped.steps[i].Who ^= 1<<holders[0] | 1<<holders[1]
	}
	return &a.program, swapped
}
