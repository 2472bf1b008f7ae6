package check

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/memory"
)

// grained watches an array whose elements are accessed in parts. It is apart so that others pay nothing for that.
type grained struct {
	sched.ByteWatcher
	size int // of an element
}

func (g *grained) Access(a sched.Access, i int) { g.AccessBytes(a, i*g.size, g.size) }

func withGrain(w sched.ByteWatcher, r *memory.Region) sched.Watcher {
	if r.Grain == 0 {
		return w
	}
	return &grained{w, r.Elem.Size}
}

// global watches a buffer that may be written.
type global struct {
	*screen
	*shadow
	r           *memory.Region
	first, each int // see shadow.cells
}

func (s *screen) watchGlobal(r *memory.Region, shadow *shadow) *global {
	g := &global{screen: s, shadow: shadow, r: r}
	g.first, g.each = shadow.cells(r)
	return g
}

func (g *global) Access(a sched.Access, i int) {
	for cell := g.first + i*g.each; cell < g.first+(i+1)*g.each; cell++ {
		p, state := g.touch(cell, probes[a])
		unwritten := a == sched.Read && g.isUnwritten(state, i)
		if unwritten || state&judged != 0 {
			g.plain(g.spotOf(cell, i), a, state, unwritten, func() *history { return p.history(cell) })
		}
	}
}

func (g *global) AccessBytes(a sched.Access, offset, size int) {
	for n, at := range spotsIn(g.r, offset, size, g.cellSize) {
		p, state := g.touch(g.first+n, probes[a])
		unwritten := a == sched.Read && g.isUnwritten(state, at.index) && !at.isPadding()
		g.plain(at, a, state, unwritten, func() *history { return p.history(g.first + n) })
	}
}

func (g *global) Atomic(a *sched.AtomicAccess) {
	var access access
	access.setAtomic(a)
	visit := func(cell int, at spot) {
		probe := g.commuter.probe(&access)
		if access.narrow { // only the judge can tell whether another work-group has a part
			probe = probeOf(sole, access.writes)
		}
		p, state := g.touch(cell, probe)
		unwritten := g.isUnwritten(state, at.index)
		if unwritten || g.judge != nil {
			g.atomic(at, access, state, unwritten, func() *history { return p.history(cell) })
		}
	}
	if g.r.Grain != 0 {
		for n, at := range spotsIn(g.r, offsetOf(a, g.r), a.Kind.Size(), g.cellSize) {
			visit(g.first+n, at)
		}
		return
	}
	for cell := g.first + a.Index*g.each; cell < g.first+(a.Index+1)*g.each; cell++ {
		visit(cell, g.spotOf(cell, a.Index))
	}
}

// spotOf returns a cell of element i. It is less than that where a buffer of a narrower type overlaps.
func (g *global) spotOf(cell, i int) spot {
	if g.each == 1 {
		return spot{region: g.r, index: i}
	}
	return spot{g.r, i, int32((cell - g.first - i*g.each) * g.cellSize), int32(g.cellSize)}
}

func offsetOf(a *sched.AtomicAccess, r *memory.Region) int {
	return a.Index*r.Elem.Size + int(a.Offset)
}

//go:norace
func (g *global) isUnwritten(state word, i int) bool {
	return state&written == 0 && g.r.Written != nil && g.r.Written[i] == 0
}

// touch screens an access to a cell, and returns its lasting flags from before that.
func (g *global) touch(cell int, probe probe) (*page, word) {
	p := g.pages[cell/pageCells].Load()
	if p == nil {
		p = g.newPage(cell / pageCells)
	}
	if probe.sets&written != 0 && !p.IsSaved() {
		p.Save()
	}
	state := &p.words[cell%pageCells]
	for {
		old := atomic.LoadUint64(state)
		next := g.after(old, probe, ^word(0))
		// Where other work-groups have done the same, there is nothing to add.
		if wanted := probe.sets&ownGroup<<toOthers | next&lasting; old&wanted == wanted || old == next {
			return p, old
		}
		if atomic.CompareAndSwapUint64(state, old, next) {
			if next&(suspect|judged) == suspect && !g.suspicious.Load() {
				g.suspicious.Store(true)
			}
			return p, old
		}
	}
}

func (p *page) history(cell int) *history {
	if p.histories == nil {
		p.histories = make([]*history, len(p.words))
	}
	if p.histories[cell%pageCells] == nil {
		p.histories[cell%pageCells] = new(history)
	}
	return p.histories[cell%pageCells]
}

// local watches a local array of one worker.
type local struct {
	*screen
	r         *memory.Region
	words     []word // one for each element, or if r has a grain, for each of those
	commuter  commuter
	histories []*history
}

