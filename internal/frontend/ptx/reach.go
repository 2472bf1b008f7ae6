package ptx

import (
	"maps"
	"slices"

	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
)

// reached is the part of a module that an entry may use.
type reached struct {
	*Module
	functions []*syntax.Function
	pointedTo []*syntax.Function // whose addresses are taken
	variables []*syntax.Variable // in global, constant and shared memory
	seen      map[string]bool
}

func (m *Module) reach(entry *syntax.Function) (*reached, error) {
	r := &reached{Module: m, functions: []*syntax.Function{entry}, seen: map[string]bool{entry.Name: true}}
	for i := 0; i < len(r.functions); i++ {
		body, err := r.functions[i].Body()
		if err != nil {
			return nil, err
		}
		for _, in := range body.Instructions {
			r.visit(in.Operands, in.Opcode == "call")
		}
	}
	slices.SortStableFunc(r.variables, func(a, b *syntax.Variable) int { return a.Line - b.Line })
	return r, nil
}

func (r *reached) visit(operands []syntax.Operand, isCall bool) {
	for _, o := range operands {
		r.visit(o.Parts, false)
		switch v := o.Variable; {
		case v == nil:
			r.addFunction(r.Function(o.Name), isCall)
		case !r.seen[o.Name] && (v.Space == syntax.Global || v.Space == syntax.Const || v.Space == syntax.Shared):
			r.variables, r.seen[o.Name] = append(r.variables, v), true
			for _, offset := range slices.Sorted(maps.Keys(v.Addresses)) {
				r.addFunction(r.Function(v.Addresses[offset]), false)
			}
		}
	}
}

func (r *reached) addFunction(f *syntax.Function, isCall bool) {
	if f == nil || !f.IsDefined() {
		return
	}
	if !isCall && !slices.Contains(r.pointedTo, f) {
		r.pointedTo = append(r.pointedTo, f)
	}
	if !r.seen[f.Name] {
		r.functions, r.seen[f.Name] = append(r.functions, f), true
	}
}
