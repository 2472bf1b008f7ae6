package check

import (
	"math/bits"

	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// word is the screen's state of an element: flags, and above them a stamp that
// says which worker and work-item last accessed it, and when.
//
// There are three scopes, each with its units: the work-groups of the launch, the
// sub-groups since the last barrier, and the lanes since their last sub-group
// barrier. For each scope the flags have the kinds of access that the stamp's own
// unit has made, and those that the other units have.
type word = uint64

// The kinds of access. Two conflict if one has the plain bit and the other the atomic bit.
const (
	plain  word             = 1 << iota // a read
	shared                              // an atomic that commutes with the others
	sole   = plain | shared             // a write
)

const (
	ownLane     = sole
	ownSubGroup = sole << 2
	ownGroup    = sole << 4
	toOthers    = 6 // the shift from an own field to that of the other units
	otherLanes  = ownLane << toOthers
	otherSubs   = ownSubGroup << toOthers
	otherGroups = ownGroup << toOthers
	everyOwn    = 0b010101 // multiplies a kind into each own field

	written  word = 1 << 12
	suspect  word = 1 << 13
	judged   word = 1 << 14 // it was a suspect in an earlier run
	lasting       = written | suspect | judged
	flagBits      = 15
)

// probe is a kind of access, as flags.
type probe struct{ sets, conflicts word }

func probeOf(kind word, writes bool) probe {
	p := probe{kind * everyOwn, (kind>>1 | kind&1<<1) * everyOwn << toOthers}
	if writes {
		p.sets |= written
	}
	return p
}

var probes = [...]probe{sched.Read: probeOf(plain, false), sched.Write: probeOf(sole, true)}

// screen is the listener of one worker. Its stamps are already shifted above the flags.
type screen struct {
	*checker
	w       *sched.Worker
	group   *group          // the judge's
	excused map[uint64]bool // the places that may read unwritten elements

	now, tick, last        word // the stamp of work-item 0, its step, and its limit
	groupStart, phaseStart word
	laneStarts             []word // by sub-group
	itemMask, subGroupMask word
	laneBits               int
}

func (c *checker) listen(w *sched.Worker) sched.Listener {
	// The top bit sets apart the workers that a grid barrier adds. Each has few work-groups, so needs less time.
	id, workerShift := word(w.ID), 63-bits.Len(uint(w.Launch.Workers-1))
	if w.ID >= w.Launch.Workers {
		workerShift = 63 - bits.Len(sched.MaxResidentGroups)
		id = 1<<(63-workerShift) + id - word(w.Launch.Workers)
	}
	s := &screen{
		checker: c, w: w,
		now: id << workerShift, tick: 1 << (flagBits + bits.Len(uint(w.Capacity()-1))),
		laneStarts: make([]word, (w.Capacity()-1)/w.Width+1), laneBits: bits.TrailingZeros(uint(w.Width)),
	}
	s.last = s.now + 1<<workerShift - s.tick
	s.itemMask = s.tick - 1<<flagBits
	s.subGroupMask = s.itemMask &^ (word(w.Width)<<flagBits - 1)
	return s
}

func (s *screen) advance() word {
	if s.now += s.tick; s.now == s.last {
		panic("the launch is too long to check")
	}
	return s.now
}

// after returns an element's word once the running work-item has accessed it.
// foreign is what to keep of a word from another work-group.
func (s *screen) after(old word, p probe, foreign word) word {
	item := s.w.Current.Index
	me := s.now | word(item)<<flagBits
	var flags word
	switch differs := old ^ me; {
	case old-s.groupStart >= s.now+s.tick-s.groupStart:
		flags = (old&(lasting|otherGroups) | old&ownGroup<<toOthers) & foreign
	case old < s.phaseStart:
		flags = old & (lasting | otherGroups | ownGroup)
	case differs&s.subGroupMask != 0:
		flags = old&(lasting|otherGroups|ownGroup|otherSubs) | old&ownSubGroup<<toOthers
	case old < s.laneStarts[item>>(s.laneBits&63)]:
		flags = old & (1<<flagBits - 1) &^ (ownLane | otherLanes)
	case differs&s.itemMask != 0:
		flags = old&(1<<flagBits-1)&^ownLane | old&ownLane<<toOthers
	default:
		flags = old & (1<<flagBits - 1)
	}
	if flags&p.conflicts != 0 {
		flags |= suspect
	}
	return me | flags | p.sets
}

func (s *screen) Watch(r *memory.Region) sched.Watcher {
	if r.Local {
		return withGrain(s.watchLocal(r), r)
	}
	for _, shadow := range s.shadows {
		if shadow.holds(r) {
			return withGrain(s.watchGlobal(r, shadow), r)
		}
	}
	if r.Written != nil {
		return &input{s, r}
	}
	return nil
}

func (s *screen) BeginGroup() {
	s.groupStart = s.advance()
	if s.phaseStart = s.now; s.judge != nil {
		s.group = newGroup(s.w, &s.judge.clocks)
	}
}

func (s *screen) EndGroup() { s.tell((*group).end) }

func (s *screen) Barrier() {
	s.phaseStart = s.advance()
	s.tell((*group).barrier)
}

func (s *screen) GridBarrier() {
	for _, shadow := range s.shadows {
		shadow.forgetAccesses()
	}
	s.tell((*group).orderAll)
}

func (s *screen) SubGroupBarrier(first int, mask uint64) {
	if bits.OnesCount64(mask) == min(s.w.Width, s.w.GroupSize()-first) {
		s.laneStarts[first>>s.laneBits] = s.advance()
	}
	if s.judge != nil {
		s.tell(func(g *group) { g.meet(first, mask) })
	}
}

func (s *screen) Fence(scope ir.Scope) {
	if s.judge != nil {
		s.tell(func(g *group) { g.fence(s.w.Current.Index, scope) })
	}
}

// tell passes an event that orders accesses to the judge, if there is one.
func (s *screen) tell(event func(*group)) {
	if j := s.judge; j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.settleWrite()
		event(s.group)
	}
}
