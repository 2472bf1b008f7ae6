package sched

import (
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// Observer returns what to tell of all that a worker does. Workers call it concurrently.
type Observer func(*Worker) Listener

// Listener is told what one worker does.
type Listener interface {
	// Watch returns what to tell of accesses to r, or nil. It is called once for
	// each buffer, and for each local array until that changes its size.
	Watch(r *memory.Region) Watcher

	BeginGroup()
	EndGroup()
	// Barrier is called when the work-group passes one.
	Barrier()
	// GridBarrier is called for one of the launch's work-groups, when all wait at one. Each then passes a Barrier.
	GridBarrier()
	// SubGroupBarrier is called when the lanes in mask pass one. Lane 0 is the work-item with index first.
	SubGroupBarrier(first int, mask uint64)
	// Fence is called for the running work-item.
	Fence(scope ir.Scope)
}

// Watcher is told of each access by the running work-item to one region, just before it is made.
type Watcher interface {
	Access(a Access, index int)
	// Atomic must not keep a.
	Atomic(a *AtomicAccess)
}

// ByteWatcher is a [Watcher] that tells the parts of an element apart. Others hear of each element that an access touches.
type ByteWatcher interface {
	Watcher
	AccessBytes(a Access, offset, size int)
}

// Access is what a work-item does to an element.
type Access uint8

// The accesses. An Update is atomic.
const (
	Read Access = iota
	Write
	Update
)

func (a Access) String() string { return [...]string{"read", "written", "accessed atomically"}[a] }

// AtomicAccess is an atomic operation on a scalar, which starts at some byte of an element.
type AtomicAccess struct {
	Op       ir.AtomicOp
	Kind     dtype.Kind
	Format   dtype.Kind // unless it is 0, the bits are 16-bit floats of this kind
	Writes   bool       // it is not a load, or a compare-and-swap that fails
	Used     bool       // the kernel is known to use the old value
	Volatile bool       // it is a volatile load or store, and not an atomic one
	Joined   bool       // as in [ir.Atomic]
	Scope    ir.Scope
	Offset   int32
	Index    int
	Operand  uint64
}

// Address returns where the scalar is, given the region that the access is to.
func (a *AtomicAccess) Address(r *memory.Region) unsafe.Pointer {
	return unsafe.Add(r.Element(a.Index), a.Offset)
}

// NopListener is a listener that ignores everything.
type NopListener struct{}

// Watch implements [Listener].
func (NopListener) Watch(*memory.Region) Watcher { return nil }

// BeginGroup implements [Listener].
func (NopListener) BeginGroup() {}

// EndGroup implements [Listener].
func (NopListener) EndGroup() {}

// Barrier implements [Listener].
func (NopListener) Barrier() {}

// GridBarrier implements [Listener].
func (NopListener) GridBarrier() {}

// SubGroupBarrier implements [Listener].
func (NopListener) SubGroupBarrier(int, uint64) {}

// Fence implements [Listener].
func (NopListener) Fence(ir.Scope) {}
