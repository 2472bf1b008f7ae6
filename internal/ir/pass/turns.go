package pass

import (
	"math"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/spin"
)

// spinsPerTurn is how many iterations of waiting loops a work-item makes before it lets the others on.
const spinsPerTurn = 8

// findWaits finds the loops in which a work-item may wait for another of its group, or refuses them.
func findWaits(u *unit) error {
	if u.target.Progress == TakesTurns {
		u.spins = spin.Loops(u.Kernel, u.target.Launch, u.target.Overlap)
	} else if loop := spin.Wait(u.Kernel, u.target.Launch); loop != nil {
		return spin.Refusal(loop)
	}
	return nil
}

// takeTurns gives the work-items of a group independent progress, for the sake of the loops that
// findWaits found. The kernel's only collectives must be sub-group barriers.
//
// The kernel becomes one loop of rounds. In a round, each work-item that is ready skips to the place
// where it paused, and runs until it ends, comes to a wait, or has spun for a while in one of the loops.
// The whole group then meets, and learns who is ready.
func takeTurns(u *unit) {
	k := u.Kernel
	t := &turns{
		loops: map[ir.Stmt]bool{},
		at:    &ir.Var{Name: "paused_at", Kind: dtype.Int32},
		free:  &ir.Var{Name: "free", Kind: dtype.Bool},
		ready: &ir.Var{Name: "ready", Kind: dtype.Bool},
		spins: &ir.Var{Name: "spins", Kind: dtype.Int32},
		mask:  &ir.Var{Name: "awaited", Kind: dtype.Uint64},
		to:    &ir.Var{Name: "skip_to", Kind: dtype.Int32},
	}
	for _, loop := range u.spins {
		t.loops[loop] = true
	}
	t.running = op(ir.Eq, t.to.Read(), nowhere)
	lane := unsigned(laneID(u.target.Width))
	t.alone = op(ir.Shl, ir.NewConst(dtype.Uint64, 1), lane)
	t.hasLanes = ir.Has(k.Body, ir.Is[*ir.Collective])

	start := &ir.Builder{Site: k.Site}
	for _, v := range append(scalarsOf(k.Body), t.at, t.mask, t.free) { // so that they outlast a round
		start.Set(v, ir.NewConst(v.Kind, 0))
	}
	start.Set(t.ready, ir.True)

	life := &ir.Block{Site: k.Site}
	life.Body = t.block(ir.Replace(k.Body, func(b *ir.Builder, s ir.Stmt) {
		if panics, ok := s.(*ir.Panic); ok {
			panics.Leaves = life
		} else if ir.Is[*ir.Return](s) {
			s = &ir.Jump{To: ir.End(life)}
		}
		b.Emit(s)
	}))
	turn := &ir.Builder{Site: k.Site}
	turn.Set(t.spins, number(0))
	turn.Set(t.to, t.at.Read())
	t.stop(turn, ended, ir.False, noLanes) // unless it pauses
	turn.Emit(life)

	start.Emit(t.rounds(k.Site, turn.Body))
	k.Body = start.Body
}

// ended is past every place.
var ended = number(math.MaxInt32)

// turns rewrites a kernel. The places where it pauses are numbered from 1, in the order of the text.
type turns struct {
	loops    map[ir.Stmt]bool
	hasLanes bool
	places   int

	// These are of each work-item.
	at      *ir.Var  // the place where it paused
	to      *ir.Var  // the place that it is skipping to, if any
	free    *ir.Var  // it does not need the whole group to go on from there
	mask    *ir.Var  // the lanes that it needs
	ready   *ir.Var  // it runs in the next round
	spins   *ir.Var  // in this turn
	running *ir.Expr // it is not skipping
	alone   *ir.Expr // the mask of its own lane
}

func scalarsOf(body []ir.Stmt) []*ir.Var {
	var list []*ir.Var
	seen := map[*ir.Var]bool{}
	for s := range ir.Statements(body) {
		for v := range ir.Results(s) {
			if v.Len == 0 && !seen[v] {
				seen[v] = true
				list = append(list, v)
			}
		}
	}
	return list
}

