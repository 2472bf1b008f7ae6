package check_test

import (
	"flag"
	"maps"
	"testing"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/exec/interp"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

var programs = flag.Uint64("programs", 3000, "how many random programs to judge")

// oracle follows rule 6 to the letter. It keeps every event, each with the set of all
// that happen before it, and tells every byte apart.
type oracle struct {
	latest    []*record           // their values are read once they have been written
	past      map[int]eventSet    // of each work-item
	sequences map[place][]*record // the atomic writes that a read of a byte reads from
	accesses  map[place][]*record
}

type eventSet map[*record]bool

// place is a byte.
type place struct {
	array         string
	group, offset int
}

// record is an access to a byte, or a fence.
type record struct {
	past                  eventSet
	fence, writes, atomic bool
	readsFrom             []*record
	value                 byte
	address               *byte
}

// witness is the oracle's listener and watcher.
type witness struct {
	*oracle
	w *sched.Worker
	r *memory.Region
}

// arrayOf returns one name for the buffers that may share memory.
func arrayOf(name string) string {
	if name == "Halves" || name == "Bytes" {
		return "A"
	}
	return name
}

func (o *oracle) settle() {
	for _, e := range o.latest {
		if !e.fence {
			e.value = *e.address
		}
	}
	o.latest = nil
}

func (x witness) Watch(r *memory.Region) sched.Watcher {
	if r.Name == "Steps" {
		return nil
	}
	return witness{x.oracle, x.w, r}
}

func (x witness) BeginGroup() { x.settle() }
func (x witness) EndGroup()   { x.settle() }
func (x witness) Barrier()    { x.SubGroupBarrier(0, 1<<x.w.GroupSize()-1) }

func (x witness) GridBarrier() {
	all := eventSet{}
	for item := range x.w.GlobalSize[0] {
		maps.Copy(all, x.past[item])
		x.past[item] = all
	}
}

func (x witness) SubGroupBarrier(first int, mask uint64) {
	all := eventSet{}
	for lane := range 64 {
		if item := x.w.Origin[0] + first + lane; mask>>lane&1 == 1 {
			maps.Copy(all, x.past[item])
			x.past[item] = all
		}
	}
}

// note adds the events of one step of the running work-item. A set never changes once an event has it.
func (x witness) note(past eventSet, events ...*record) {
	x.settle()
	next := eventSet{}
	maps.Copy(next, past)
	for _, e := range events {
		e.past = past
		next[e] = true
	}
	x.past[x.w.Current.GlobalID(0)] = next
	x.latest = events
}

// Fence comes after each fence that happens before a write, if a read of that write happens before it.
func (x witness) Fence(ir.Scope) {
	before, past := x.past[x.w.Current.GlobalID(0)], eventSet{}
	maps.Copy(past, before)
	for read := range before {
		for _, write := range read.readsFrom {
			for e := range write.past {
				if e.fence && !past[e] {
					past[e] = true
					maps.Copy(past, e.past)
				}
			}
		}
	}
	x.note(past, &record{fence: true})
}

// access notes one to each byte of an element.
func (x witness) access(index int, reads, writes, atomic bool) {
	var events []*record
	for i := range x.r.Elem.Size {
		at := place{array: arrayOf(x.r.Name), offset: index*x.r.Elem.Size + i}
		if x.r.Local {
			at.group = x.w.Group
		}
		e := &record{writes: writes, atomic: atomic, address: (*byte)(unsafe.Add(x.r.Base, at.offset))}
		if !reads {
			x.sequences[at] = nil
		}
		if atomic {
			e.readsFrom = x.sequences[at]
		}
		if atomic && writes {
			x.sequences[at] = append(x.sequences[at], e)
		}
		x.accesses[at] = append(x.accesses[at], e)
		events = append(events, e)
	}
	x.note(x.past[x.w.Current.GlobalID(0)], events...)
}

func (x witness) Access(a sched.Access, index int) {
	x.access(index, a == sched.Read, a == sched.Write, false)
}

func (x witness) Atomic(a *sched.AtomicAccess) {
	x.access(a.Index, a.Op != ir.AtomicStore, a.Writes, true)
}

// verdicts has the worst that each array has.
type verdicts map[string]finding.Kind

func (v verdicts) add(array string, kind finding.Kind) {
	if v[array] != finding.Race {
		v[array] = kind
	}
}

// addRaces adds those of another order, and reports whether it has any.
func (v verdicts) addRaces(other verdicts) (found bool) {
	for array, kind := range other {
		if kind == finding.Race {
			v[array], found = kind, true
		}
	}
	return found
}

func (o *oracle) verdicts() verdicts {
	v := verdicts{}
	for at, records := range o.accesses {
		for i, b := range records {
			for _, a := range records[:i] {
				switch {
				case b.past[a], !a.writes && !b.writes, a.atomic && b.atomic:
				case a.writes && b.writes && !a.atomic && !b.atomic && a.value == b.value:
					v.add(at.array, finding.SameValueWrite)
				default:
					v.add(at.array, finding.Race)
				}
			}
		}
	}
	return v
}

// consult returns the oracle's verdicts on one schedule of a program.
func consult(t *testing.T, compiled *interp.Program, p *program, seed uint64) verdicts {
	t.Helper()
	o := &oracle{past: map[int]eventSet{}, sequences: map[place][]*record{}, accesses: map[place][]*record{}}
	run, config := bind(compiled, p.job(t), seed)
	config.Sequential = true
	config.Observer = func(w *sched.Worker) sched.Listener { return witness{o, w, nil} }
	findings, err := run(t.Context(), config)
	if err != nil || findings != nil {
		t.Fatal(findings, err)
	}
	return o.verdicts()
}

// expectVerdicts checks a program with each engine.
func expectVerdicts(t *testing.T, p *program, seed uint64, want verdicts) {
	t.Helper()
	for _, native := range []bool{false, true} {
		report, err := p.job(t).Run(t.Context(), emu.Reference{Native: native, Seed: seed})
		got := verdicts{}
		for _, f := range report.Findings {
			got.add(arrayOf(f.Buffer), f.Kind)
		}
		if emu.Failure(err) != nil || !maps.Equal(got, want) {
			t.Fatalf("%+v with seed %d: got %v, %v; want %v", *p, seed, report.Findings, err, want)
		}
	}
}

// addOtherOrders adds to the verdicts on the reference's own schedule, as the checker does:
// unless that has a race, the races of the first other order with any. It reports whether there is one.
func (v verdicts) addOtherOrders(orders ...func() verdicts) bool {
	if v.addRaces(v) {
		return false
	}
	for _, order := range orders {
		if v.addRaces(order()) {
			return true
		}
	}
	return false
}

// TestVerdictsEqualTheOracle gives one program in four to two holders of a lock.
func TestVerdictsEqualTheOracle(t *testing.T) {
	compiled := compile(t, "programs_test.go", "obey", nil)
	under := func(p *program, seed uint64) func() verdicts {
		return func() verdicts { return consult(t, compiled, p, seed) }
	}
	seen := map[string]int{}
	for n := range *programs {
		p := randomProgram(n)
		seed := [...]uint64{0, n, emu.Reverse, 0}[n%4]
		family, others := "hand-offs", []func() verdicts{under(p, emu.Reverse), under(p, 1)}
		if n%4 == 3 {
			var swapped *program
			p, swapped = lockHolders(n)
			family, others = "locks", []func() verdicts{under(swapped, 0)}
		}
		want := consult(t, compiled, p, seed)
		if seed == 0 && want.addOtherOrders(others...) {
			seen[family+" in another order"]++
		}
		seen[family+": "+string(want["A"])]++
		expectVerdicts(t, p, seed, want)
	}
	if len(seen) != 2*4 {
		t.Errorf("the programs do not cover every verdict: %v", seen)
	}
	t.Log(seen)
}
