package sched

import (
	"math/rand/v2"
	"slices"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/exec/dispatch"
)

// Worker runs work-groups, one at a time, in passes. A pass gives one turn to
// each work-item that can run; between passes, those that wait are released.
//
// A worker is a state machine with no stack of its own, so an engine may call
// it from any goroutine, though from only one at a time.
type Worker struct {
	Launch   *Launch
	Engine   Engine
	Buffers  []*View  // one for each of Config.Buffers
	Narrator Narrator // nil unless the launch is narrated

	// Err is for an engine that cannot go on, through no fault of the kernel. It must stop the launch too.
	Err error

	// OnIndex, unless it is nil, returns what to add to the message of an index that is out of bounds.
	OnIndex func() string

	// Current is the work-item that Next last returned.
	Current *Item
	// Started counts the work-groups that this worker has started.
	Started int
	// Starting is set in a work-group's first pass.
	Starting bool
	// Abandoning is set in the last pass of a work-group that is given up. It
	// hands out those that wait only so that the engine can release them.
	Abandoning bool

	GroupID, Origin, LocalSize    Axes // of the current work-group
	GlobalSize, NumGroups, Offset Axes
	Width                         int // of a sub-group

	ID    int // from 0 to below the launch's Workers; or for one that a grid barrier adds, that plus its first work-group
	Group int // the linear id of the current work-group
	// Passes counts this worker's passes, and Changes its atomics that changed memory.
	Passes, Changes int

	listener    Listener
	seat        int       // its place in the launch's order
	end         int       // of the run of work-groups claimed
	resume      chan post // nil until it has waited at a grid barrier
	inGroup     bool
	pollCost    int // of a round with polls, in steps
	changesSeen int // the launch's, at this worker's last global atomic
	size        grid.WorkDimensions
	hasTurn     bool
	joined      bool       // the last atomic is one with the next
	random      *rand.Rand // nil unless the seed shuffles
	stint       stint

	*roster
	queue   []*Item // this pass
	cursor  int     // into queue
	scratch []*Item // backs queue, unless that is all

	stops         int    // work-items that stopped to wait in this pass
	yields        int    // those of them that can go on at once
	arrived       int    // work-items at a barrier
	place         uint64 // where the first of them is
	apart         bool   // some are elsewhere
	atGridBarrier bool
	collecting    int // work-items at a collective
	failed        bool
	progress      progress
	state         []uint64 // room for an [Inspector]
	warnings      []warning

	lanes   []Exchange // by Item.Index
	sources *sourceCache
	locals  []*View
	room    dispatch.LocalMemory
	inUse   int // how many locals this work-group has asked for
}

func newWorker(l *Launch, id int, p post) *Worker {
	r := &l.Range
	w := &Worker{
		Launch:     l,
		GlobalSize: sizes(r.Global),
		NumGroups:  sizes(l.groups),
		Offset:     Axes{r.Offset[0], r.Offset[1], r.Offset[2]},
		Width:      r.SubGroup,
		ID:         id,
		Group:      p.group - 1,
		listener:   NopListener{},
		Buffers:    make([]*View, len(l.Buffers)),
	}
	w.take(p)
	if w.pollCost = 1; l.Seed != 0 {
		w.pollCost += l.Limits.Steps >> 18 // a seeded poll takes a hundred times as long
	}
	if l.Seed != 0 && l.Seed != Reverse {
		w.random = rand.New(rand.NewPCG(l.Seed, uint64(id)+1))
	}
	_, largest := r.Group([3]int{})
	w.acquireItems(volume(largest))
	if l.Observer != nil {
		w.listener = l.Observer(w)
	}
	if l.Narration != nil {
		w.Narrator = w.listener.(Narrator)
	}
	for i, region := range l.Buffers {
		w.Buffers[i] = w.newView(region)
	}
	return w
}

func sizes(d grid.WorkDimensions) Axes { return Axes{d.X, d.Y, d.Z, 1} }

// Capacity returns the number of work-items in the largest work-group.
func (w *Worker) Capacity() int { return w.capacity }

// GroupSize returns the number of work-items in the current work-group.
func (w *Worker) GroupSize() int { return len(w.items) }

// Next returns the work-item to run now, or nil when the worker is done.
func (w *Worker) Next() *Item {
	if w.cursor >= len(w.queue) && !w.nextPass() && !w.nextGroup() {
		w.Current = nil
		return nil
	}
	return w.NextInPass()
}

