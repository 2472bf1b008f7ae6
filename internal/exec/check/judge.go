package check

import (
	"slices"
	"sync"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/exec/check/idiom"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/exec/triage"
	"github.com/gridemu/gridemu/internal/ir"
)

// judge decides exactly what the accesses to suspect elements amount to.
type judge struct {
	mu     sync.Mutex // workers overlap only as a launch stops
	clocks clocks
	idioms func() idiom.Table
	sites  map[uint64]*site
	launch *sched.Launch

	atomics      int  // made so far
	restsOnOrder bool // a lock, a flag or a ticket might have gone another way

	write  []event // the cells of a plain one, which is judged once its value is in memory
	doubts []doubt
	misled map[[3]int]bool // the work-groups in which a race made work-items disagree

	tallies []*tally
	bugs    map[bugKey]*tally // nil for one that is allowed
	errors  int
}

// site is a place in the kernel.
type site struct {
	path       []finding.Position
	idiom      idiom.Idiom
	isVolatile bool // its reads do not rest on a cache
}

// event is one access.
type event struct {
	access
	moment
	site *site
	spot
	history *history
	w       *sched.Worker
}

// incident is an access that is wrong by itself, or with an earlier one.
type incident struct {
	kind           finding.Kind
	event, earlier event
}

// doubt is an incident that what happens later to its element may explain.
type doubt struct {
	incident
	count int
}

func newJudge(idioms func() idiom.Table) *judge {
	return &judge{idioms: idioms, sites: map[uint64]*site{}, bugs: map[bugKey]*tally{}}
}

// siteOf returns where the running work-item makes an access.
func (j *judge) siteOf(w *sched.Worker, a access) *site {
	place := w.Engine.Place()
	if s := j.sites[place]; s != nil {
		return s
	}
	s := &site{path: w.Engine.Where(w.Current)}
	if engine, ok := w.Engine.(sched.Classifier); ok {
		s.isVolatile = engine.IsVolatile()
	}
	if a.atomic && (a.op == ir.AtomicLoad || a.op == ir.AtomicCAS) {
		s.idiom = j.idioms().At(a.op, s.path)
	}
	j.sites[place], j.launch = s, w.Launch
	return s
}

// atomic follows the order that an atomic passes on, whether or not its element is a suspect.
func (j *judge) atomic(s *screen, history func() *history, a access) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.settleWrite()
	s.group.hasAtomics = true
	if j.clocks.ids > 0 {
		h := history()
		s.group.atomic(h, s.w.Current.Index, a)
		j.restsOnOrder = j.restsOnOrder || h.handsOff
	}
	j.atomics++
	if j.atomics > s.maxAtomics {
		s.w.StopLaunch()
	}
}

func (j *judge) access(s *screen, h *history, at spot, a access, unwritten bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	w := s.w
	e := event{a, moment{s.group, s.group.time, w.Current.Index}, j.siteOf(w, a), at, h, w}
	if !j.continuesWrite(&e) {
		j.settleWrite()
	}
	e.refine(e.site)
	j.restsOnOrder = j.restsOnOrder || a.observes()
	if unwritten && (h.unread == nil || h.unread == e.site) {
		h.unread = e.site
		j.doubt(incident{kind: finding.Uninitialized, event: e})
	}
	if a.writes && !a.atomic {
		j.write = append(j.write, e)
	} else {
		j.judge(&e)
	}
}

// continuesWrite reports whether e may be the next cell of the write that is yet to be made.
func (j *judge) continuesWrite(e *event) bool {
	if len(j.write) == 0 {
		return false
	}
	const widestScalar = 8
	first, last := &j.write[0], &j.write[len(j.write)-1]
	if e.size == 0 || e.access != last.access || e.site != last.site || e.moment != last.moment || e.region != last.region {
		return false
	}
	return e.start() > last.start() && (e.index == first.index || e.start() < first.start()+widestScalar)
}

func (j *judge) settleWrite() {
	for i := range j.write {
		e := &j.write[i]
		e.value, e.history.carries = e.contents(), nil
		j.judge(e)
	}
	j.write = j.write[:0]
}

