package sched

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
)

// A worker whose work-group waits at a grid barrier sleeps, and gives its seat in the order to the
// worker of the next work-group: at first a new one. When all seats are empty, the next phase begins.

// A launch with a grid barrier must fit on an H100 at once.
const (
	MaxResidentGroups = 132 * 32
	maxResidentItems  = 132 * 2048
)

// post is a seat, and the work-groups that it has claimed: from group to below end.
type post struct{ seat, group, end int }

// gridBarrier is the state of a launch's phases. The launch's mutex guards it, but for what changes only between them.
type gridBarrier struct {
	seated  int       // seats that have work left in this phase
	arrived []*Worker // by work-group: those that wait for the end of this phase
	due     []*Worker // those that waited for the end of the last; nil in the first
	missing int       // how many work-groups were not among them
	added   sync.WaitGroup
}

// GridBarrier is [Worker.Barrier] for the whole launch. It may fail instead.
func (w *Worker) GridBarrier(place uint64) {
	groups, items := volume(w.Launch.groups), volume(w.Launch.Range.Global)
	if groups > MaxResidentGroups || items > maxResidentItems {
		w.Panic(fmt.Sprintf("a grid barrier needs all of the launch on the device at once, so at most %s and %s, but it has %s and %s",
			words.Count(MaxResidentGroups, "work-group"), words.Count(maxResidentItems, "work-item"), words.Number(groups), words.Number(items)))
		return
	}
	w.atGridBarrier = true
	w.Barrier(place)
}

// HasPhases reports whether some work-group has come to a grid barrier.
func (l *Launch) HasPhases() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.arrived != nil
}

// passGridBarrier waits for the other work-groups, and reports whether this one may go on.
func (w *Worker) passGridBarrier() bool {
	l := w.Launch
	w.atGridBarrier = false
	if w.resume == nil {
		w.resume = make(chan post, 1)
	}
	l.mu.Lock()
	if l.arrived == nil {
		l.arrived = make([]*Worker, volume(l.groups))
	}
	l.arrived[w.Group] = w
	l.mu.Unlock()
	l.fill(w.nextPost())

	select {
	case p := <-w.resume:
		w.take(p)
	case <-l.stopped:
		w.interrupted(w.firstWaiting())
		return false
	}
	w.progress.cycle = Cycle{} // others may have changed what steers it
	if l.missing > 0 {
		w.reportMissingGroups()
	}
	return l.missing == 0
}

// reportMissingGroups reports them once, unless one was given up: that is no bug of its own.
func (w *Worker) reportMissingGroups() {
	l := w.Launch
	if !w.AwaitTurn() || l.abandoned {
		return
	}
	w.Report(finding.Finding{
		Kind:  finding.BarrierDivergence,
		Sites: []finding.Site{w.site(w.firstWaiting())},
		Message: fmt.Sprintf("only %d of the %d work-groups reached a grid barrier: work-group %s returned without reaching it",
			len(l.due)-l.missing, len(l.due), l.Range.Format(l.groups.Coordinates(slices.Index(l.due, nil)))),
	})
}

func (w *Worker) take(p post) {
	w.seat, w.end = p.seat, p.end
	w.stint = stint{}
	w.hasTurn = w.Launch.Seed != 0 // with a seed, only the worker that has the turn runs
}

func (w *Worker) nextPost() post { return post{w.seat, w.Group + 1, w.end} }

// claim returns the next work-groups for a seat. If there are none, the seat is done with this phase.
func (l *Launch) claim(seat int) (_ post, ok bool) {
	first, end := l.order.claim(seat)
	if first >= end {
		l.vacate()
	} else if l.Progress != nil && l.due == nil {
		l.Progress(first, volume(l.groups))
	}
	return post{seat, first, end}, first < end
}

// fill gives a seat to the worker of the next work-group that has more to do.
func (l *Launch) fill(p post) {
	for ; !l.Stopping.Load(); p.group++ {
		ok := p.group < p.end
		if !ok {
			p, ok = l.claim(p.seat)
		}
		switch {
		case !ok:
			return
		case l.due == nil:
			l.added.Go(func() { l.work(l.Workers+p.group, p) })
			return
		case l.due[p.group] != nil:
			l.due[p.group].resume <- p
			return
		}
	}
}

// vacate starts the next phase, if this was the last seat and some work-group waits.
func (l *Launch) vacate() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seated--
	first := slices.IndexFunc(l.arrived, func(w *Worker) bool { return w != nil })
	if l.seated > 0 || first < 0 || l.Stopping.Load() {
		return
	}
	l.due, l.arrived = l.arrived, make([]*Worker, len(l.arrived))
	for _, w := range l.due {
		if w == nil {
			l.missing++
		}
	}
	l.due[first].listener.GridBarrier()
	l.beginPhase()
	for seat := range l.Workers {
		l.added.Go(func() { l.fill(post{seat: seat}) })
	}
}
