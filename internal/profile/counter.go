package profile

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/finding"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/internal/sched"
	"github.com/gridemu/gridemu/internal/words"
)

// maxOpen limits the requests that some lanes have made and others may yet join.
const maxOpen = 1 << 21

// Counter is the narrator of a launch with one worker.
type Counter struct {
	sched.Deaf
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
	Line
	patterns [6]pattern // as for [Counts.traffic]
	hot      string     // the memory of its atomics
}

// team is the open requests of a sub-group.
type team struct {
	requests []request
	values   []int // for each request, one for each lane: an index, or a condition
	byKey    map[key]int
	visits   map[[2]uint64]uint64 // by place and lane, in place of iterations that the engine cannot tell
}

type key struct {
	place, iteration uint64
	region           *memory.Region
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

// Listen returns the narrator for the worker.
func (c *Counter) Listen(w *sched.Worker) sched.Narrator {
	c.w, c.places, c.lines = w, map[uint64]*tally{}, map[finding.Position]*tally{}
	c.teams = make([]team, (w.Capacity()-1)/w.Width+1)
	return c
}

// Profile returns the counts, once the launch has ended.
func (c *Counter) Profile() (*Profile, error) {
	if c.EndGroup(); c.err != nil {
		return nil, c.err
	}
	p := &Profile{Lines: []Line{}}
	for _, at := range slices.SortedFunc(maps.Keys(c.lines), func(a, b finding.Position) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }) {
		t := c.lines[at]
		t.advise()
		p.Lines = append(p.Lines, t.Line)
		p.Total.add(&t.Counts)
	}
	return p, nil
}

func (c *Counter) tallyAt(place uint64) *tally {
	if c.places[place] == nil {
		at := c.w.Engine.Where(c.w.Current)[0]
		if c.lines[at] == nil {
			c.lines[at] = &tally{Line: Line{Position: at}}
		}
		c.places[place] = c.lines[at]
	}
	return c.places[place]
}

// join adds the running work-item to a request of its sub-group.
func (c *Counter) join(what action, region *memory.Region, value int) {
	w := c.w
	if w.Current != c.item {
		c.turnTo(w.Current)
	}
	t, lane, k := c.team, w.Current.Lane(), key{place: w.Engine.Place(), region: region}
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

func (c *Counter) start(r request) bool {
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
func (c *Counter) turnTo(it *sched.Item) {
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

func (c *Counter) isAtRest(first int) bool {
	for i := first; i < min(first+c.w.Width, c.w.GroupSize()); i++ {
		if state := c.w.Item(i).State; state == sched.Yielded || state == sched.AtCollective {
			return false
		}
	}
	return true
}

func (c *Counter) settle(t *team) {
	for i := range t.requests {
		r := &t.requests[i]
		r.count(t.values[i*c.w.Width:][:c.w.Width])
	}
	c.open -= len(t.requests)
	t.requests, t.values = t.requests[:0], t.values[:0]
	clear(t.byKey)
	clear(t.visits)
}

// count adds a complete request to its line.
func (r *request) count(values []int) {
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
		r.countAccess(active)
	}
}

// EndGroup implements [sched.Listener].
func (c *Counter) EndGroup() {
	for i := range c.teams {
		c.settle(&c.teams[i])
	}
	c.item, c.team = nil, nil
}

// Barrier implements [sched.Listener].
func (c *Counter) Barrier() {
	c.barrier.Barriers++
	c.EndGroup()
}

// Arrive implements [sched.Narrator].
func (c *Counter) Arrive() { c.barrier = c.tallyAt(c.w.Engine.Place()) }

// Collective implements [sched.Narrator].
func (c *Counter) Collective(ir.CollectiveOp, []dtype.Number, []dtype.Number) {
	c.join(collective, nil, 0)
}

// Branch implements [sched.Narrator].
func (c *Counter) Branch(holds bool) {
	value := 0
	if holds {
		value = 1
	}
	c.join(branch, nil, value)
}

// Watch implements [sched.Listener].
func (c *Counter) Watch(r *memory.Region) sched.Watcher { return &watcher{c, r} }

type watcher struct {
	*Counter
	region *memory.Region
}

func (w *watcher) Access(a sched.Access, index int) { w.join(action(a), w.region, index) }
func (w *watcher) Atomic(a sched.AtomicAccess)      { w.Access(sched.Update, a.Index) }
