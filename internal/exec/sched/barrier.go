package sched

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/ir"
)

// Barrier makes the running work-item wait for its work-group. Work-items are
// at the same barrier if the engine gives them the same place.
func (w *Worker) Barrier(place uint64) {
	w.Current.State, w.Current.place = AtBarrier, place
	if w.arrived == 0 {
		w.place = place
	} else if place != w.place {
		w.apart = true
	}
	w.arrived++
	w.stops++
}

func (w *Worker) passBarrier(items []*Item) []*Item {
	if w.atGridBarrier && !w.passGridBarrier() {
		return nil
	}
	w.arrived = 0
	w.listener.Barrier()
	return items
}

// Fence tells the observer of the running work-item's fence. There is nothing
// to order, since work-groups take turns at atomics.
func (w *Worker) Fence(scope ir.Scope) { w.listener.Fence(scope) }

func (w *Worker) reportDivergence() {
	first := w.firstWaiting()
	expected := w.all
	if w.Launch.ExcuseReturned {
		expected = w.waiting()
	}
	others := slices.DeleteFunc(slices.Clone(expected), first.isWith)
	w.reportApart(finding.BarrierDivergence, first, others[0],
		fmt.Sprintf("only %d of the %d work-items of %s reached this barrier together", len(expected)-len(others), len(expected), w.groupName()))
}

// reportApart reports that other does not wait with first.
func (w *Worker) reportApart(kind finding.Kind, first, other *Item, count string) {
	f := finding.Finding{Kind: kind, Sites: []finding.Site{w.site(first)}}
	instead := "returned without reaching it"
	if other.waiting() {
		f.Sites = append(f.Sites, w.site(other))
		switch here, there := f.Sites[0], f.Sites[1]; {
		case first.isWith(other):
			instead = fmt.Sprintf("gives another mask, %#x", w.lanes[other.Index].Mask)
		case here.Position != there.Position:
			instead = fmt.Sprintf("waits at %v instead", there.Position)
		case !slices.Equal(here.Callers, there.Callers):
			instead = "reached it through other calls"
		default:
			instead = "is in another iteration of a loop, or elsewhere on this line"
		}
	}
	f.Message = fmt.Sprintf("%s: %s %s", count, other.name(), instead)
	w.Report(f)
	w.failed = true
}

// isWith reports whether two work-items wait at the same place.
func (it *Item) isWith(other *Item) bool { return it.State == other.State && it.place == other.place }
