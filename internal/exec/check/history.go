package check

import (
	"slices"

	"github.com/gridemu/gridemu/internal/memory"
)

// history is the accesses to one element that a later one could conflict with.
type history struct {
	trails []trail
	owner  *group // of a local element

	carries  *clock // what an atomic read of it acquires
	handsOff bool   // it has carried something, so it is a flag or a lock
	raced    bool
	unread   *site // where it was first read while unwritten
}

// trail is the accesses of one kind from one site.
type trail struct {
	access
	site    *site
	region  *memory.Region
	moments []moment
	cover   *cover // nil while the moments are few
	seen    uint64 // by the last read
}

// cover spares a look at the first moments of a trail.
type cover struct {
	moment
	count int // so many are ordered before it
}

// fewMoments are quicker to look at than to cover.
const fewMoments = 4

// unordered returns a moment of t that is not ordered before now.
func (t *trail) unordered(now moment) (moment, bool) {
	g, rest := now.group, t.moments
	forAll := true
	if t.cover != nil {
		if ordered, all := t.cover.before(g, now.item, exact); ordered {
			rest, forAll = rest[t.cover.count:], all
		}
	}
	for _, m := range rest {
		ordered, all := m.before(g, now.item, exact)
		if !ordered {
			return m, true
		}
		forAll = forAll && all
	}
	if len(t.moments) <= fewMoments {
		return moment{}, false
	}
	if forAll {
		now = moment{g, g.lastBarrier - 1, -1}
	}
	if t.cover == nil {
		t.cover = new(cover)
	}
	*t.cover = cover{now, len(t.moments)}
	return moment{}, false
}

// unorderedThat is unordered for the moments that satisfy f. It is slower.
func (t *trail) unorderedThat(now moment, f func(moment) bool) (moment, bool) {
	for _, m := range t.moments {
		if !f(m) {
			continue
		}
		if ordered, _ := m.before(now.group, now.item, exact); !ordered {
			return m, true
		}
	}
	return moment{}, false
}

// add records an access, and when there is no room, forgets those that it makes needless.
// One that is beyond reach stands for all.
func (t *trail) add(now moment) {
	switch n := len(t.moments); {
	case n == 0:
	case t.moments[0].isBeyondReach():
		return
	case t.moments[n-1].group == now.group && t.moments[n-1].item == now.item:
		t.moments = t.moments[:n-1]
		if t.cover != nil {
			t.cover.count = min(t.cover.count, n-1)
		}
	case n == cap(t.moments):
		t.cover = nil
		if i := slices.IndexFunc(t.moments, moment.isBeyondReach); i >= 0 {
			t.moments = []moment{t.moments[i]}
			return
		}
		effort := exact
		if t.atomic { // as a rule those of a lock, which nothing will ask about
			effort = glance
		}
		t.moments = slices.DeleteFunc(t.moments, func(m moment) bool {
			ordered, _ := m.before(now.group, now.item, effort)
			return ordered
		})
		t.moments = slices.Grow(t.moments, len(t.moments))
	}
	t.moments = append(t.moments, now)
}

// trail returns the trail for an access.
//
// A site keeps those of the last two values that it wrote. Unless there was a race,
// an access that is not ordered after an older plain write is not ordered after
// these either, and differs from one of them. Atomic writes may be unordered with
// no race, so their older moments are kept.
func (h *history) trail(a access, s *site, r *memory.Region) *trail {
	newest := trail{access: a, site: s, region: r}
	alike := func(t *trail) bool {
		return t.site == s && t.region == r && t.writes == a.writes && t.class == a.class && t.atomic == a.atomic && t.volatile == a.volatile
	}
	found := make([]int, 0, 2)
	for i := range h.trails {
		if alike(&h.trails[i]) {
			found = append(found, i)
		}
	}
	if n := len(found); n > 0 && h.trails[found[n-1]].value == a.value {
		return &h.trails[found[n-1]]
	} else if n == 2 {
		if oldest := &h.trails[found[0]]; oldest.value == a.value || a.atomic {
			newest = *oldest
			newest.access = a
		} else {
			newest.moments = oldest.moments[:0]
		}
		h.trails = slices.Delete(h.trails, found[0], found[0]+1)
	}
	h.trails = append(h.trails, newest)
	return &h.trails[len(h.trails)-1]
}
