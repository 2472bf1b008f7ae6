package sched

import (
	"fmt"
	"math/bits"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// Exchange is one lane's part in a collective.
type Exchange struct {
	Op      ir.CollectiveOp
	Mask    uint64   // the lanes that take part, if they exist
	Width   int      // of a shuffle's segments
	Operand int      // a shuffle's lane, distance or mask; a vote's 0 or 1; for Active, how far on in the code it is
	Sent    []uint64 // a shuffle's value
	Got     []uint64 // a shuffle's result
	Votes   uint64   // a vote's result
	// Absent is set if a shuffle's source took no part, and says so. Got is then undefined.
	Absent func() string
}

// Exchange returns where a work-item puts its operands and finds its result.
func (w *Worker) Exchange(it *Item) *Exchange {
	if w.lanes == nil {
		w.lanes = make([]Exchange, w.Capacity())
		w.sources = new(sourceCache)
	}
	return &w.lanes[it.Index]
}

// Collective makes the running work-item wait for its sub-group, to do what is
// in its Exchange. For place, see [Worker.Barrier]. It may fail instead.
func (w *Worker) Collective(place uint64) {
	it := w.Current
	switch e := w.Exchange(it); {
	case e.Mask>>it.Lane()&1 == 0:
		w.Fail(finding.Finding{Kind: finding.SubGroup, Message: fmt.Sprintf("%v is lane %d, which is not in its own mask, %#x", it, it.Lane(), e.Mask)})
	case e.Width < 1 || e.Width > w.Width || e.Width&(e.Width-1) != 0:
		w.Fail(finding.Finding{Kind: finding.SubGroup, Message: fmt.Sprintf("%v asks for segments of %d lanes, but that must be a power of two up to %d", it, e.Width, w.Width)})
	default:
		it.State, it.place = AtCollective, place<<8|uint64(e.Op)
		w.collecting++
		w.stops++
	}
}

// releaseLanes appends to ready the lanes of a sub-group that yielded or whose
// collective is complete. If some wait for one that cannot come, it reports that.
func (w *Worker) releaseLanes(ready, lanes []*Item) []*Item {
	var present, yielded, collecting, released uint64
	for lane, it := range lanes {
		switch bit := uint64(1) << lane; it.State {
		case Yielded:
			yielded |= bit
		case AtCollective:
			collecting |= bit
		case Running:
			if w.Launch.ExcuseReturned {
				continue
			}
		default:
		}
		present |= 1 << lane
	}
	var asking uint64 // which lanes are active
	for rest := collecting; rest != 0; {
		leader := lanes[bits.TrailingZeros64(rest)]
		if w.lanes[leader.Index].Op == ir.Active {
			asking |= rest & -rest
			rest &= rest - 1
			continue
		}
		mask := w.lanes[leader.Index].Mask & present
		with := w.lanesWith(leader, lanes, present)
		if rest &^= with; with == mask && w.complete(lanes, mask) {
			released |= mask
		}
	}
	if asking != 0 && released == 0 && (yielded == 0 || w.Passes%patience == 0) {
		released = w.answerActive(lanes, asking)
	}
	if collecting != 0 && yielded|released == 0 && !w.failed {
		w.reportLanesApart(lanes, lanes[bits.TrailingZeros64(collecting)], present)
	}
	w.collecting -= bits.OnesCount64(released)
	for rest := yielded | released; rest != 0; rest &= rest - 1 {
		ready = append(ready, lanes[bits.TrailingZeros64(rest)])
	}
	return ready
}

// patience is the most passes for which lanes that ask who is active wait for others that poll.
const patience = 1 << 10

// answerActive answers and returns those that ask at the earliest place, since they may yet join the others.
func (w *Worker) answerActive(lanes []*Item, asking uint64) (active uint64) {
	parts := w.lanes[lanes[0].Index:][:len(lanes)]
	leader := bits.TrailingZeros64(asking)
	for lane := range lanes {
		if asking>>lane&1 == 1 && parts[lane].Operand < parts[leader].Operand {
			leader = lane
		}
	}
	active = w.lanesWith(lanes[leader], lanes, asking)
	for rest := active; rest != 0; rest &= rest - 1 {
		parts[bits.TrailingZeros64(rest)].Votes = active
	}
	return active
}

// lanesWith returns the lanes that wait at the leader's collective with its mask.
func (w *Worker) lanesWith(leader *Item, lanes []*Item, present uint64) (with uint64) {
	mask := w.lanes[leader.Index].Mask
	for lane, it := range lanes {
		if it.isWith(leader) && (w.lanes[it.Index].Mask^mask)&present == 0 {
			with |= 1 << lane
		}
	}
	return with
}

func (w *Worker) reportLanesApart(lanes []*Item, leader *Item, present uint64) {
	mask, with := w.lanes[leader.Index].Mask&present, w.lanesWith(leader, lanes, present)
	who := fmt.Sprintf("lanes of sub-group %d of %s", leader.Index/w.Width, w.groupName())
	if mask != present {
		who = fmt.Sprintf("lanes in mask %#x of sub-group %d of %s", mask, leader.Index/w.Width, w.groupName())
	}
	count := fmt.Sprintf("only %d of the %d %s reached this collective together", bits.OnesCount64(with), bits.OnesCount64(mask), who)
	w.reportApart(finding.SubGroup, leader, lanes[bits.TrailingZeros64(mask&^with)], count)
}

// complete gives its result to each lane in mask, or reports why it cannot.
func (w *Worker) complete(lanes []*Item, mask uint64) bool {
	parts := w.lanes[lanes[0].Index:][:len(lanes)]
	op := parts[bits.TrailingZeros64(mask)].Op
	switch {
	case op == ir.SubGroupBarrier:
		w.listener.SubGroupBarrier(lanes[0].Index, mask)
	case op.IsVote():
		vote(op, parts, mask)
	case op.IsShuffle():
		w.shuffle(lanes, parts, mask)
		return !w.failed
	default:
		panic(ir.Unhandled(op))
	}
	return true
}

func (w *Worker) shuffle(lanes []*Item, parts []Exchange, mask uint64) {
	for rest := mask; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest)
		p := &parts[lane]
		source := w.sources.of(p, lane)
		p.Absent = nil
		if mask>>source&1 == 0 {
			w.lack(lanes[lane], p, source, len(parts))
			source = lane
		}
		p.Got = append(p.Got[:0], parts[source].Sent...)
	}
}

