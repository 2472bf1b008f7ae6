package ir

// Simplify undoes, in place, the clutter of lowering and inlining: it propagates
// constants and copies, puts temporaries back into the expressions that use them,
// and removes dead code and needless jumps. Every value and effect stays as it was.
func Simplify(f *Func) {
	const rounds = 6
	for range rounds {
		s := &simplifier{Usage: UsageOf(f), known: map[*Var]*Expr{}}
		f.Body = s.block(f.Body)
		if !s.changed {
			break
		}
	}
	sinkCanonicals(f)
}

type simplifier struct {
	Usage
	known   map[*Var]*Expr // what to read in place of a variable
	changed bool
}

func (s *simplifier) block(body []Stmt) []Stmt {
	var out []Stmt
	for _, st := range body {
		if Ends(out) {
			s.changed = true
			break
		}
		MapOperands(st, func(e *Expr) *Expr { return e.Rewrite(s.substitute) })
		for len(out) > 0 && s.merge(out[len(out)-1], st) {
			out = out[:len(out)-1]
			s.changed = true
		}
		replacement, replaced := s.statement(st)
		if replaced {
			out = append(out, replacement...)
			s.changed = true
		} else {
			out = append(out, st)
		}
	}
	return out
}

func (s *simplifier) substitute(e *Expr) *Expr {
	if e.Op != Read || s.known[e.Var] == nil {
		return e
	}
	value := s.known[e.Var]
	s.changed = true
	if value.Var != nil {
		s.Reads[value.Var]++
	}
	return value
}

// statement simplifies what is inside st, and may return what should replace it.
func (s *simplifier) statement(st Stmt) (replacement []Stmt, replaced bool) {
	switch st := st.(type) {
	case *Assign:
		return nil, s.propagate(st)
	case *Atomic:
		if st.Old != nil && s.isDead(st.Old) {
			st.Old = nil
		}
	case *If:
		return s.conditional(st)
	case *Loop:
		if st.Cond.Is(0) {
			return nil, true
		}
		st.Body = s.fallOut(s.block(st.Body), Next(st), 0)
		st.Next = s.block(st.Next)
	case *Block:
		st.Body = s.fallOut(s.block(st.Body), End(st), 0)
		return st.Body, s.Jumps[st] == 0
	default: // it stays as it is
	}
	return nil, false
}

func (s *simplifier) isDead(v *Var) bool { return v.Temp && s.Reads[v] == 0 }

// propagate notes a constant or a copy, and reports whether the assignment is needless.
func (s *simplifier) propagate(st *Assign) bool {
	v, value := st.Var, st.Value
	isCopy := value.IsInvariant() || value.Op == Read && s.isFixed(value.Var)
	if s.isFixed(v) && (value.Op == Const || v.Temp && isCopy) {
		s.known[v] = value
		return v.Temp
	}
	return s.isDead(v) && !Evaluates(st, (*Expr).hasEffect)
}

func (s *simplifier) conditional(st *If) (replacement []Stmt, replaced bool) {
	switch {
	case st.Cond.Is(1):
		return s.block(st.Then), true
	case st.Cond.Is(0):
		return s.block(st.Else), true
	}
	st.Then = s.block(st.Then)
	st.Else = s.block(st.Else)
	if len(st.Then) == 0 && len(st.Else) > 0 {
		st.Cond = New(Not, nil, st.Cond)
		st.Sense = -st.Sense
		st.Then, st.Else = st.Else, nil
	}
	return nil, len(st.Then) == 0 && st.Cond.IsPure()
}

// fallOut removes from body the jumps to the label that is at its end.
func (s *simplifier) fallOut(body []Stmt, end Label, depth int) []Stmt {
	const maxDepth = 64
	if depth > maxDepth {
		return body
	}
	endsInJump := func(body []Stmt) bool { return len(body) > 0 && end.IsTakenBy(body[len(body)-1]) }
	if endsInJump(body) {
		s.Jumps[end.Target]--
		s.changed = true
		body = body[:len(body)-1]
	}
	for i, st := range body {
		branch, ok := st.(*If)
		rest := body[i+1:]
		if ok && (len(rest) == 0 || endsInJump(branch.Then) && len(branch.Else) == 0) {
			branch.Then = s.fallOut(branch.Then, end, depth+1)
			branch.Else = s.fallOut(append(branch.Else, rest...), end, depth+1)
			return body[: i+1 : i+1]
		}
	}
	return body
}

// merge moves the value of a temporary into its only reader, which comes next,
// if that changes no order of effects. It reports whether first is then needless.
func (s *simplifier) merge(first, next Stmt) bool {
	assign, ok := first.(*Assign)
	if !ok || Is[*Loop](next) {
		return false
	}
	v := assign.Var
	if !v.Temp || !s.isFixed(v) || s.Reads[v] != 1 || isLarge(assign.Value) {
		return false
	}
	isPure := assign.Value.IsPure()
	var merged, isTooLate bool
	MapOperands(next, func(e *Expr) *Expr {
		switch {
		case merged || isTooLate:
		case e.Reads(v) && (isPure || readsFirst(e, v)):
			merged = true
			return e.Rewrite(Substitute(v, assign.Value))
		default:
			isTooLate = !isPure && !e.IsPure()
		}
		return e
	})
	return merged
}

// isLarge reports whether e should grow no further. A long chain in one expression takes quadratic time.
func isLarge(e *Expr) bool {
	const most = 256
	count := 0
	return e.Contains(func(*Expr) bool {
		count++
		return count > most
	})
}

// readsFirst reports whether e, which reads v, always does so before it has any effect.
func readsFirst(e *Expr, v *Var) bool {
	for operand := range e.Operands() {
		if operand.Reads(v) {
			return (operand == e.X || !e.Op.IsLogical()) && readsFirst(operand, v)
		}
		if !operand.IsPure() {
			return false
		}
	}
	return true
}
