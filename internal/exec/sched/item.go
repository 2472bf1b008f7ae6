package sched

import (
	"sync"
)

// State is why a work-item last stopped.
type State uint8

const (
	// Running is the state that a work-item is handed out in, so one that is
	// found in it afterwards has returned.
	Running State = iota
	// Yielded work-items made an atomic access and let the others go first.
	Yielded
	// AtBarrier work-items wait for their work-group.
	AtBarrier
	// AtCollective work-items wait for their sub-group.
	AtCollective
	// Failed work-items never run again.
	Failed
)

// Axes holds a value for each of the three axes, and a fourth for any other.
type Axes [4]int

// At returns the value for an axis.
func (a *Axes) At(axis int) int { return a[min(uint(axis), 3)] }

// Item is one work-item of the work-group that a worker is running.
type Item struct {
	Worker *Worker
	Local  Axes
	Index  int // the linear local id
	State  State

	place uint64 // where it waits; only equality has a meaning
}

// GlobalID returns the work-item's global id on an axis.
func (it *Item) GlobalID(axis int) int { return it.Worker.Origin.At(axis) + it.Local.At(axis) }

// Lane returns the work-item's index in its sub-group.
func (it *Item) Lane() int { return it.Index & (it.Worker.Width - 1) }

func (it *Item) globalID() [3]int { return [3]int{it.GlobalID(0), it.GlobalID(1), it.GlobalID(2)} }

func (it *Item) waiting() bool { return it.State != Running && it.State != Failed }

// String names the work-item, by its global id, and its work-group.
func (it *Item) String() string { return it.name() + " of " + it.Worker.groupName() }

func (it *Item) name() string { return it.Worker.Launch.NameOf(it.globalID(), [3]int(it.Local[:])) }

func (w *Worker) groupName() string {
	return "work-group " + w.Launch.Range.Format([3]int(w.GroupID[:]))
}

// Item returns the work-item of the current work-group that has a linear id.
func (w *Worker) Item(index int) *Item { return &w.items[index] }

// roster is a worker's work-items. Rosters are pooled, since making one is most of a small launch.
type roster struct {
	items    []Item
	all      []*Item // points to each of items
	capacity int
}

var rosters sync.Pool

func (w *Worker) acquireItems(n int) {
	w.roster, _ = rosters.Get().(*roster)
	if w.roster == nil || cap(w.items) < n {
		w.roster = &roster{items: make([]Item, n), all: make([]*Item, n)}
		for i := range w.items {
			w.all[i] = &w.items[i]
		}
	}
	w.items, w.all, w.capacity = w.items[:n], w.all[:n], n
	for i := range w.items {
		w.items[i].Worker, w.items[i].Index = w, i
	}
}

func (w *Worker) releaseItems() {
	clear(w.items[:w.capacity])
	rosters.Put(w.roster)
}
