package ir

import "cmp"

// Inline returns a copy of k, simplified, in which only calls of the functions
// that keep accepts remain.
func Inline(k *Kernel, keep func(*Func) bool) *Kernel {
	flat := *k
	flat.Body = (&inliner{keep: keep}).start().block(k.Body)
	Simplify(&flat.Func)
	return &flat
}

// Copy returns a copy of statements in which each private variable is renamed.
func Copy(body []*Stmt, rename func(*Var) *Var) []*Stmt {
	return (&inliner{keep: func(*Func) bool { return true }, rename: rename}).start().block(body)
}

// Renamer returns a function that gives each variable a copy of its own.
func Renamer() func(*Var) *Var {
	copies := map[*Var]*Var{}
	return func(v *Var) *Var {
		if copies[v] == nil {
			copies[v] = new(*v)
		}
		return copies[v]
	}
}

// inliner copies the body of one function for one call of it.
type inliner struct {
	keep    func(*Func) bool
	call    *Stmt           // nil for the kernel
	exit    *Stmt           // the Block that stands for the call
	rename  func(*Var) *Var // nil if variables stay
	sites   map[*Site]*Site
	targets map[*Stmt]*Stmt
}

func (in *inliner) start() *inliner {
	in.sites, in.targets = map[*Site]*Site{}, map[*Stmt]*Stmt{}
	return in
}

func (in *inliner) block(body []*Stmt) []*Stmt {
	var out []*Stmt
	for _, original := range body {
		s := new(*original)
		in.targets[original] = s
		s.Site, s.Target, s.Args, s.Vars = in.site(s.Site), cmp.Or(in.targets[s.Target], s.Target), nil, nil
		for _, arg := range original.Args {
			s.Args = append(s.Args, arg.Rewrite(in.expr))
		}
		for _, v := range original.Vars {
			s.Vars = append(s.Vars, in.variable(v))
		}
		s.Body, s.Else, s.Next = in.block(s.Body), in.block(s.Else), in.block(s.Next)

		switch {
		case s.Verb == Call && !in.keep(s.Func):
			callee := (&inliner{keep: in.keep, rename: Renamer(), call: s, exit: &Stmt{Verb: Block, Site: s.Site}}).start()
			for i, input := range s.Func.Inputs {
				out = append(out, Set(s.Site, callee.variable(input).Read(), s.Args[i]))
			}
			callee.exit.Body = callee.block(s.Func.Body)
			out = append(out, callee.exit)
		case s.Verb == Return && in.call != nil:
			for i, result := range in.call.Vars {
				out = append(out, Set(s.Site, result.Read(), s.Args[i]))
			}
			out = append(out, &Stmt{Verb: Break, Site: s.Site, Target: in.exit})
		default:
			out = append(out, s)
		}
	}
	return out
}

func (in *inliner) expr(e *Expr) *Expr {
	if in.rename == nil || e.Var == nil && e.Site == nil {
		return e
	}
	e = new(*e)
	e.Var, e.Site = in.variable(e.Var), in.site(e.Site)
	return e
}

func (in *inliner) variable(v *Var) *Var {
	if in.rename == nil || v == nil || v.Storage != Private {
		return v
	}
	return in.rename(v)
}

func (in *inliner) site(s *Site) *Site {
	if in.call == nil || s == nil {
		return s
	}
	if in.sites[s] == nil {
		inlined := *s
		if inlined.Caller = in.call.Site; s.Caller != nil {
			inlined.Caller = in.site(s.Caller)
		}
		in.sites[s] = &inlined
	}
	return in.sites[s]
}
