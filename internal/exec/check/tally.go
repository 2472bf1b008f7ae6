package check

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/ir"
)

// tally is one bug: the incidents of a kind on one array that have a line in common.
type tally struct {
	finding.Finding
	lines      []finding.Position
	groups     map[int]bool
	amongLanes bool // so far, only between lanes of one sub-group
}

type bugKey struct {
	kind           finding.Kind
	array          string
	site, opposite *site
}

// tallyOf returns the bug that an incident is part of, or nil if it is allowed.
func (j *judge) tallyOf(in *incident) *tally {
	key := bugKey{in.kind, in.event.region.Name, in.event.site, in.earlier.site}
	t, ok := j.bugs[key]
	if ok {
		return t
	}
	if f := j.describe(in); j.launch.Policy.Admit(&f) {
		var lines []finding.Position
		for _, s := range f.Sites {
			lines = append(lines, s.Position)
		}
		i := slices.IndexFunc(j.tallies, func(t *tally) bool {
			return t.Kind == f.Kind && (t.Buffer == f.Buffer || in.earlier.region != nil && t.Buffer == in.earlier.region.Name) &&
				slices.ContainsFunc(lines, func(line finding.Position) bool { return slices.Contains(t.lines, line) })
		})
		if i < 0 {
			i, j.tallies = len(j.tallies), append(j.tallies, &tally{Finding: f, groups: map[int]bool{}})
		}
		t = j.tallies[i]
		t.lines = append(t.lines, lines...)
	}
	j.bugs[key] = t
	return t
}

// count adds to a bug. It is described by its first incident, unless a later one
// shows that a sub-group barrier would not mend it.
func (j *judge) count(in *incident, n int) {
	t := j.tallyOf(in)
	if t == nil {
		return
	}
	if amongLanes := in.kind == finding.Race && j.isAmongLanes(in); t.Count == 0 || t.amongLanes && !amongLanes {
		f := j.describe(in)
		f.Count, f.Severity = t.Count, t.Severity
		t.Finding, t.amongLanes = f, amongLanes
	}
	t.Count += n
	if t.groups[in.event.group.number] = true; t.Severity == finding.Error {
		j.errors += n
	}
}

func (j *judge) isAmongLanes(in *incident) bool {
	width := j.launch.Range.SubGroup
	return in.event.group == in.earlier.group && in.event.item/width == in.earlier.item/width
}

func (j *judge) describe(in *incident) finding.Finding {
	e, earlier := &in.event, &in.earlier
	f := e.finding(in.kind)
	var items, groups [2]string
	for i, e := range []*event{e, earlier} {
		if e.site != nil {
			s := j.launch.Site(e.group.number, e.item, e.site.path)
			f.Sites = append(f.Sites, s)
			items[i], groups[i] = j.launch.NameOf(s.Global, s.Local), " of work-group "+j.launch.Range.Format(s.Group)
		}
	}
	if in.kind == finding.Uninitialized {
		f.Message = fmt.Sprintf(unwrittenMessage, items[0]+groups[0])
		return f
	}
	if earlier.group == e.group {
		groups[1] = ""
	}
	if earlier.region.Name != e.region.Name {
		groups[1] += ", as part of " + earlier.region.Name + ","
	}
	if f.Sites[0].Position != f.Sites[1].Position {
		groups[1] += fmt.Sprintf(" at %v", f.Sites[1].Position)
	}
	f.Message = fmt.Sprintf("%s by %s and %s by %s%s", earlier.verb(), items[1]+groups[1], e.verb(), items[0]+groups[0], j.why(in))
	return f
}

func (a access) verb() string {
	switch {
	case a.volatile && a.writes:
		return "written as volatile"
	case a.volatile:
		return "read as volatile"
	case a.atomic && a.writes:
		return "updated atomically"
	case a.atomic:
		return "read atomically"
	case a.writes:
		return "written"
	}
	return "read"
}

// why ends the sentence about two accesses.
func (j *judge) why(in *incident) string {
	a, b := &in.event, &in.earlier
	switch {
	case in.kind == finding.SameValueWrite:
		return ", in no fixed order but with the same value"
	case in.kind == finding.Race && a.isOutOfScope(b.access):
		return ", but an atomic with the scope of a work-group is not atomic for others"
	case in.kind == finding.Race:
	case in.kind == finding.VolatileRace && !b.atomic:
		return ", with no Fence after the atomic that hands it over: that works only since the read goes past the cache"
	case in.kind == finding.VolatileRace:
		return ", in no fixed order: volatile does not make work-items wait for each other, even within a sub-group"
	case a.op == ir.AtomicLoad || b.op == ir.AtomicLoad:
		return ", in no fixed order: the value that the load gets depends on the order"
	case a.class == rounding || b.class == rounding:
		return ", in no fixed order: how a sum of floats rounds depends on the order"
	case a.class == ticket || b.class == ticket:
		return ", in no fixed order: the old value that each gets depends on the order"
	default:
		return ", in no fixed order: the outcome depends on which comes first"
	}
	why := ", with no barrier between them"
	if a.group != b.group {
		why = ", and a barrier does not order different work-groups"
	} else if j.isAmongLanes(in) {
		why += "; lanes need not move together in lock-step, so even within a sub-group this takes a Barrier or a SubGroupBarrier"
	}
	switch {
	case a.volatile || b.volatile:
		why += "; volatile does not order them"
	case a.atomic || b.atomic:
		why += "; only one of the two is atomic"
	case a.group.hasAtomics:
		why += "; an atomic orders them only with a Fence before its write and another after its read"
	}
	return why
}