// judge compares an access with the element's earlier ones, and counts it at most once.
func (j *judge) judge(e *event) {
	h := e.history
	var worst incident
	for i := range h.trails {
		t := &h.trails[i]
		kind, m, found := e.against(t, worst.kind)
		if !found {
			continue
		}
		h.raced = h.raced || kind == finding.Race
		if in := (incident{kind, *e, event{access: t.access, moment: m, site: t.site, spot: spot{region: t.region}}}); j.tallyOf(&in) != nil {
			worst = in
		}
	}
	t := h.trail(e.access, e.site, e.region)
	if !e.writes && !e.atomic {
		j.compareReads(t, e)
	}
	t.add(e.moment)

	switch {
	case worst.kind == "":
	case worst.kind == finding.OrderDependent && mayBeLock(e.access, worst.earlier.access):
		j.doubt(worst)
	default:
		if j.count(&worst, 1); j.errors >= triage.MaxErrors {
			e.w.StopLaunch()
		}
	}
}

// against looks in a trail for an access that conflicts with e, in a worse way than one that has been found.
func (e *event) against(t *trail, found finding.Kind) (_ finding.Kind, _ moment, ok bool) {
	if found == finding.Race {
		return "", moment{}, false
	}
	if e.isOutOfScope(t.access) && !e.region.Local {
		if m, ok := t.unorderedThat(e.moment, func(m moment) bool { return m.group != e.group }); ok {
			return finding.Race, m, true
		}
	}
	kind := e.conflict(t.access)
	isLock := kind == finding.OrderDependent && e.history.handsOff && mayBeLock(e.access, t.access)
	if kind == "" || isLock || found != "" && kind != finding.Race {
		return "", moment{}, false
	}
	m, ok := t.unordered(e.moment)
	if ok && kind == finding.Race && e.site.isVolatile && !e.writes {
		// CUDA's own examples leave out the fence before such a read.
		if unexcused, ok := t.unorderedThat(e.moment, func(m moment) bool { return !m.isPending(e.group, e.item) }); ok {
			return kind, unexcused, true
		}
		return finding.VolatileRace, m, found == ""
	}
	return kind, m, ok
}

// compareReads notes if two work-items get different values from what should be the same read.
func (j *judge) compareReads(t *trail, e *event) {
	value := e.contents()
	if n := len(t.moments); n > 0 && e.history.raced && value != t.seen {
		if last := t.moments[n-1]; last.group == e.group && last.time >= e.group.lastBarrier && last.item != e.item {
			j.misled = set(j.misled, j.launch.Range.NumGroups().Coordinates(e.group.number), true)
		}
	}
	t.seen = value
}

// isExplained reports whether a doubt is only the consequence of a race, or the working of a lock.
func (in *incident) isExplained() bool {
	return in.kind == finding.Uninitialized && in.event.history.raced || in.kind == finding.OrderDependent && in.event.history.handsOff
}

func (j *judge) doubt(in incident) {
	if in.isExplained() {
		return
	}
	if n := len(j.doubts); n > 0 {
		if last := &j.doubts[n-1]; last.kind == in.kind && last.event.history == in.event.history && last.event.site == in.event.site && last.event.group == in.event.group {
			last.count++
			return
		} else if n == cap(j.doubts) {
			j.doubts = slices.DeleteFunc(j.doubts, func(d doubt) bool { return d.isExplained() })
			j.doubts = slices.Grow(j.doubts, len(j.doubts))
		}
	}
	j.doubts = append(j.doubts, doubt{in, 1})
}

// verdicts adds to the scheduler's findings of a run that has ended, and drops
// any divergence that a race caused.
func (j *judge) verdicts(findings []finding.Finding) []finding.Finding {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.settleWrite()
	for _, d := range j.doubts {
		if !d.isExplained() {
			j.count(&d.incident, d.count)
		}
	}
	if slices.ContainsFunc(j.tallies, func(t *tally) bool { return t.Kind == finding.Race }) {
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
			return (f.Kind == finding.BarrierDivergence || f.Kind == finding.SubGroup) && j.misled[f.Sites[0].Group]
		})
	}
	for _, t := range j.tallies {
		if t.Count > 0 {
			t.Groups, t.AtLeast = len(t.groups), j.launch.EndedEarly()
			findings = append(findings, t.Finding)
		}
	}
	return findings
}
