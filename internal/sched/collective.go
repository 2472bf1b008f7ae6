package sched

import (
	"fmt"

	"github.com/gridemu/gridemu/internal/finding"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/words"
)

// Exchange is one lane's part in a collective.
type Exchange struct {
	Op      ir.CollectiveOp
	Operand int      // a shuffle's lane, distance or mask; a vote's 0 or 1
	Sent    []uint64 // a shuffle's value
	Got     []uint64 // a shuffle's result
	Votes   uint64   // a vote's result
}

// Exchange returns where a work-item puts its operands and finds its result.
func (w *Worker) Exchange(it *Item) *Exchange {
	if w.lanes == nil {
		w.lanes = make([]Exchange, w.Capacity())
	}
	return &w.lanes[it.Index]
}

// Collective makes the running work-item wait for its sub-group, to do what is
// in its Exchange. For place, see [Worker.Barrier].
func (w *Worker) Collective(place uint64) {
	op := w.Exchange(w.Current).Op
	w.Current.State, w.Current.place = AtCollective, place<<3|uint64(op)
	w.collecting++
	w.stops++
}

// completeCollective gives its result to each lane of a sub-group in which none
// can run, or reports why it cannot.
func (w *Worker) completeCollective(lanes []*Item) bool {
	first := lanes[0]
	for _, it := range lanes {
		if !it.isWith(first) {
			who := fmt.Sprintf("lanes of sub-group %d of %s", first.Index/w.Width, w.groupName())
			w.reportApart(finding.SubGroup, lanes, AtCollective, "collective", who)
			return false
		}
	}
	parts := w.lanes[first.Index:][:len(lanes)]
	if parts[0].Op < ir.Shuffle {
		vote(parts)
		return true
	}
	for lane := range parts {
		p := &parts[lane]
		source := p.source(lane, w.Width)
		if source >= len(parts) {
			w.Report(finding.Finding{
				Kind:  finding.SubGroup,
				Sites: []finding.Site{w.site(lanes[lane])},
				Message: fmt.Sprintf("%v shuffles from lane %d, but its sub-group is short and has only %s",
					lanes[lane], source, words.Count(len(parts), "lane")),
			})
			w.failed = true
			continue
		}
		p.Got = append(p.Got[:0], parts[source].Sent...)
	}
	return !w.failed
}

// source returns the lane that a shuffle reads.
func (e *Exchange) source(lane, width int) int {
	var source int
	switch e.Op {
	case ir.ShuffleUp:
		source = lane - e.Operand
	case ir.ShuffleDown:
		source = lane + e.Operand
	case ir.ShuffleXor:
		source = lane ^ e.Operand
	default:
		source = e.Operand & (width - 1)
	}
	if source < 0 || source >= width {
		return lane
	}
	return source
}

func vote(parts []Exchange) {
	var votes uint64
	for lane := range parts {
		votes |= uint64(parts[lane].Operand&1) << lane
	}
	switch op := parts[0].Op; {
	case op == ir.All && votes != 1<<len(parts)-1:
		votes = 0
	case op != ir.Ballot:
		votes = min(votes, 1)
	}
	for lane := range parts {
		parts[lane].Votes = votes
	}
}
