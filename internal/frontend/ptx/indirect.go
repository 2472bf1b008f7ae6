package ptx

import (
	"encoding/binary"
	"slices"

	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// functionAddress returns that of a function. A pointer to a member tells virtual ones by its lowest bit, so it is even.
func (l *lowerer) functionAddress(f *syntax.Function) int {
	return pointer.Code + 16*slices.Index(l.Functions, f)
}

// firstValue returns a variable's, with the addresses of the functions that it names.
func (l *lowerer) firstValue(v *syntax.Variable, name string) []byte {
	data := slices.Clone(v.Data)
	for offset, symbol := range v.Addresses {
		f := l.Module.Function(symbol)
		if f == nil || offset+8 > len(data) {
			refuse("the variable "+name, "its first value has the address of another")
		}
		binary.LittleEndian.PutUint64(data[offset:], uint64(l.functionAddress(f)))
	}
	return data
}

// callThrough lowers a call through a pointer, as a choice among the functions whose addresses the kernel takes.
func (l *lowerer) callThrough(address *ir.Expr, results, args []syntax.Operand) {
	candidates := slices.DeleteFunc(slices.Clone(l.pointedTo), func(f *syntax.Function) bool {
		return !f.IsDefined() || f.IsEntry || !fits(f.Params, args) || !fits(f.Results, results)
	})
	if len(candidates) == 0 {
		refuse("a call through a pointer", "the kernel takes the address of no function that fits it")
	}
	done, address := &ir.Block{Site: l.Site}, l.Let("", address)
	done.Body = l.nested(func() {
		for _, f := range candidates {
			l.when(with(ir.Eq, address, l.functionAddress(f)), func() {
				if l.isActive(f) {
					l.Emit(&ir.Panic{Message: ir.Text("it calls " + bareName(f.Name) + " recursively, which is not supported")})
					return
				}
				l.inline(f, results, args)
				l.Emit(&ir.Jump{To: ir.End(done)})
			})
		}
		l.Emit(&ir.Panic{Message: ir.Text("it calls through a pointer that is not to a function of that type")})
	})
	l.Emit(done)
}

// fits reports whether operands have the sizes of some parameters.
func fits(params []*syntax.Variable, operands []syntax.Operand) bool {
	return slices.EqualFunc(params, operands, func(p *syntax.Variable, o syntax.Operand) bool {
		return o.Variable == nil || o.Variable.Size == p.Size
	})
}

// isActive reports whether the current instruction is within a call of f.
func (l *lowerer) isActive(f *syntax.Function) bool {
	for active := l.frame; active != nil; active = active.outer {
		if active.Function == f {
			return true
		}
	}
	return false
}
