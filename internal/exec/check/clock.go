package check

import "math/bits"

const (
	leafBits = 3
	leafIDs  = 1 << leafBits
)

// clock is an immutable vector clock: a Patricia tree that maps ids to times, and shares
// its parts with the clocks that it was made from. So a chain of n hand-offs takes
// n log n, not n squared. In a nil clock every time is 0.
//
// A deferred join has no bits. Its halves are its operands, and first is the last search that met it.
type clock struct {
	serial      uint64 // an older clock has a lower one
	first, bits int    // its ids are among the 1<<bits from first
	halves      [2]*clock
	times       *[leafIDs]uint64 // a leaf has these, and no halves
}

func (c *clock) covers(id int) bool { return (id^c.first)>>c.bits == 0 }

// halfOf returns which half of c an id is in.
func (c *clock) halfOf(id int) int { return id >> (c.bits - 1) & 1 }

func (c *clock) at(id int) uint64 {
	for ; c != nil && c.covers(id); c = c.halves[c.halfOf(id)] {
		if c.times != nil {
			return c.times[id-c.first]
		}
	}
	return 0
}

// clocks makes the clocks of one run.
//
// A join takes a step for each part that its operands do not share. Two things keep those
// few: of two equal parts it keeps the older, so that copies die out, and it remembers the
// costly joins of parts that really differ, since their clocks tend to meet again.
type clocks struct {
	ids             int    // the last that was given out
	serial          uint64 // counts clocks and events alike, so it is also the time
	lastGridBarrier uint64

	credit, searches int
	queue            []*clock // of a search

	maxSteps      int
	steps         int             // taken by joins, less those that are remembered
	recent, older map[pair]*clock // what is not asked for in two generations is forgotten
}

// pair is the serials of two clocks, the lower first.
type pair [2]uint64

const (
	costlySteps = 64 // a join that takes as many is remembered
	costlyBits  = 8  // a smaller clock cannot take as many
)

func (cs *clocks) tick() uint64 {
	cs.serial++
	return cs.serial
}

func (cs *clocks) newID() int {
	cs.ids++
	return cs.ids
}

// single returns the clock with one time.
func (cs *clocks) single(id int, time uint64) *clock {
	var times [leafIDs]uint64
	times[id%leafIDs] = time
	return cs.leaf(id-id%leafIDs, times)
}

func (cs *clocks) leaf(first int, times [leafIDs]uint64) *clock {
	both := new(struct {
		clock clock
		times [leafIDs]uint64
	})
	both.times = times
	both.clock = clock{serial: cs.tick(), first: first, bits: leafBits, times: &both.times}
	return &both.clock
}

func (cs *clocks) branch(bits int, halves [2]*clock) *clock {
	return &clock{serial: cs.tick(), first: halves[0].first >> bits << bits, bits: bits, halves: halves}
}

// union joins two trees. It returns nil if that takes the steps past their limit.
func (cs *clocks) union(a, b *clock) *clock {
	switch {
	case a == b:
		return a
	case cs.steps >= cs.maxSteps:
		return nil
	case a.serial > b.serial:
		a, b = b, a
	}
	cs.steps++
	if min(a.bits, b.bits) < costlyBits {
		return cs.merge(a, b)
	}
	key := pair{a.serial, b.serial}
	if both := cs.recent[key]; both != nil {
		return both
	}
	before, both := cs.steps, cs.older[key]
	if both == nil {
		both = cs.merge(a, b)
		if both == nil || cs.steps-before < costlySteps {
			return both
		}
	}
	cs.steps = before
	cs.remember(key, both)
	return both
}

func (cs *clocks) remember(key pair, both *clock) {
	if len(cs.recent) > 1024+cs.ids/64 {
		cs.older, cs.recent = cs.recent, nil
	}
	cs.recent = set(cs.recent, key, both)
}

// merge joins two clocks, of which a is the older. It returns a, or else b, if that will do.
func (cs *clocks) merge(a, b *clock) *clock {
	if a.bits < b.bits {
		a, b = b, a
	}
	halves := a.halves
	switch {
	case !a.covers(b.first):
		if a.first > b.first {
			a, b = b, a
		}
		return cs.branch(bits.Len(uint(a.first^b.first)), [2]*clock{a, b})
	case a.times != nil:
		return cs.mergeLeaves(a, b)
	case a.bits > b.bits:
		half := a.halfOf(b.first)
		halves[half] = cs.union(halves[half], b)
	default:
		halves[0] = cs.union(halves[0], b.halves[0])
		halves[1] = cs.union(halves[1], b.halves[1])
	}
	if halves[0] == nil || halves[1] == nil {
		return nil
	}
	switch halves {
	case a.halves:
		return a
	case b.halves:
		return b
	}
	return cs.branch(a.bits, halves)
}

func (cs *clocks) mergeLeaves(a, b *clock) *clock {
	var times [leafIDs]uint64
	for i := range times {
		times[i] = max(a.times[i], b.times[i])
	}
	switch times {
	case *a.times:
		return a
	case *b.times:
		return b
	}
	return cs.leaf(a.first, times)
}
