package trace

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// narrator listens to one worker.
type narrator struct {
	sched.NopListener
	*recorder
	w      *sched.Worker
	group  [3]int
	phase  int
	wanted bool // the work-group is
}

// hears reports whether the run goes on, and if so flushes. Workers that are stopping do not take turns.
func (n *narrator) hears() bool {
	if n.w.Launch.Stopping.Load() {
		return false
	}
	if n.flush(); n.err != nil {
		n.w.Launch.Stop()
	}
	return n.err == nil
}

func (n *narrator) global() [3]int {
	origin, local := &n.w.Origin, &n.w.Current.Local
	return [3]int{origin[0] + local[0], origin[1] + local[1], origin[2] + local[2]}
}

func (n *narrator) place() *Place {
	code := n.w.Engine.Place()
	at := n.byCode[code]
	if at == nil {
		at = n.placeOf(n.w.Engine.Where(n.w.Current)[0])
		n.byCode[code] = at
	}
	return at
}

// begin returns an event of the running work-item, or nil if it is not wanted.
func (n *narrator) begin(k Kind) *Event {
	f := &n.filter
	if !n.hears() || !n.wanted || !f.allowsKind(k) || k > Atomic && f.isOfMemory() {
		return nil
	}
	global := n.global()
	if !inBoxes(f.Items, global) {
		return nil
	}
	at := n.place()
	if !inSpans(f.Lines, at.Line) {
		return nil
	} else if n.limit >= 0 && n.Events >= n.limit {
		n.Cut = true
		n.w.Launch.Stop()
		return nil
	}
	e := n.blank(k, at)
	e.Global, e.Local, e.Group, e.Phase = global, [3]int(n.w.Current.Local[:]), n.group, n.phase
	return e
}

func (n *narrator) BeginGroup() {
	n.group, n.phase = [3]int(n.w.GroupID[:]), 0
	if n.wanted = inBoxes(n.filter.Groups, n.group); n.w.Group > n.lastGroup && n.w.Launch.Seed == 0 && !n.w.Launch.HasPhases() {
		n.w.Launch.Stop()
	}
}

func (n *narrator) EndGroup() {
	if n.hears() {
		n.announce(n.phase, func(a *awaited) bool { return a.Sites[0].Group == n.group })
		n.sink.endGroup(n.group)
	}
}

func (n *narrator) Barrier() { n.phase++ }

func (n *narrator) Arrive() {
	if n.begin(Barrier) != nil {
		n.send()
	}
}

func (n *narrator) Collective(op ir.CollectiveOp, sent, got []dtype.Number) {
	if e := n.begin(Collective); e != nil {
		e.Op = op.String()
		e.Operand = e.Operand.with(sent...)
		e.Value = e.Value.with(got...)
		n.send()
	}
}

func (n *narrator) Assign(v *ir.Var, index int, value dtype.Number) {
	if e := n.begin(Assign); e != nil {
		e.Name, e.function = v.Name, v.Func
		e.Index = index
		e.Value = e.Value.with(value)
		if v.Len == 0 {
			e.Index = -1
		}
		n.send()
	}
}

func (n *narrator) Branch(holds bool) {
	if e := n.begin(Branch); e != nil {
		e.Value = append(e.Value, Number{kind: dtype.Bool})
		if holds {
			e.Value[0].Bits = 1
		}
		n.send()
	}
}

func (n *narrator) Print(text string) {
	if e := n.begin(Print); e != nil {
		e.Output = text
		n.send()
	}
}

func (n *narrator) Found(f *finding.Finding) {
	if n.hears() {
		n.announce(n.phase, func(a *awaited) bool {
			return a.Kind == f.Kind && a.Sites[0].Global == f.Sites[0].Global && a.Sites[0].Position == f.Sites[0].Position
		})
	}
}

func (n *narrator) Watch(r *memory.Region) sched.Watcher {
	allowed := n.filter.allowsBuffer(r.Name)
	if !allowed && !slices.ContainsFunc(n.w.Launch.Buffers, func(other *memory.Region) bool { return other != r && other.Overlaps(r) }) {
		return nil
	}
	return &watcher{n, r, allowed}
}

// watcher hears of every access to memory that is wanted, since the value of a store must be read before the next.
type watcher struct {
	*narrator
	region  *memory.Region
	allowed bool
}

// access begins the event of an access to a value, or returns nil if it is not wanted.
func (w *watcher) access(k Kind, at location) (e *Event) {
	elem := w.region.Elem
	first, last := at.offset/elem.Size, (at.offset+at.value.Size-1)/elem.Size
	isWanted := false
	for index := first; index <= last; index++ {
		isWanted = isWanted || inSpans(w.filter.Elements, index)
	}
	if w.allowed && isWanted {
		e = w.begin(k)
	}
	if e != nil {
		e.Name, e.IsLocal = w.region.Name, w.region.Local
		e.Index, e.length = first, w.region.Len
		offset := at.offset - first*elem.Size
		if offset != 0 || at.value.Size != elem.Size {
			e.Offset, e.Size = offset, at.value.Size
			e.Part = elem.Part(offset, at.value.Size)
		}
	} else if !w.hears() {
		return nil
	}
	for _, a := range w.awaited {
		if a.Buffer == w.region.Name && at.touches(a.Index, a.Field) {
			w.sight(a, k != Load, e != nil)
		}
	}
	return e
}

func (w *watcher) Access(a sched.Access, index int) {
	w.AccessValue(a, index*w.region.Elem.Size, w.region.Elem)
}

func (w *watcher) AccessValue(a sched.Access, offset int, value *dtype.Layout) {
	at := location{w.region, offset, value}
	if a == sched.Write {
		if w.access(Store, at) != nil {
			w.writing = at
		}
	} else if e := w.access(Load, at); e != nil {
		e.Value = e.Value.with(w.valueAt(at)...)
		w.send()
	}
}

func (w *watcher) Atomic(a *sched.AtomicAccess) {
	at := location{w.region, a.Index*w.region.Elem.Size + int(a.Offset), layoutOf(a)}
	e := w.access(Atomic, at)
	if e == nil {
		return
	}
	e.Op = a.Op.String()
	e.Old = e.Old.with(w.valueAt(at)...)
	w.writing = at
	if a.Op == ir.AtomicLoad {
		return
	}
	for _, s := range at.value.Scalars {
		e.Operand = append(e.Operand, Number{Bits: s.Kind.Wrap(a.Operand >> (8 * s.Offset)), kind: s.Kind})
	}
}

// layoutOf returns the type that an atomic is on.
func layoutOf(a *sched.AtomicAccess) *dtype.Layout {
	k := cmp.Or(a.Format, a.Kind)
	if k.Size() == a.Kind.Size() {
		return k.Layout()
	}
	pair, _ := dtype.LayoutOf(reflect.ArrayOf(2, k.GoType())) // any array of scalars has one
	return pair
}
