package interp

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// steering is what decides the path that a kernel takes through its loops. If
// all of it repeats, they never end, whatever else changes.
type steering struct {
	regs           []reg
	loaded, stored []int // the memories that it reads, and those that loops store to
}

func steeringOf(k *ir.Kernel, regs map[*ir.Var]reg) *steering {
	s, aliases := new(steering), ir.AliasesOf(k)
	var pending []*ir.Expr
	locates := func(a *ir.Access) { pending = append(pending, a.Operands()...) } // a fault ends a loop too
	writers := map[*ir.Var][]ir.Stmt{}
	for _, st := range inLoops(k.Body) {
		for v := range ir.Results(st) {
			writers[v] = append(writers[v], st)
		}
		if own := ir.AccessOf(st); own != nil {
			locates(own)
		}
		switch st := st.(type) {
		case *ir.Store:
			s.stored = append(s.stored, aliases.Of(st.To.Buffer)...)
		case *ir.Assign, *ir.Atomic, *ir.Call, *ir.Print: // these only pass values on
		default:
			pending = slices.AppendSeq(pending, ir.Operands(st))
		}
		for e := range ir.ExpressionsOf(st) {
			if e.Op == ir.Load || e.Op.IsCheck() {
				pending = slices.AppendSeq(pending, e.Operands())
			}
		}
	}

	seen := map[*ir.Var]bool{}
	for i := 0; i < len(pending); i++ {
		e := pending[i]
		pending = slices.AppendSeq(pending, e.Operands())
		if e.Op == ir.Load {
			s.loaded = append(s.loaded, aliases.Of(e.Access.Buffer)...)
		}
		v := e.Var
		if v == nil || v.Storage != ir.Private || seen[v] {
			continue
		}
		seen[v] = true
		for n := range max(v.Len, 1) {
			s.regs = append(s.regs, regs[v]+reg(n*regSize))
		}
		for _, st := range writers[v] {
			pending = slices.AppendSeq(pending, ir.Operands(st))
			if own := ir.AccessOf(st); own != nil {
				s.loaded = append(s.loaded, aliases.Of(own.Buffer)...)
			}
		}
	}
	return s
}

// inLoops returns the loops of body, and all the statements in them.
func inLoops(body []ir.Stmt) (list []ir.Stmt) {
	for i, s := range body {
		if ir.Is[*ir.Loop](s) {
			list = slices.AppendSeq(list, ir.Statements(body[i:i+1]))
			continue
		}
		for inner := range ir.Bodies(s) {
			list = append(list, inLoops(inner)...)
		}
	}
	return list
}

// beginState appends what stands for the memory that steers. The state is complete
// if nothing outside the frames can change it unseen.
func (m *machine) beginState(state []uint64) (_ []uint64, complete bool) {
	s := m.steering()
	if len(s.loaded) == 0 {
		return state, true
	}
	for _, loaded := range s.loaded {
		if slices.ContainsFunc(s.stored, func(stored int) bool { return m.overlap(loaded, stored) }) {
			return state, false
		}
	}
	return append(state, uint64(m.w.Changes)), !m.w.IsBehindOthers()
}

// overlap reports whether two memories share an element.
func (m *machine) overlap(first, second int) bool {
	a, b := m.arrays[first].view, m.arrays[second].view
	return a != nil && b != nil && a.Overlaps(b.Region)
}

// appendFrame appends the registers that steer one work-item.
func (m *machine) appendFrame(state []uint64, f frame) []uint64 {
	for _, r := range m.steering().regs {
		state = append(state, *f.u64(r))
	}
	return state
}

// AppendState implements [sched.Inspector].
func (m *machine) AppendState(state []uint64) (_ []uint64, complete bool) {
	state, complete = m.beginState(state)
	for i := range m.w.GroupSize() {
		it := m.w.Item(i)
		f := m.frameOf(it)
		state = append(state, *f.u64(resumeAt), uint64(it.State))
		state = m.appendFrame(state, f)
	}
	return state, complete
}

// refuel lets a loop go on, unless it will not end or has run for too long.
func (m *machine) refuel(f frame, in *instr) {
	w := m.w
	if m.spent == 0 {
		m.cycle = sched.Cycle{}
	}
	m.spent += m.firstFuel + 1
	switch limit := w.Launch.Limits.Iterations; {
	case w.Launch.Stopping.Load():
		w.Interrupt()
	case m.spent > limit:
		w.Stuck(fmt.Sprintf("%v has made over %s without waiting or returning: %s", w.Current, words.Count(limit, "iteration"), sched.MayNeverEnd))
	case sched.IsDue(m.spent/(m.firstFuel+1)) && m.Outlasts(w.Current):
		w.Stuck(sched.DescribeOutlasting(w.Current))
	case m.repeats(f, in):
		w.Stuck(fmt.Sprintf("%v keeps going round this loop, and nothing that could end it changes", w.Current))
	default:
		m.fuel = m.firstFuel
	}
}

// repeats reports whether the running work-item, at in, is proved to be in a cycle.
func (m *machine) repeats(f frame, in *instr) bool {
	state, complete := m.beginState(m.state[:0])
	if !complete {
		return false
	}
	state = append(state, uint64(m.offsetOf(in)))
	m.state = m.appendFrame(state, f)
	return m.w.Repeats(&m.cycle, m.state)
}
