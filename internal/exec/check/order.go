package check

import (
	"math/bits"

	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// group is what the judge knows of a work-group's order.
//
// A clock may have a time for a work-item, and one for its whole work-group.
// An access that was made before either is ordered before whoever has the clock.
type group struct {
	*clocks
	number, size int
	time         uint64 // advances at each event that orders something
	lastBarrier  uint64
	lastFence    uint64
	ended        bool
	hasAtomics   bool

	ids    []int       // in clocks: of each work-item, and last of the group; 0 until needed
	common knowledge   // of all of its work-items
	items  []knowledge // what each has beyond that; nil until one has any
	near   *nearby
}

// knowledge is what is ordered before a work-item. A barrier pools all of it, since the
// fences of a hand-off need not be made by the work-items that make its atomics.
type knowledge struct {
	known    *clock // the accesses that are
	released *clock // those before the fences that are: an atomic write passes these on
	pending  *clock // what the atomic reads that are have found: it is known after the next fence
}

// nearby is the order that fences of the work-group's scope pass on. It is kept only for a kernel that has some.
type nearby struct {
	common  knowledge // as a group's, but nothing in it is known
	items   []knowledge
	carries map[*history]*clock
}

// moment is when a work-item did something. An item of -1 is the whole work-group.
type moment struct {
	group *group
	time  uint64
	item  int
}

func newGroup(w *sched.Worker, cs *clocks) *group {
	g := &group{clocks: cs, number: w.Group, size: w.GroupSize(), time: cs.tick()}
	if w.Launch.GroupFences {
		g.near = &nearby{items: make([]knowledge, g.size), carries: map[*history]*clock{}}
	}
	return g
}

// clockOf returns the clock with one time of a work-item, or for the group's size, of the group.
func (g *group) clockOf(item int, time uint64) *clock {
	if g.ids == nil {
		g.ids = make([]int, g.size+1)
	}
	if g.ids[item] == 0 {
		g.ids[item] = g.newID()
	}
	return g.single(g.ids[item], time)
}

func (g *group) item(i int) *knowledge {
	if g.items == nil {
		g.items = make([]knowledge, g.size)
	}
	return &g.items[i]
}

func (g *group) end() {
	g.ended = true
	g.common, g.items, g.near = knowledge{}, nil, nil
}

// pool adds to what is in k.
func (g *group) pool(k *knowledge, more knowledge) {
	k.known = g.join(k.known, more.known)
	k.released = g.join(k.released, more.released)
	k.pending = g.join(k.pending, more.pending)
}

func (g *group) barrier() {
	g.time = g.tick()
	g.lastBarrier = g.time
	g.poolAll(&g.common, g.items)
	if g.near != nil {
		g.poolAll(&g.near.common, g.near.items)
	}
}

func (g *group) poolAll(common *knowledge, items []knowledge) {
	for _, it := range items {
		g.pool(common, it)
	}
	clear(items)
}

func (g *group) orderAll() { g.lastGridBarrier = g.tick() }

// meet orders the lanes in mask.
func (g *group) meet(first int, mask uint64) {
	g.time = g.tick()
	var all, near knowledge
	for rest := mask; rest != 0; rest &= rest - 1 {
		i := first + bits.TrailingZeros64(rest)
		g.pool(&all, *g.item(i))
		all.known = g.join(all.known, g.clockOf(i, g.time))
		if g.near != nil {
			g.pool(&near, g.near.items[i])
		}
	}
	for rest := mask; rest != 0; rest &= rest - 1 {
		i := first + bits.TrailingZeros64(rest)
		*g.item(i) = all
		if g.near != nil {
			g.near.items[i] = near
		}
	}
}

func (g *group) fence(i int, scope ir.Scope) {
	g.time = g.tick()
	g.lastFence = g.time
	it := g.item(i)
	if scope == ir.DeviceScope {
		it.known = g.join(g.join(it.known, it.pending), g.common.pending)
		it.pending = nil
	}
	if g.near != nil {
		it.known = g.join(g.join(it.known, g.near.items[i].pending), g.near.common.pending)
	}
	own := g.clockOf(i, g.time)
	if g.lastBarrier > 0 {
		own = g.join(own, g.clockOf(g.size, g.lastBarrier))
	}
	released := g.join(g.join(g.common.known, it.known), own)
	if scope == ir.DeviceScope {
		it.released = released
	}
	if g.near != nil {
		g.near.items[i] = knowledge{released: released}
	}
}

// atomic passes clocks through an element.
func (g *group) atomic(h *history, i int, a access) {
	h.carries = g.pass(h.carries, g.item(i), &g.common, a)
	carries := h.carries
	if g.near != nil {
		carries = g.pass(g.near.carries[h], &g.near.items[i], &g.near.common, a)
		g.near.carries[h] = carries
	}
	h.handsOff = h.handsOff || a.writes && (h.carries != nil || carries != nil)
}

// pass returns what an element carries after a work-item's atomic.
func (g *group) pass(carries *clock, it, common *knowledge, a access) *clock {
	if a.reads {
		it.pending = g.join(it.pending, carries)
	} else {
		carries = nil
	}
	if a.writes {
		carries = g.join(g.join(carries, it.released), common.released)
	}
	return carries
}

// isPending reports whether m would be ordered before what work-item i of g does now, had that made a fence.
func (m moment) isPending(g *group, i int) bool {
	return g.has(g.common.pending, m, exact) || g.items != nil && g.has(g.items[i].pending, m, exact)
}

// before reports whether m is ordered before what work-item i of g does now, and
// whether that holds for all of g.
func (m moment) before(g *group, i int, effort effort) (ordered, forAll bool) {
	if m.time < g.lastGridBarrier || m.group == g && m.time < g.lastBarrier || g.has(g.common.known, m, effort) {
		return true, true
	}
	return m.group == g && m.item == i || g.items != nil && g.has(g.items[i].known, m, effort), false
}

func (m moment) isIn(c *clock) bool {
	ids := m.group.ids
	return c.at(ids[m.group.size]) > m.time || m.item >= 0 && c.at(ids[m.item]) > m.time
}

// isBeyondReach reports whether nothing that is yet to happen can be ordered after m.
func (m moment) isBeyondReach() bool {
	return m.group.ended && m.time >= max(m.group.lastFence, m.group.lastGridBarrier)
}
