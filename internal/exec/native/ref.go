package native

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// Ref is an untyped emu.Buffer: a run of elements, as the host or one thread
// holds it. It fits in four registers.
type Ref struct {
	ptr  unsafe.Pointer
	len  int
	slow *atomic.Bool // set while every access must go through check
	port *port
}

// port is an array as the host or one thread holds it.
type port struct {
	base   unsafe.Pointer
	shadow *memory.Shadow // the host's
	thread *thread        // nil for the host
	view   *sched.View    // the thread's

	// These are set for a view or a field, whose Ref is always slow.
	value  *dtype.Layout // of its elements
	stride uintptr       // from one to the next
	unit   uintptr       // the size of the array's own elements
}

// always is the Ref.slow of the host, views, fields and watched arrays. The others have the
// launch's Stopping, which both unwinds their kernel and revokes them.
var always atomic.Bool

func init() { always.Store(true) }

// HostRef returns the host's reference to n elements at ptr.
func HostRef(ptr unsafe.Pointer, n int, shadow *memory.Shadow) Ref {
	return Ref{ptr, n, &always, &port{base: ptr, shadow: shadow}}
}

func (t *thread) newPort(view *sched.View) *port {
	return &port{base: view.Base, thread: t, view: view}
}

func (p *port) ref() Ref {
	if p.view.Watcher != nil {
		return Ref{p.base, p.view.Len, &always, p}
	}
	return Ref{p.base, p.view.Len, &p.thread.w.Launch.Stopping, p}
}

// Len returns the number of elements.
func (r Ref) Len() int { return r.len }

// start returns the byte of its array at which the first element is.
func (r Ref) start() int { return int(uintptr(r.ptr) - uintptr(r.port.base)) }

// stride returns the bytes from one element, which has the given size, to the next.
func (r Ref) stride(size uintptr) int {
	if r.port == nil || r.port.value == nil {
		return int(size)
	}
	return int(r.port.stride)
}

// offset returns how many strides into its array the first element is.
func (r Ref) offset(size uintptr) int { return r.start() / r.stride(size) }

// Load returns element i. It takes [CheckRead] as a parameter because the
// compiler then finds it cheap enough to inline.
//
//go:norace
func Load[T any](r Ref, i int, check func(Ref, int, uintptr) unsafe.Pointer) (v T) {
	if uint(i) >= uint(r.len) || r.slow.Load() {
		return *(*T)(check(r, i, unsafe.Sizeof(v)))
	}
	return *(*T)(unsafe.Add(r.ptr, uintptr(i)*unsafe.Sizeof(v)))
}

// CheckRead returns the address of element i, if it may be read.
func CheckRead(r Ref, i int, size uintptr) unsafe.Pointer { return r.check(sched.Read, i, size) }

// Store sets element i.
//
//go:norace
func Store[T any](r Ref, i int, v T) {
	if uint(i) >= uint(r.len) || r.slow.Load() {
		*(*T)(r.check(sched.Write, i, unsafe.Sizeof(v))) = v
		return
	}
	*(*T)(unsafe.Add(r.ptr, uintptr(i)*unsafe.Sizeof(v))) = v
}

// Atomic applies op to element i, and returns the old value.
func Atomic[T any](op ir.AtomicOp, r Ref, i int, operand, expected T) (old T) {
	size := unsafe.Sizeof(old)
	if r.port != nil && r.port.thread == nil {
		checkHost()
		panic("emu: an atomic was called outside a kernel")
	}
	r.check(sched.Update, i, size)
	t, view := r.port.thread, r.port.view
	access := &t.lastAtomic
	*access = r.atomicAccess(op, i, size)
	kind := access.Kind
	access.Operand = kind.Load(unsafe.Pointer(&operand))
	bits := t.w.Atomic(view, access, kind.Load(unsafe.Pointer(&expected)))
	kind.Store(unsafe.Pointer(&old), bits)
	switch t.w.Current.State {
	case sched.Failed:
		panic(errUnwind)
	case sched.Yielded:
		Wait(t.w.Current, func(*sched.Worker, uint64) {})
	}
	return old
}

// atomicAccess describes an atomic on element i, which is in range, but for its operand.
func (r Ref) atomicAccess(op ir.AtomicOp, i int, size uintptr) sched.AtomicAccess {
	view := r.port.view
	value := cmp.Or(r.port.value, view.Elem)
	offset := r.start() + i*r.stride(size)
	r.requireAligned(offset, int(size))
	return sched.AtomicAccess{
		Op:     op,
		Kind:   ir.AtomicKind(value),
		Format: value.Format(),
		Index:  offset / view.Elem.Size,
		Offset: int32(offset % view.Elem.Size),
	}
}