// rounds returns the outermost loop. When no work-item is ready, all that remain are at a barrier.
func (t *turns) rounds(site *ir.Site, turn []ir.Stmt) ir.Stmt {
	loop := &ir.Loop{Cond: ir.True}
	b := &ir.Builder{Site: site}
	inAny := func(name string, predicate *ir.Expr) *ir.Expr {
		answer := &ir.Var{Name: name, Kind: dtype.Bool}
		b.Emit(&ir.Barrier{Active: predicate, Any: answer})
		return answer.Read()
	}
	b.Emit(ir.When(site, t.ready.Read(), turn...))
	gathered := ir.True
	if t.hasLanes {
		answer := &ir.Var{Name: "gathered", Kind: dtype.Bool}
		b.Emit(&ir.Collective{Op: ir.Gathered, Mask: t.mask.Read(), Results: []*ir.Var{answer}})
		gathered = answer.Read()
	}
	b.Set(t.ready, op(ir.AndThen, t.free.Read(), gathered))
	remains := op(ir.Ne, t.at.Read(), ended)
	anyReady := inAny("any_ready", t.ready.Read())
	anyRemains := inAny("any_remains", remains)
	b.Emit(ir.When(site, op(ir.Not, anyRemains), &ir.Jump{Site: site, To: ir.End(loop)}))
	b.Set(t.ready, op(ir.OrElse, t.ready.Read(), op(ir.AndThen, remains, op(ir.Not, anyReady))))
	loop.Body = b.Body
	return loop
}

func (t *turns) pauses(s ir.Stmt) bool {
	return ir.Holds(s, func(s ir.Stmt) bool { return ir.IsWait(s) || t.loops[s] })
}

// isNotPast returns whether a work-item is running, or on its way to one of the places so far.
func (t *turns) isNotPast() *ir.Expr { return op(ir.Le, t.to.Read(), number(t.places)) }

func (t *turns) block(body []ir.Stmt) []ir.Stmt {
	var out []ir.Stmt
	for len(body) > 0 {
		site := ir.SiteOf(body[0])
		n := slices.IndexFunc(body, t.pauses)
		if n < 0 {
			n = len(body)
		}
		if n == 0 {
			resumable := t.statement(body[0])
			out = append(out, ir.When(site, t.isNotPast(), resumable))
			n = 1
		} else {
			out = append(out, ir.When(site, t.running, body[:n]...))
		}
		body = body[n:]
	}
	return out
}

// enters returns the condition for a running work-item, and otherwise whether it skips to one of the places so far.
func (t *turns) enters(condition *ir.Expr) *ir.Expr {
	resumes := op(ir.AndThen, op(ir.Not, t.running), t.isNotPast())
	return op(ir.OrElse, resumes, op(ir.AndThen, t.running, condition))
}

// statement rewrites one that pauses.
func (t *turns) statement(s ir.Stmt) ir.Stmt {
	switch s := s.(type) { //nolint:gochecksumtype // no other pauses
	case *ir.Barrier:
		return t.pause(s.Site, ir.False, t.alone)
	case *ir.Collective:
		return t.pause(s.Site, ir.True, s.Mask)
	case *ir.If:
		s.Then = t.block(s.Then)
		s.Cond = t.enters(s.Cond)
		s.Else = t.block(s.Else)
	case *ir.Loop:
		s.Body = t.block(s.Body)
		s.Next = t.block(s.Next)
		if t.loops[s] {
			count := ir.Set(s.Site, t.spins.Read(), op(ir.Add, t.spins.Read(), number(1)))
			pause := t.pause(s.Site, ir.True, t.alone)
			isDue := t.enters(op(ir.Ge, t.spins.Read(), number(spinsPerTurn)))
			s.Next = append(s.Next, count, ir.When(s.Site, isDue, pause))
		}
		s.Cond = t.enters(s.Cond)
	case *ir.Block:
		s.Body = t.block(s.Body)
	default:
		panic(ir.Unhandled(s))
	}
	return s
}

// pause adds a place, where a running work-item starts to skip the rest of its turn, and one that comes back goes on.
func (t *turns) pause(site *ir.Site, free, mask *ir.Expr) ir.Stmt {
	t.places++
	b := &ir.Builder{Site: site}
	t.stop(b, number(t.places), free, mask)
	b.Set(t.to, ended)
	pause := ir.When(site, t.running, b.Body...)
	pause.Else = []ir.Stmt{ir.Set(site, t.to.Read(), nowhere)}
	return pause
}

// stop notes where a work-item is, whether it can go on without the whole group, and which lanes it needs.
func (t *turns) stop(b *ir.Builder, place, free, mask *ir.Expr) {
	b.Set(t.at, place)
	b.Set(t.free, free)
	if t.hasLanes {
		b.Set(t.mask, mask)
	}
}
