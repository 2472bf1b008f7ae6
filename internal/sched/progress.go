package sched

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridemu/gridemu/internal/finding"
	"github.com/gridemu/gridemu/internal/words"
)

// Patience is how long a work-group may run with none of its work-items returning.
type Patience struct {
	Steps      int // rounds of waiting, and repeated polls, with no atomic changing memory
	Turns      int // of its work-items
	Iterations int // of loops in one turn
}

// PatienceFor returns the limits for a number of steps, which is 0 for the default.
func PatienceFor(steps, groupSize int) Patience {
	if steps == 0 {
		return Patience{Steps: 1 << 25, Turns: 1 << 30, Iterations: 1 << 31}
	}
	return Patience{Steps: steps, Turns: min(steps, math.MaxInt/groupSize) * groupSize, Iterations: steps}
}

// Fingerprinter is an [Engine] that can tell when a work-group repeats itself.
type Fingerprinter interface {
	// Fingerprint returns a hash of all that decides what the waiting work-items do next, if it has one.
	Fingerprint() (hash uint64, ok bool)
}

// Cycle finds a repetition in a series of fingerprints, by Brent's method.
type Cycle struct {
	saved   uint64
	samples int
	seen    bool
}

// Repeats takes the next fingerprint, and reports whether the work-group will never end.
func (w *Worker) Repeats(c *Cycle, hash uint64) bool {
	switch c.samples++; {
	case c.samples > 1 && hash == c.saved && c.seen:
		return true
	case c.samples > 1 && hash == c.saved:
		w.AwaitTurn() // a lower work-group may yet change what it reads
		*c = Cycle{seen: true}
	case c.samples&(c.samples-1) == 0:
		c.saved = hash
	}
	return false
}

// progress is what a work-group has done since one of its work-items returned.
type progress struct {
	steps, turns, passes int
	cycle                Cycle
}

// fingerprintEvery is the passes between fingerprints.
const fingerprintEvery = 64

// isStuck accounts for a pass. If the work-group makes no progress, it reports that and returns true.
func (w *Worker) isStuck() bool {
	p, limit := &w.progress, &w.Launch.Patience
	if w.stops < len(w.queue) {
		*p = progress{}
	}
	if p.turns += len(w.queue); w.yields == 0 {
		p.steps++
	}
	why := ""
	if p.passes++; p.steps > limit.Steps || p.turns > limit.Turns {
		why = fmt.Sprintf("after %s without progress, ", words.Count(min(limit.Steps, max(p.steps, p.passes)), "step"))
	} else if p.passes%fingerprintEvery != 0 || !w.repeatsItself() {
		return false
	}
	it, what := w.firstWaiting(), "keeps coming back here: the loop may never end"
	if i := slices.IndexFunc(w.all, func(it *Item) bool { return it.State == Yielded }); i >= 0 {
		it, what = w.all[i], "waits for a value that nothing writes: a work-group may wait on lower work-groups, never on higher ones"
	} else if why == "" {
		what = "keeps coming back here, and nothing that could end the loop changes"
	}
	w.stopStuck(it, fmt.Sprintf("%s%v %s", why, it, what))
	return true
}

func (w *Worker) repeatsItself() bool {
	engine, ok := w.Engine.(Fingerprinter)
	if !ok {
		return false
	}
	hash, ok := engine.Fingerprint()
	return ok && w.Repeats(&w.progress.cycle, hash)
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