// check returns the address of element i if it may be accessed, having told whoever watches.
func (r Ref) check(a sched.Access, i int, size uintptr) unsafe.Pointer {
	if r.port == nil || r.port.thread == nil {
		r.checkHostAccess(a, i, size)
		return unsafe.Add(r.ptr, i*r.stride(size))
	}
	t, view := r.port.thread, r.port.view
	t.enterBuffer()
	if uint(i) >= uint(r.len) {
		r.outOfBounds(a, i, size)
		panic(errUnwind)
	}
	if t.fuel--; t.fuel < 0 {
		t.refuel()
	}
	distance := i * r.stride(size)
	switch {
	case view.Watcher == nil || a == sched.Update:
	case r.port.value == nil:
		view.Watcher.Access(a, r.start()/int(size)+i)
	default:
		view.AccessValue(a, r.start()+distance, r.port.value)
	}
	return unsafe.Add(r.ptr, distance)
}

func (r Ref) outOfBounds(a sched.Access, i int, size uintptr) {
	w, view, stride := r.port.thread.w, r.port.view, r.stride(size)
	if stride == view.Elem.Size {
		w.OutOfBounds(a, view, r.offset(size), r.len, i)
	} else {
		w.OutOfView(a, view, r.start()+i*stride, int(size), r.len, i)
	}
}

func (t *thread) enterBuffer() {
	if t.w.Current == nil {
		panic("emu: a kernel's buffer was used after its launch ended")
	}
	t.enter()
}

func (r Ref) checkHostAccess(a sched.Access, i int, size uintptr) {
	if r.port != nil {
		checkHost()
	}
	if uint(i) >= uint(r.len) {
		panic(fmt.Sprintf("emu: index %d is out of range for a buffer of length %d", i, r.len))
	}
	if a == sched.Write {
		unit := int(cmp.Or(r.port.unit, size))
		first := r.start() + i*r.stride(size)
		for n := first / unit; n*unit < first+int(size); n++ {
			r.port.shadow.MarkWritten(n)
		}
	}
}

// checkHost panics if a kernel is using one of the host's references.
func checkHost() {
	if running.Load() > 0 && inKernel() {
		panic("the kernel touches a buffer that it was not given: pass the buffer as a field of the kernel's arguments")
	}
}

// Slice returns n elements from index i.
func (r Ref) Slice(i, n int, size uintptr) Ref {
	if i < 0 || n < 0 || n > r.len-i {
		if r.port == nil || r.port.thread == nil {
			panic(fmt.Sprintf("emu: Slice(%d, %d) is out of range for a buffer of length %d", i, n, r.len))
		}
		r.port.thread.enterBuffer()
		view, start := r.port.view, r.offset(size)
		if r.port.value != nil { // the finding counts in the array's own elements
			start = (r.start()+i*r.stride(size))/view.Elem.Size - i
		}
		r.port.thread.w.BadSlice(view, start, r.len, i, n)
		panic(errUnwind)
	}
	if r.len = n; n > 0 { // an empty one must not point past its array
		r.ptr = unsafe.Add(r.ptr, i*r.stride(size))
	}
	return r
}

// Host returns the memory of one of the host's references, and its place in its shadow.
func (r Ref) Host(size uintptr) (ptr unsafe.Pointer, shadow *memory.Shadow, offset int, err error) {
	switch {
	case r.port == nil:
		return nil, nil, 0, nil
	case r.port.thread != nil:
		return nil, nil, 0, errors.New("a buffer from inside a kernel, but must come from BufferOf or NewBuffer")
	case !r.isDense(size):
		return nil, nil, 0, errors.New("a field, whose elements are apart: pass the whole buffer, and call Field in the kernel")
	}
	if r.len == 0 {
		return r.ptr, nil, 0, nil
	}
	unit := cmp.Or(r.port.unit, size)
	shadow = r.port.shadow.As(int(unit), int(size), r.start()%int(size))
	return r.ptr, shadow, r.start() / int(size), nil
}

// isDense reports whether the elements are adjacent.
func (r Ref) isDense(size uintptr) bool { return r.len <= 1 || r.stride(size) == int(size) }

// Expose hands the memory to the host, which may write any of it.
func (r Ref) Expose(size uintptr) unsafe.Pointer {
	if r.port == nil {
		return nil
	}
	if r.port.thread != nil {
		panic("Data is for the host: a kernel uses At and Set")
	}
	checkHost()
	if !r.isDense(size) {
		panic("emu: the elements of a field are apart, and so cannot be a slice: use At and Set")
	}
	r.port.shadow.Forget()
	return r.ptr
}
