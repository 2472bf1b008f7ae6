package interp

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/sched"
	"github.com/gridemu/gridemu/internal/words"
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
	writers := map[*ir.Var][]*ir.Stmt{}
	var visit func(body []*ir.Stmt, inLoop bool)
	visit = func(body []*ir.Stmt, inLoop bool) {
		for _, st := range body {
			inside := inLoop || st.Verb == ir.Loop
			for _, list := range [][]*ir.Stmt{st.Body, st.Else, st.Next} {
				visit(list, inside)
			}
			if !inside {
				continue
			}
			for _, v := range st.Vars {
				writers[v] = append(writers[v], st)
			}
			if st.Verb == ir.Store {
				s.stored = append(s.stored, aliases.Of(st.Args[0].Args[0])...)
			}
			if !slices.Contains([]ir.Verb{ir.Assign, ir.Store, ir.Atomic, ir.Call, ir.Print}, st.Verb) {
				pending = append(pending, st.Args...)
			}
			for e := range ir.Expressions([]*ir.Stmt{{Args: st.Args}}) {
				if e.Op == ir.Element || e.Op.IsCheck() { // a fault ends a loop too
					pending = append(pending, e.Args...)
				}
			}
		}
	}
	visit(k.Body, false)

	seen := map[*ir.Var]bool{}
	for i := 0; i < len(pending); i++ {
		e := pending[i]
		if pending = append(pending, e.Args...); e.Op == ir.Element {
			s.loaded = append(s.loaded, aliases.Of(e.Args[0])...)
		}
		if v := e.Var; v != nil && v.Storage == ir.Private && !seen[v] {
			seen[v] = true
			for n := range max(v.Len, 1) {
				s.regs = append(s.regs, regs[v]+reg(n*regSize))
			}
			for _, st := range writers[v] {
				pending = append(pending, st.Args...)
			}
		}
	}
	return s
}

// fingerprint starts a hash of the steering, if nothing outside the frames can change it unseen.
func (m *machine) fingerprint() (hash uint64, ok bool) {
	s := m.steering()
	if len(s.loaded) == 0 {
		return 0, true
	}
	for _, loaded := range s.loaded {
		if slices.ContainsFunc(s.stored, func(stored int) bool {
			a, b := m.arrays[loaded].view, m.arrays[stored].view
			return loaded*stored != 0 && a != nil && b != nil && a.Overlaps(b.Region)
		}) {
			return 0, false
		}
	}
	return uint64(m.w.Changes), m.w.Launch.Seed == 0
}

func (m *machine) mix(hash uint64, f frame, at uint64) uint64 {
	for _, r := range m.steering().regs {
		hash = (hash ^ hash>>32 ^ *f.u64(r)) * placeMultiplier
	}
	return (hash ^ hash>>32 ^ at) * placeMultiplier
}

// Fingerprint implements [sched.Fingerprinter].
func (m *machine) Fingerprint() (uint64, bool) {
	hash, ok := m.fingerprint()
	for i := 0; ok && i < m.w.GroupSize(); i++ {
		it := m.w.Item(i)
		f := m.frameOf(it)
		hash = m.mix(hash, f, *f.u64(resumeAt)<<8|uint64(it.State))
	}
	return hash, ok
}

// refuel lets a loop go on, unless it will not end or has run for too long.
func (m *machine) refuel(f frame, in *instr) {
	w := m.w
	if m.spent == 0 {
		m.cycle = sched.Cycle{}
	}
	m.spent += m.firstFuel + 1
	switch hash, ok := m.fingerprint(); {
	case w.Launch.Stopping.Load():
		w.Interrupt()
	case m.spent > w.Launch.Patience.Iterations:
		w.Stuck(fmt.Sprintf("%v has made over %s without waiting or returning: the loop may never end", w.Current, words.Count(w.Launch.Patience.Iterations, "iteration")))
	case ok && w.Repeats(&m.cycle, m.mix(hash, f, uint64(m.offsetOf(in)))):
		w.Stuck(fmt.Sprintf("%v keeps going round this loop, and nothing that could end it changes", w.Current))
	default:
		m.fuel = m.firstFuel
	}
}
