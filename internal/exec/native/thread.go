package native

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/memory"
)

// thread is the engine of one worker.
type thread struct {
	w        *sched.Worker
	entry    uintptr // of the kernel's code
	root     uintptr // the return address of runItems' call of it, once known
	kernel   func(*sched.Item)
	finished func()

	owner   fiber // the worker's own goroutine
	running *fiber
	fibers  []*fiber
	idle    []*fiber
	parked  []*fiber // by Item.Index; nil for a work-item that is not waiting
	locals  []*port  // by the scheduler's slot
	layouts layoutCache
	grains  *grains

	// Loops cannot be counted, so the accesses that take the slow path are.
	fuel, spent int
	turn        [2]int // the pass and the work-item that made them

	lastAtomic sched.AtomicAccess // is here so that none is allocated
}

func newThread(w *sched.Worker, k Kernel, g *grains) *thread {
	t := &thread{w: w, entry: k.Entry, grains: g, parked: make([]*fiber, w.Capacity())}
	refs := make([]Ref, len(w.Buffers))
	for i, view := range w.Buffers {
		refs[i] = t.newPort(view).ref()
	}
	t.kernel = k.Bind(refs)
	return t
}

func threadOf(it *sched.Item) *thread { return it.Worker.Engine.(*thread) }

// Run implements [sched.Engine]. The fibers call Next themselves, and switch
// back to the owner when there is no more work.
func (t *thread) Run() {
	if t.running = &t.owner; t.w.Next() != nil {
		swap(t.follow())
	}
	finish(t.fibers)
	t.finished()
}

// follow hands over to the fiber for the current work-item, which is not the running one.
func (t *thread) follow() *place {
	from := t.running
	switch it := t.w.Current; {
	case it == nil:
		t.running = &t.owner
	case t.parked[it.Index] != nil:
		t.running = t.parked[it.Index]
	case len(t.idle) > 0:
		t.running, t.idle = t.idle[len(t.idle)-1], t.idle[:len(t.idle)-1]
	default:
		t.running = newFiber(len(t.fibers), t.serve)
		t.fibers = append(t.fibers, t.running)
	}
	return from.handOver(t.running)
}

// serve is the life of a fiber.
func (t *thread) serve(f *fiber) {
	for t.w.Current != nil {
		for t.runItems() && t.w.Next() != nil && t.parked[t.w.Current.Index] == nil {
		}
		t.idle = append(t.idle, f)
		swap(t.follow())
	}
}

// runItems runs the current work-item, and those after it that have yet to
// start. It returns true, without advancing, if one of them panics.
func (t *thread) runItems() (panicked bool) {
	inKernel := false
	defer func() {
		if !inKernel {
			return
		}
		// The kernel's frames are still on the stack here, for the finding.
		if value := recover(); value != nil {
			if panicked = true; value != errUnwind { //nolint:errorlint // the very value
				t.panicked(value)
			}
			return
		}
		// Goexit cannot be stopped, only put off until the fibers finish.
		t.w.Panic("the kernel called runtime.Goexit, as t.Fatal and t.Skip do")
		t.w.Next()
		swap(t.follow())
	}()
	for w := t.w; ; {
		inKernel = true
		t.kernel(w.Current)
		inKernel = false
		if w.NextInPass() == nil && w.Next() == nil || t.parked[w.Current.Index] != nil {
			return false
		}
	}
}

// panicked fails the running work-item with the value of a panic.
func (t *thread) panicked(value any) {
	text := fmt.Sprint(value)
	if full, ok := value.(memory.Exhausted); ok {
		t.abort(full)
	} else if _, fromRuntime := value.(runtime.Error); fromRuntime && strings.Contains(text, " out of range") {
		t.w.Fail(finding.Finding{Kind: finding.OutOfBounds, Message: fmt.Sprintf("%v: %s", t.w.Current, text)})
	} else {
		t.w.Panic(text)
	}
}

// abort ends the run with an error that is no fault of the kernel.
func (t *thread) abort(err error) {
	t.w.Err = err
	t.w.Launch.Stop()
	t.w.Interrupt()
}

// refuel ends the launch if one turn has made too many accesses.
func (t *thread) refuel() {
	w := t.w
	limit := w.Launch.Limits.Iterations
	if turn := [2]int{w.Passes, w.Current.Index}; turn != t.turn {
		t.turn, t.spent = turn, 0
	}
	if t.spent >= limit {
		w.Stuck(fmt.Sprintf("%v has made over %s accesses without waiting or returning: %s", w.Current, words.Number(limit), sched.MayNeverEnd))
		panic(errUnwind)
	}
	t.fuel = min(limit, 1<<20)
	t.spent += t.fuel
}

// enter unwinds the running work-item if it must not go on.
func (t *thread) enter() {
	if !t.w.MayRun() {
		t.unwind()
	}
}

func (t *thread) unwind() {
	t.w.Interrupt()
	panic(errUnwind)
}

// Wait calls stop, which tells the scheduler why the running work-item stops
// and at what place, and returns at the work-item's next turn.
func Wait(it *sched.Item, stop func(w *sched.Worker, place uint64)) {
	t := threadOf(it)
	if !t.w.MayRun() {
		t.unwind()
	}
	if stop(t.w, t.Place()); it.State == sched.Failed {
		panic(errUnwind)
	} else if t.w.Narrator != nil && it.State == sched.AtBarrier {
		t.w.Narrator.Arrive()
	}
	t.parked[it.Index] = t.running
	if t.w.NextInPass() != nil || t.w.Next() != it {
		swap(t.follow())
	}
	t.parked[it.Index] = nil
	if t.w.Abandoning {
		panic(errUnwind)
	}
}