// NextInPass is the part of Next that inlines. It returns nil, and does nothing,
// at the end of a pass.
func (w *Worker) NextInPass() *Item {
	if w.cursor >= len(w.queue) {
		return nil
	}
	it := w.queue[w.cursor]
	w.cursor++
	it.State = Running
	w.Current = it
	return it
}

// nextGroup starts the next work-group, if there is one.
func (w *Worker) nextGroup() bool {
	l := w.Launch
	if w.inGroup {
		w.inGroup = false
		w.listener.EndGroup()
		w.reportWarnings()
	}
	if w.resume != nil {
		l.fill(w.nextPost())
		return false
	}
	if w.Group++; w.Group >= w.end {
		p, ok := l.claim(w.seat)
		if !ok {
			return false
		}
		w.Group = p.group
		w.take(p)
	}
	id := l.groups.Coordinates(w.Group)
	origin, size := l.Range.Group(id)
	w.GroupID, w.Origin = Axes{id[0], id[1], id[2]}, Axes{origin[0], origin[1], origin[2]}
	if size != w.size {
		w.reshape(size)
	}
	if l.Stopping.Load() {
		w.items[0].State = Running
		w.interrupted(&w.items[0])
		return false
	}
	w.Starting, w.Abandoning, w.failed = true, false, false
	w.arrived, w.apart, w.atGridBarrier = 0, false, false
	w.collecting = 0
	w.inUse, w.room = 0, dispatch.LocalMemory{Limit: l.LocalBytes}
	w.progress = progress{}
	w.Started++
	w.inGroup = true
	w.listener.BeginGroup()
	w.beginPass(w.all)
	return true
}

func (w *Worker) reshape(size grid.WorkDimensions) {
	w.size, w.LocalSize = size, sizes(size)
	w.items, w.all = w.items[:volume(size)], w.all[:volume(size)]
	i := 0
	for z := range size.Z {
		for y := range size.Y {
			for x := range size.X {
				w.items[i].Local = Axes{x, y, z}
				i++
			}
		}
	}
}

func (w *Worker) beginPass(queue []*Item) {
	if w.random != nil {
		queue = slices.Clone(queue)
		w.random.Shuffle(len(queue), func(i, j int) { queue[i], queue[j] = queue[j], queue[i] })
	} else if w.Launch.Seed == Reverse {
		queue = slices.Clone(queue)
		slices.Reverse(queue)
	}
	w.queue, w.cursor, w.stops, w.yields = queue, 0, 0, 0
	w.Passes++
}

// nextPass starts the work-group's next pass, unless the work-group has ended.
func (w *Worker) nextPass() bool {
	w.Starting = false
	if w.Abandoning || !w.failed && w.stops+w.arrived+w.collecting == 0 {
		return false
	}
	var next []*Item
	switch {
	case w.failed:
	case w.Launch.Stopping.Load():
		w.interrupted(w.firstWaiting())
	case w.isStuck():
	case w.arrived == len(w.items) && !w.apart:
		next = w.passBarrier(w.all)
	case w.Launch.ExcuseReturned && w.yields+w.collecting == 0 && !w.apart:
		next = w.passBarrier(w.waiting())
	default:
		if next = w.release(); len(next) == 0 && !w.failed {
			w.reportDivergence()
		}
	}
	if len(next) == 0 || w.failed {
		next = w.abandon()
	}
	w.beginPass(next)
	return len(next) > 0
}

// release returns the work-items that yielded or whose collective is complete.
func (w *Worker) release() []*Item {
	w.scratch = w.scratch[:0]
	for lanes := range slices.Chunk(w.all, w.Width) {
		w.scratch = w.releaseLanes(w.scratch, lanes)
	}
	return w.scratch
}

// abandon gives up the work-group, and returns its work-items that still wait.
func (w *Worker) abandon() []*Item {
	w.Abandoning = true
	if w.AwaitTurn() {
		w.Launch.abandoned = true
	}
	return w.waiting()
}

func (w *Worker) waiting() []*Item {
	return slices.DeleteFunc(slices.Clone(w.all), func(it *Item) bool { return !it.waiting() })
}

func (w *Worker) firstWaiting() *Item { return w.all[slices.IndexFunc(w.all, (*Item).waiting)] }

// AwaitTurn returns when the work-group may do something whose order among
// work-groups matters. It returns false if the launch is stopping.
func (w *Worker) AwaitTurn() bool {
	if !w.hasTurn && !w.Launch.Stopping.Load() {
		w.hasTurn = w.Launch.order.await(w.seat)
	}
	return w.hasTurn && !w.Launch.Stopping.Load()
}
