package ir

import "errors"

// maxEvaluation limits the statements that Evaluate runs.
const maxEvaluation = 1 << 24

// Evaluate runs code that needs no work-item, such as the initializer of a
// table, and returns the final contents of its variables.
func Evaluate(body []*Stmt) (map[*Var][]uint64, error) {
	e := &evaluator{values: map[*Var][]uint64{}}
	e.block(body)
	return e.values, e.err
}

type evaluator struct {
	values  map[*Var][]uint64
	outputs []uint64
	steps   int
	err     error
}

// failed is the jump that leaves everything.
var failed = &Stmt{Verb: Panic}

func (e *evaluator) fail(why string) *Stmt {
	if e.err == nil {
		e.err = errors.New(why)
	}
	return failed
}

func (e *evaluator) contents(v *Var) []uint64 {
	if v.Storage == Constant {
		return v.Data
	}
	if e.values[v] == nil {
		e.values[v] = make([]uint64, max(v.Len, 1))
	}
	return e.values[v]
}

// block returns the jump that leaves body, if one does.
func (e *evaluator) block(body []*Stmt) *Stmt {
	for _, s := range body {
		if jump := e.statement(s); jump != nil {
			return jump
		}
	}
	return nil
}

func (e *evaluator) statement(s *Stmt) *Stmt {
	for {
		args := make([]uint64, 0, 2)
		for _, arg := range s.Args {
			args = append(args, e.expr(arg))
		}
		if e.steps++; e.steps > maxEvaluation || e.err != nil {
			return e.fail("it takes too long")
		}
		switch s.Verb {
		case Assign:
			e.contents(s.Vars[0])[args[0]*uint64(len(args)-1)] = args[len(args)-1]
		case If:
			if args[0] != 0 {
				return e.block(s.Body)
			}
			return e.block(s.Else)
		case Block, Loop:
			if s.Verb == Loop && args[0] == 0 {
				return nil
			}
			jump := e.block(s.Body)
			if jump != nil && jump.Target != s {
				return jump
			}
			if s.Verb == Loop && (jump == nil || jump.Verb == Continue) {
				e.block(s.Next)
				continue
			}
		case Break, Continue, Return:
			e.outputs = args
			return s
		case Call:
			for i, input := range s.Func.Inputs {
				e.contents(input)[0] = args[i]
			}
			if e.block(s.Func.Body) == failed {
				return failed
			}
			for i, result := range s.Vars {
				e.contents(result)[0] = e.outputs[i]
			}
		default:
			return e.fail("it panics or has an effect")
		}
		return nil
	}
}

func (e *evaluator) expr(x *Expr) uint64 {
	var args [4]uint64
	for i, arg := range x.Args {
		if args[i] = e.expr(arg); e.err != nil {
			return 0
		}
		if x.Op == AndThen && args[i] == 0 || x.Op == OrElse && args[i] != 0 {
			return args[i]
		}
	}
	switch op := x.Op; {
	case op == Const:
		return x.Bits
	case op == Read:
		return e.contents(x.Var)[args[0]]
	case op == AndThen || op == OrElse:
		return args[1]
	case op.IsArithmetic():
		return op.Apply(x.Kind, x.Args[0].Kind, args[0], args[1], args[2])
	case !op.Passes(args[0], args[1]):
		e.fail("it panics or has an effect")
	}
	return args[0]
}
