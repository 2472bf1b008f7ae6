package sched

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/finding"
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

func (w *Worker) reportDivergence() {
	w.reportApart(finding.BarrierDivergence, w.all, AtBarrier, "barrier", "work-items of "+w.groupName())
}

// reportApart reports that only some of items wait together in the given state.
func (w *Worker) reportApart(kind finding.Kind, items []*Item, state State, what, who string) {
	first := items[slices.IndexFunc(items, func(it *Item) bool { return it.State == state })]
	others := slices.DeleteFunc(slices.Clone(items), first.isWith)
	other := others[0]
	f := finding.Finding{Kind: kind, Sites: []finding.Site{w.site(first)}}
	instead := "returned without reaching it"
	if other.waiting() {
		f.Sites = append(f.Sites, w.site(other))
		switch here, there := f.Sites[0], f.Sites[1]; {
		case here.Position != there.Position:
			instead = fmt.Sprintf("waits at %v instead", there.Position)
		case !slices.Equal(here.Callers, there.Callers):
			instead = "reached it through other calls"
		default:
			instead = "waits elsewhere on this line"
		}
	}
	f.Message = fmt.Sprintf("only %d of the %d %s reached this %s together: %s %s",
		len(items)-len(others), len(items), who, what, other.name(), instead)
	w.Report(f)
	w.failed = true
}

// isWith reports whether two work-items wait at the same place.
func (it *Item) isWith(other *Item) bool { return it.State == other.State && it.place == other.place }