func (s *screen) watchLocal(r *memory.Region) *local {
	cells := r.Len * (r.Elem.Size / cmp.Or(r.Grain, r.Elem.Size))
	l := &local{screen: s, r: r, words: make([]word, cells)}
	if s.judge != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		for e := range s.localSuspects {
			if e.name == r.Name && e.index < cells {
				l.words[e.index] = judged
			}
		}
	}
	return l
}

// touch screens an access, and returns the element's lasting flags from before it.
func (l *local) touch(i int, p probe) word {
	old := l.words[i]
	next := l.after(old, p, suspect|judged)
	if l.words[i] = next; next&^old&suspect != 0 && old&judged == 0 {
		l.suspectLocal(l.r.Name, i)
	}
	if old < l.groupStart {
		return old &^ written
	}
	return old
}

func (l *local) Access(a sched.Access, i int) {
	state := l.touch(i, probes[a])
	unwritten := a == sched.Read && state&written == 0
	if unwritten || state&judged != 0 {
		l.plain(spot{region: l.r, index: i}, a, state, unwritten, func() *history { return l.history(i) })
	}
}

func (l *local) AccessBytes(a sched.Access, offset, size int) {
	for n, at := range spotsIn(l.r, offset, size, l.r.Grain) {
		state := l.touch(n, probes[a])
		unwritten := a == sched.Read && state&written == 0 && !at.isPadding()
		l.plain(at, a, state, unwritten, func() *history { return l.history(n) })
	}
}

func (l *local) Atomic(a *sched.AtomicAccess) {
	var access access
	access.setAtomic(a)
	visit := func(cell int, at spot) {
		state := l.touch(cell, l.commuter.probe(&access))
		unwritten := state&written == 0
		if unwritten || l.judge != nil {
			l.atomic(at, access, state, unwritten, func() *history { return l.history(cell) })
		}
	}
	if l.r.Grain == 0 {
		visit(a.Index, spot{region: l.r, index: a.Index})
		return
	}
	for n, at := range spotsIn(l.r, offsetOf(a, l.r), a.Kind.Size(), l.r.Grain) {
		visit(n, at)
	}
}

func (l *local) history(i int) *history {
	if l.histories == nil {
		l.histories = make([]*history, len(l.words))
	}
	if h := l.histories[i]; h == nil || h.owner != l.group {
		l.histories[i] = &history{owner: l.group}
	}
	return l.histories[i]
}

// plain passes on an access that has been screened, if it is to a suspect or reads what is unwritten.
func (s *screen) plain(at spot, a sched.Access, state word, unwritten bool, history func() *history) {
	unwritten = unwritten && !s.defers()
	if state&judged != 0 {
		s.judge.access(s, history(), at, plainAccess(a), unwritten)
	} else if unwritten {
		s.reportUnwritten(at)
	}
}

// atomic shows the judge every atomic, since any may order two work-items.
func (s *screen) atomic(at spot, a access, state word, unwritten bool, history func() *history) {
	unwritten = unwritten && a.reads && (!a.volatile || !s.defers())
	if state&judged != 0 {
		s.judge.access(s, history(), at, a, unwritten)
	} else if unwritten {
		s.reportUnwritten(at)
	}
	if s.judge == nil {
		return
	}
	s.judge.atomic(s, history, a)
}

// input watches a buffer that nothing writes, and that has unwritten elements.
type input struct {
	*screen
	r *memory.Region
}

//go:norace
func (in *input) Access(_ sched.Access, i int) {
	if in.r.Written[i] == 0 && !in.defers() {
		in.reportUnwritten(spot{region: in.r, index: i})
	}
}

func (in *input) Atomic(*sched.AtomicAccess) {} // a buffer that has atomics is not read-only

// element is an element of a buffer, or of one work-group's local array.
type element struct {
	address unsafe.Pointer
	group   int
}

// reportUnwritten reports a read, unless the element was first read elsewhere: that is the same bug.
func (s *screen) reportUnwritten(at spot) {
	e, place := element{address: at.address()}, s.w.Engine.Place()
	if at.region.Local {
		e.group = s.w.Group
	}
	f := at.finding(finding.Uninitialized)
	if s.excused[place] || !s.w.AwaitTurn() {
		return
	}
	if first, ok := s.unwritten[e]; ok && first != place {
		return
	}
	f.Sites = []finding.Site{s.w.Launch.Site(s.w.Group, s.w.Current.Index, s.w.Engine.Where(s.w.Current))}
	if !s.w.Launch.Policy.Admit(&f) {
		s.excused = set(s.excused, place, true)
		return
	}
	s.unwritten = set(s.unwritten, e, place)
	f.Message = fmt.Sprintf(unwrittenMessage, s.w.Current)
	s.w.Report(f)
}

const unwrittenMessage = "read by %v before anything wrote it"

// set makes the map if it must.
func set[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}
