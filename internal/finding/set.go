package finding

// Set merges the occurrences of each bug into one finding.
type Set struct {
	Findings    []Finding // in order of first occurrence
	Occurrences int
	bugs        map[identity]*tally
}

// identity is what two occurrences of one bug have in common.
type identity struct {
	kind   Kind
	buffer string
	at     Position
}

type tally struct {
	index  int
	groups map[[3]int]bool
}

// Add records one occurrence, which has at least one site.
func (s *Set) Add(f Finding) {
	id := identity{f.Kind, f.Buffer, f.Sites[0].Position}
	t := s.bugs[id]
	if t == nil {
		if s.bugs == nil {
			s.bugs = map[identity]*tally{}
		}
		t = &tally{len(s.Findings), map[[3]int]bool{}}
		s.bugs[id] = t
		f.Severity = Error
		s.Findings = append(s.Findings, f)
	}
	t.groups[f.Sites[0].Group] = true
	s.Findings[t.index].Groups = len(t.groups)
	s.Findings[t.index].Count++
	s.Occurrences++
}
