package native

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// Fence makes a fence.
func Fence(it *sched.Item) {
	threadOf(it).enter()
	it.Worker.Fence(ir.DeviceScope)
}

// Lanes are those that make a collective.
type Lanes struct {
	mask   uint64
	byMask bool // as in [ir.Collective]
}

// Together is the whole sub-group, at one place.
var Together = Lanes{mask: math.MaxUint64}

// Among returns the lanes in mask, at any place.
func Among(mask uint64) Lanes { return Lanes{mask, true} }

// wait makes the collective that is in the work-item's Exchange. The layout is that of what it sends, or nil.
func (l Lanes) wait(it *sched.Item, sent *dtype.Layout) {
	Wait(it, func(w *sched.Worker, place uint64) {
		if l.byMask {
			place = uint64(uintptr(unsafe.Pointer(sent)))
		}
		w.Collective(place)
	})
}

// Vote makes a collective that passes no value, and returns its result.
func Vote(it *sched.Item, op ir.CollectiveOp, lanes Lanes, p bool) uint64 {
	e := it.Worker.Exchange(it)
	if e.Op, e.Mask, e.Width, e.Operand = op, lanes.mask, 1, 0; p {
		e.Operand = 1
	}
	lanes.wait(it, nil)
	if n := it.Worker.Narrator; n != nil && op == ir.SubGroupBarrier {
		n.Collective(op, nil, nil)
	} else if n != nil {
		kind := map[bool]dtype.Kind{true: dtype.Uint64, false: dtype.Bool}[op == ir.Ballot]
		n.Collective(op, []dtype.Number{{Kind: dtype.Bool, Bits: uint64(e.Operand)}}, []dtype.Number{{Kind: kind, Bits: e.Votes}})
	}
	return e.Votes
}

// Shuffle makes a collective that passes v between lanes.
func Shuffle[T any](it *sched.Item, op ir.CollectiveOp, lanes Lanes, v T, operand, width int) T {
	t := threadOf(it)
	layout := t.layout(reflect.TypeFor[T]())
	words := (layout.Size + 7) / 8
	e := t.w.Exchange(it)
	e.Op, e.Mask, e.Width, e.Operand, e.Sent = op, lanes.mask, width, operand, slices.Grow(e.Sent[:0], words)[:words]
	*(*T)(unsafe.Pointer(&e.Sent[0])) = v
	lanes.wait(it, layout)
	if len(e.Got) != words {
		panic("lanes shuffle values of different types")
	}
	if n := t.w.Narrator; n != nil {
		n.Collective(op, layout.AppendNumbers(nil, unsafe.Pointer(&e.Sent[0])), layout.AppendNumbers(nil, unsafe.Pointer(&e.Got[0])))
	}
	return *(*T)(unsafe.Pointer(&e.Got[0]))
}

// Local returns the work-group's array of n elements with the given name.
func Local(it *sched.Item, name string, elem reflect.Type, n int) Ref {
	t := threadOf(it)
	t.enter()
	grain := t.grains.current[array{name: name, local: true}]
	view, slot := t.w.Local(memory.Region{Name: name, Elem: t.layout(elem), Len: n, Grain: grain})
	if view == nil {
		panic(errUnwind)
	}
	if slot == len(t.locals) {
		t.locals = append(t.locals, nil)
	}
	if p := t.locals[slot]; p == nil || p.view != view {
		t.locals[slot] = t.newPort(view)
	}
	return t.locals[slot].ref()
}

// layoutCache spares a map lookup for the few types that a kernel uses.
type layoutCache []*dtype.Layout

func (t *thread) layout(typ reflect.Type) *dtype.Layout {
	for _, l := range t.layouts {
		if l.Type == typ {
			return l
		}
	}
	l, err := dtype.LayoutOf(typ)
	if err != nil {
		panic(fmt.Sprintf("work-items cannot share a %v: %v", typ, err))
	}
	t.layouts = append(t.layouts, l)
	return l
}
