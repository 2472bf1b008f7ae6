package sched

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/finding"
	"github.com/gridemu/gridemu/internal/words"
)

// Worker runs work-groups, one at a time, in passes. A pass gives one turn to
// each work-item that can run; between passes, those that wait are released.
//
// A worker is a state machine with no stack of its own, so an engine may call
// it from any goroutine, though from only one at a time.
type Worker struct {
	Launch  *Launch
	Engine  Engine
	Buffers []*View // one for each of Config.Buffers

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

	id         int
	group, end int // the current work-group, and the end of the run of them claimed
	size       grid.WorkDimensions
	hasTurn    bool
	random     *rand.Rand // nil without a seed

	items   []Item
	all     []*Item // points to each of items
	queue   []*Item // this pass
	cursor  int     // into queue
	scratch []*Item // backs queue, unless that is all

	stops      int    // work-items that stopped to wait in this pass
	arrived    int    // work-items at a barrier
	place      uint64 // where the first of them is
	apart      bool   // some are elsewhere
	collecting int    // work-items at a collective
	failed     bool
	phase      int // counts barriers and work-groups
	steps      int // since the work-group last made progress

	lanes  []Exchange // by Item.Index
	locals []*View
	inUse  int // how many locals this work-group has asked for
}

func newWorker(l *Launch, id int) *Worker {
	r := &l.Range
	w := &Worker{
		Launch:     l,
		GlobalSize: sizes(r.Global),
		NumGroups:  sizes(l.groups),
		Offset:     Axes{r.Offset[0], r.Offset[1], r.Offset[2]},
		Width:      r.SubGroup,
		id:         id,
		Buffers:    make([]*View, len(l.Buffers)),
	}
	if l.Seed != 0 {
		w.random = rand.New(rand.NewPCG(l.Seed, uint64(id)+1))
	}
	_, largest := r.Group([3]int{})
	w.items, w.all = make([]Item, volume(largest)), make([]*Item, volume(largest))
	for i := range w.items {
		w.items[i].Worker, w.items[i].Index = w, i
		w.all[i] = &w.items[i]
	}
	for i, region := range l.Buffers {
		w.Buffers[i] = w.newView(region)
	}
	return w
}

func sizes(d grid.WorkDimensions) Axes { return Axes{d.X, d.Y, d.Z, 1} }

// Capacity returns the number of work-items in the largest work-group.
func (w *Worker) Capacity() int { return cap(w.items) }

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
	if w.group++; w.group >= w.end {
		w.hasTurn = false
		if w.group, w.end = l.order.claim(w.id); w.group >= w.end {
			return false
		}
	}
	id := l.groups.Coordinates(w.group)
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
	w.arrived, w.apart, w.collecting, w.steps, w.inUse = 0, false, 0, 0, 0
	w.phase++
	w.Started++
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
	}
	w.queue, w.cursor, w.stops = queue, 0, 0
}

// nextPass starts the work-group's next pass, unless the work-group has ended.
func (w *Worker) nextPass() bool {
	w.Starting = false
	if w.Abandoning || !w.failed && w.stops+w.arrived+w.collecting == 0 {
		return false
	}
	if w.stops < len(w.queue) {
		w.steps = 0 // a work-item returned
	}
	w.steps++

	var next []*Item
	switch {
	case w.failed:
	case w.Launch.Stopping.Load():
		w.interrupted(w.firstWaiting())
	case w.steps > w.Launch.MaxSteps:
		w.reportNoProgress()
	case w.arrived == len(w.items) && !w.apart:
		w.arrived = 0
		w.phase++
		next = w.all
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
		yielded, collecting := false, false
		for _, it := range lanes {
			if it.State == Yielded {
				w.scratch = append(w.scratch, it)
				yielded = true
			}
			collecting = collecting || it.State == AtCollective
		}
		if collecting && !yielded && w.completeCollective(lanes) {
			w.scratch = append(w.scratch, lanes...)
			w.collecting -= len(lanes)
		}
	}
	return w.scratch
}

// abandon gives up the work-group, and returns its work-items that still wait.
func (w *Worker) abandon() []*Item {
	w.Abandoning = true
	if w.AwaitTurn() {
		w.Launch.abandoned = true
	}
	return slices.DeleteFunc(slices.Clone(w.all), func(it *Item) bool { return !it.waiting() })
}

func (w *Worker) firstWaiting() *Item { return w.all[slices.IndexFunc(w.all, (*Item).waiting)] }

// reportNoProgress ends the launch, since each later work-group might take as
// long to be found stuck. Waiting on one that was given up is no bug of its own.
func (w *Worker) reportNoProgress() {
	it := w.firstWaiting()
	why := "keeps coming back here: the loop may never end"
	if i := slices.IndexFunc(w.all, func(it *Item) bool { return it.State == Yielded }); i >= 0 {
		it, why = w.all[i], "waits for a value that nothing writes: a work-group may wait on lower work-groups, never on higher ones"
	}
	w.stopStuck(it, fmt.Sprintf("after %s without progress, %v %s", words.Count(w.Launch.MaxSteps, "step"), it, why))
}

func (w *Worker) stopStuck(it *Item, message string) {
	if w.AwaitTurn() && !w.Launch.abandoned && !w.failed {
		w.Report(finding.Finding{Kind: finding.NoProgress, Sites: []finding.Site{w.site(it)}, Message: message})
	}
	w.Launch.Stop()
	w.interrupted(it)
}

// Stuck ends the launch because the running work-item makes no progress.
func (w *Worker) Stuck(message string) {
	w.stopStuck(w.Current, message)
	w.Interrupt()
}

// AwaitTurn returns when the work-group may do something whose order among
// work-groups matters. It returns false if the launch is stopping.
func (w *Worker) AwaitTurn() bool {
	if !w.hasTurn {
		w.hasTurn = w.Launch.order.await(w.id)
	}
	return w.hasTurn && !w.Launch.Stopping.Load()
}
