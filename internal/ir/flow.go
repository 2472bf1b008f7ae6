package ir

import "slices"

// Ends reports whether control cannot get past the end of body.
func Ends(body []Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last := body[len(body)-1]
	if branch, ok := last.(*If); ok {
		return Ends(branch.Then) && Ends(branch.Else)
	}
	if loop, ok := last.(*Loop); ok {
		return loop.Cond.Is(1) && !Has([]Stmt{loop}, End(loop).IsTakenBy)
	}
	return Is[*Jump](last) || Is[*Return](last) || Is[*Panic](last)
}

// IsTakenBy reports whether s is a jump to l.
func (l Label) IsTakenBy(s Stmt) bool {
	jump, ok := s.(*Jump)
	return ok && jump.To == l
}

// IsContinued reports whether some jump goes to the loop's Next.
func (s *Loop) IsContinued() bool { return Has(s.Body, Next(s).IsTakenBy) }

// MeetsAtBarrier reports whether no work-item can go round the loop without the rest of its group.
func (s *Loop) MeetsAtBarrier() bool {
	first := slices.IndexFunc(s.Body, Is[*Barrier])
	return first >= 0 && !Has(s.Body[:first], Next(s).IsTakenBy)
}

// Escapes reports whether a jump in s goes to a statement outside it.
func Escapes(s Stmt) bool {
	inside := map[Stmt]bool{nil: true}
	return Holds(s, func(s Stmt) bool {
		if Is[*Loop](s) || Is[*Block](s) {
			inside[s] = true
		}
		return !inside[TargetOf(s)]
	})
}

// IsWait reports whether s is a barrier or a collective.
func IsWait(s Stmt) bool { return Is[*Barrier](s) || Is[*Collective](s) }

// GridBarrier returns the first barrier of a kernel that waits for other work-groups, or nil.
func (k *Kernel) GridBarrier() *Barrier {
	for s := range Every[*Barrier](k.Body) {
		if s.Grid {
			return s
		}
	}
	return nil
}

// Waits reports whether s is or holds a wait.
func Waits(s Stmt) bool { return Holds(s, IsWait) }

// IsPoll reports whether s is an atomic whose result is used.
func IsPoll(s Stmt) bool {
	atomic, ok := s.(*Atomic)
	return ok && atomic.Old != nil
}

// SeesGroups reports whether a kernel can tell how its launch is cut into work-groups.
func (k *Kernel) SeesGroups() bool {
	for e := range Expressions(k.Body) {
		if operations[e.Op].seesGroups {
			return true
		}
	}
	return Has(k.Body, func(s Stmt) bool { return IsWait(s) || Is[*Local](s) })
}