// lack deals with a shuffle from a lane that takes no part.
func (w *Worker) lack(it *Item, p *Exchange, source, lanes int) {
	mask := p.Mask
	p.Absent = func() string {
		why := "which has returned"
		if source >= lanes {
			why = "but its sub-group is short and has only " + words.Count(lanes, "lane")
		} else if mask>>source&1 == 0 {
			why = fmt.Sprintf("which is not in its mask, %#x", mask)
		}
		return fmt.Sprintf("%v shuffles from lane %d, %s", it, source, why)
	}
	if undefined := w.Launch.Undefined; undefined != nil {
		undefined()
		return
	}
	w.Report(finding.Finding{Kind: finding.SubGroup, Sites: []finding.Site{w.site(it)}, Message: p.Absent()})
	w.failed = true
}

func vote(op ir.CollectiveOp, parts []Exchange, mask uint64) {
	var votes uint64
	for lane := range parts {
		votes |= uint64(parts[lane].Operand&1) << lane & mask
	}
	opposite, test := op.AsBallot()
	if opposite {
		votes ^= mask
	}
	if test != ir.Const {
		votes = test.Apply(dtype.Uint64, votes, 0)
	}
	for rest := mask; rest != 0; rest &= rest - 1 {
		parts[bits.TrailingZeros64(rest)].Votes = votes
	}
}
