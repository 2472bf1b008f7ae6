package sched

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
)

// Inspector is an [Engine] that can show what steers its work-items.
type Inspector interface {
	// AppendState appends the values that decide what the waiting work-items do next.
	// The state is not complete if memory that may have changed decides that too.
	AppendState(state []uint64) (_ []uint64, complete bool)
	// Outlasts reports whether a work-item is sure to stay in some loop for more than [Horizon] iterations,
	// and more than the limit, unless it fails.
	Outlasts(it *Item) bool
}

// Classifier is an [Engine] whose plain loads may be volatile.
type Classifier interface {
	// IsVolatile reports whether the access that the running work-item is making is.
	IsVolatile() bool
}

// Horizon is the iterations that a loop must have left, to be stopped before it has reached a limit.
const Horizon = 1 << 31

// IsDue reports whether it is time to ask [Inspector.Outlasts], after so many passes or batches of iterations.
func IsDue(count int) bool { return count >= 1<<8 && count&(count-1) == 0 }

// DescribeOutlasting is the message for a work-item of which [Inspector.Outlasts] holds.
func DescribeOutlasting(it *Item) string {
	return fmt.Sprintf("%v is in a loop that has over %s to go: %s", it, words.Count(Horizon, "iteration"), MayNeverEnd)
}

// Cycle finds a repetition in a series of states, by Brent's method. It compares
// the states themselves, so a repetition is a proof.
type Cycle struct {
	saved   []uint64
	samples int
	seen    bool // a repetition, while lower work-groups may still have been at work
}

// differs takes the next state, and reports whether it is not the one that was saved.
func (c *Cycle) differs(state []uint64) bool {
	c.samples++
	if c.samples > 1 && slices.Equal(state, c.saved) {
		return false
	}
	if c.samples&(c.samples-1) == 0 {
		c.saved = append(c.saved[:0], state...)
	}
	return true
}

// Repeats takes the next complete state, and reports whether the work-group will never end.
func (w *Worker) Repeats(c *Cycle, state []uint64) bool {
	return !c.differs(state) && w.confirm(c)
}

// confirm reports whether a repetition is for good. After the first, a lower
// work-group may yet change what this one reads, so it waits for those and looks again.
func (w *Worker) confirm(c *Cycle) bool {
	if c.seen {
		return true
	}
	w.AwaitTurn()
	*c = Cycle{seen: true}
	return false
}

// IsBehindOthers reports whether a seeded schedule has left a lower work-group unfinished.
func (w *Worker) IsBehindOthers() bool { return !w.Launch.order.isLowest(w.seat) }

// progress is what a work-group has done since one of its work-items returned.
type progress struct {
	steps, turns, passes int
	cycle                Cycle
}

// inspectEvery is the passes between two looks at the work-items' state.
const inspectEvery = 64

// MayNeverEnd is the end of the message for a loop that has only passed a limit.
const MayNeverEnd = "the loop may never end. If it does, raise the limit with --max-steps or emu.MaxSteps"

const waitRule = "a work-group may wait on lower work-groups, never on higher ones"

// isStuck accounts for a pass. If the work-group makes no progress, it reports that and returns true.
func (w *Worker) isStuck() bool {
	p, limit := &w.progress, &w.Launch.Limits
	if w.stops < len(w.queue) {
		*p = progress{}
	}
	p.passes++
	p.turns += len(w.queue)
	if w.yields > 0 {
		p.steps += w.pollCost
	} else {
		p.steps++
	}

	isEndless := p.passes%inspectEvery == 0 && w.repeatsItself()
	if engine, ok := w.Engine.(Inspector); ok && !isEndless && IsDue(p.passes) && engine.Outlasts(w.firstWaiting()) {
		w.stopStuck(w.firstWaiting(), DescribeOutlasting(w.firstWaiting()))
		return true
	}
	if !isEndless && p.steps <= limit.Steps && p.turns <= limit.Turns {
		return false
	}
	it := w.firstWaiting()
	if i := slices.IndexFunc(w.all, func(it *Item) bool { return it.State == Yielded }); i >= 0 {
		it = w.all[i]
	}
	w.stopStuck(it, describeStuck(it, isEndless, p.passes))
	return true
}

// describeStuck claims that a loop is endless only where that is proved.
func describeStuck(it *Item, isEndless bool, passes int) string {
	rounds := words.Count(passes, "round")
	switch {
	case isEndless && it.State == Yielded:
		return fmt.Sprintf("%v waits for a value that nothing writes: %s", it, waitRule)
	case isEndless:
		return fmt.Sprintf("%v keeps coming back here, and nothing that could end the loop changes", it)
	case it.State == Yielded:
		return fmt.Sprintf("after %s, %v is still polling here (%s): %s", rounds, it, waitRule, MayNeverEnd)
	}
	return fmt.Sprintf("after %s, %v keeps coming back here: %s", rounds, it, MayNeverEnd)
}

// repeatsItself reports whether the work-group is proved to be in a cycle. One
// whose state changes is at work, however often it polls.
func (w *Worker) repeatsItself() bool {
	engine, ok := w.Engine.(Inspector)
	if !ok {
		return false
	}
	var complete bool
	w.state, complete = engine.AppendState(w.state[:0])
	if w.progress.cycle.differs(w.state) {
		w.progress.steps = 0
		return false
	}
	return complete && w.confirm(&w.progress.cycle)
}

// stopStuck ends the launch, since each later work-group might take as long to
// be found stuck. Waiting on one that was given up is no bug of its own.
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
