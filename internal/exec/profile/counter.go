package profile

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gridemu/gridemu/emu/cost"
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// maxOpen limits the requests that some lanes have made and others may yet join.
const maxOpen = 1 << 21

// counter is the narrator of one worker.
type counter struct {
	sched.NopListener
	w      *sched.Worker
	places map[uint64]*tally
	lines  map[finding.Position]*tally
	teams  []team // by sub-group
	open   int
	err    error

	item    *sched.Item // the last to do something
	team    *team       // its own
	cursor  int         // where in its team's requests it is likely to be
	barrier *tally      // where it waits
}

// tally is a line's counts, with what its advice needs.
type tally struct {
	cost.Line
	patterns [6]pattern // as for [tally.traffic]
}

// team is the open requests of a sub-group.
type team struct {
	requests []request
	values   []int // for each request, one for each lane: an offset in bytes, or a condition
	byKey    map[key]int
	visits   map[[2]uint64]uint64 // by place and lane, in place of iterations that the engine cannot tell
}

type key struct {
	place, iteration uint64
	region           *memory.Region
	size             int // of each access
}

type request struct {
	key
	*tally
	what  action
	lanes uint64
}

// action is a [sched.Access], or one of these.
type action uint8

const (
	branch action = action(sched.Update) + 1 + iota
	collective
)

func (c *counter) tallyAt(place uint64) *tally {
	if c.places[place] == nil {
		at := c.w.Engine.Where(c.w.Current)[0]
		if c.lines[at] == nil {
			c.lines[at] = &tally{Line: cost.Line{Position: at}}
		}
		c.places[place] = c.lines[at]
	}
	return c.places[place]
}

// join adds the running work-item to a request of its sub-group.
func (c *counter) join(what action, region *memory.Region, size, value int) {
	w := c.w
	if w.Current != c.item {
		c.turnTo(w.Current)
	}
	t, lane, k := c.team, w.Current.Lane(), key{place: w.Engine.Place(), region: region, size: size}
	if loops, ok := w.Engine.(sched.Iterator); ok {
		k.iteration = loops.Iteration()
	} else {
		visit := [2]uint64{k.place, uint64(lane)}
		k.iteration = t.visits[visit]
		t.visits[visit]++
	}
	if c.cursor >= len(t.requests) || t.requests[c.cursor].key != k {
		var ok bool
		if c.cursor, ok = t.byKey[k]; !ok && !c.start(request{key: k, tally: c.tallyAt(k.place), what: what}) {
			return
		}
	}
	t.requests[c.cursor].lanes |= 1 << lane
	t.values[c.cursor*w.Width+lane] = value
	c.cursor++
}

func (c *counter) start(r request) bool {
	if c.open++; c.open > maxOpen {
		c.err = fmt.Errorf("%v: more than %s between two barriers cannot be profiled: give each work-item less to do", r.Position, words.Count(maxOpen, "request"))
		c.w.StopLaunch()
		return false
	}
	t := c.team
	c.cursor = len(t.requests)
	t.byKey[r.key], t.requests, t.values = c.cursor, append(t.requests, r), append(t.values, make([]int, c.w.Width)...)
	return true
}

// turnTo follows another work-item. The last one's requests are complete if none of its sub-group can go on.
func (c *counter) turnTo(it *sched.Item) {
	width := c.w.Width
	if t := &c.teams[it.Index/width]; t != c.team {
		if c.item != nil && c.isAtRest(c.item.Index&^(width-1)) {
			c.settle(c.team)
		}
		if c.team = t; t.byKey == nil {
			t.byKey, t.visits = map[key]int{}, map[[2]uint64]uint64{}
		}
	}
	c.item, c.cursor = it, 0
}

func (c *counter) isAtRest(first int) bool {
	for i := first; i < min(first+c.w.Width, c.w.GroupSize()); i++ {
		if state := c.w.Item(i).State; state == sched.Yielded || state == sched.AtCollective {
			return false
		}
	}
	return true
}

func (c *counter) settle(t *team) {
	for i := range t.requests {
		r := &t.requests[i]
		r.count(t.values[i*c.w.Width:][:c.w.Width], c.w.Group)
	}
	c.open -= len(t.requests)
	t.requests, t.values = t.requests[:0], t.values[:0]
	clear(t.byKey)
	clear(t.visits)
}

// count adds a complete request to its line.
func (r *request) count(values []int, group int) {
	var room [64]int
	active := room[:0]
	for rest := r.lanes; rest != 0; rest &= rest - 1 {
		active = append(active, values[bits.TrailingZeros64(rest)])
	}
	switch r.what {
	case collective:
		r.Collectives++
	case branch:
		r.Branches, r.Divergent = r.Branches+1, r.Divergent+slices.Max(active)-slices.Min(active)
	default:
		r.countAccess(active, group)
	}
}

func (c *counter) EndGroup() {
	for i := range c.teams {
		c.settle(&c.teams[i])
	}
	c.item, c.team = nil, nil
}

func (c *counter) Barrier() {
	c.barrier.Barriers++
	c.EndGroup()
}

func (c *counter) Arrive() { c.barrier = c.tallyAt(c.w.Engine.Place()) }

func (c *counter) Collective(ir.CollectiveOp, []dtype.Number, []dtype.Number) {
	c.join(collective, nil, 0, 0)
}

func (c *counter) Branch(holds bool) {
	value := 0
	if holds {
		value = 1
	}
	c.join(branch, nil, 0, value)
}

func (c *counter) Watch(r *memory.Region) sched.Watcher { return &watcher{c, r} }

type watcher struct {
	*counter
	region *memory.Region
}

func (w *watcher) Access(a sched.Access, index int) {
	w.AccessValue(a, index*w.region.Elem.Size, w.region.Elem)
}

func (w *watcher) AccessValue(a sched.Access, offset int, value *dtype.Layout) {
	w.join(action(a), w.region, value.Size, offset)
}

func (w *watcher) Atomic(a *sched.AtomicAccess) {
	w.join(action(sched.Update), w.region, a.Kind.Size(), a.Index*w.region.Elem.Size+int(a.Offset))
}
