package ptx

import (
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

var spaces = map[string]pointer.Space{
	"global":          pointer.Global,
	"const":           pointer.Constant,
	"shared":          pointer.Shared,
	"shared::cta":     pointer.Shared,
	"shared::cluster": pointer.Shared,
	"local":           pointer.Private,
	"param":           pointer.Private,
	"param::entry":    pointer.Private,
	"param::func":     pointer.Private,
}

// space takes the state space, which is 0 for a generic address.
func (in *instruction) space() pointer.Space {
	return spaces[in.take(func(name string) bool { return spaces[name] != 0 })]
}

// scope takes the scope. Each block is a cluster of its own, and the device is the system.
func (in *instruction) scope() ir.Scope {
	if name := in.oneOf("cta", "cluster", "gpu", "gl", "sys"); name == "cta" || name == "cluster" {
		return ir.GroupScope
	}
	return ir.DeviceScope
}

// skipCacheHints takes the modifiers that change only what caches keep, and the last operand if that is a policy for them.
func (in *instruction) skipCacheHints() {
	if in.has("L2::cache_hint") && len(in.Operands) > 0 {
		in.Instruction = new(*in.Instruction)
		in.Operands = in.Operands[:len(in.Operands)-1]
	}
	isHint := func(name string) bool { return strings.HasPrefix(name, "L1::") || strings.HasPrefix(name, "L2::") }
	for in.take(isHint) != "" {
	}
}

// address returns the value of an operand in brackets. It has the width of its register.
func (l *lowerer) address(o syntax.Operand) *ir.Expr {
	if o.Form != syntax.Address || len(o.Parts) != 1 {
		refuse("", "an operand is not an address")
	}
	base, k := o.Parts[0], dtype.Int64
	if v := base.Variable; v == nil {
		return with(ir.Add, l.value(base, k), int(o.Offset))
	} else if v.Space == syntax.Register && v.Size < 8 {
		k = dtype.Int32
	}
	base.Offset = o.Offset
	return l.value(base, k)
}

// elements returns the operands for each scalar of an access.
func (in *instruction) elements(i int) []syntax.Operand {
	count := map[string]int{"": 1, "v2": 2, "v4": 4, "v8": 8}[in.oneOf("v2", "v4", "v8")]
	list := []syntax.Operand{in.operand(i)}
	if list[0].Form == syntax.Vector && len(list[0].Parts) == count {
		list = list[0].Parts
	}
	if len(list) != count {
		refuse("", "its vector has the wrong length")
	}
	return list
}

// store emits a plain one.
func (l *lowerer) store(address *ir.Expr, values ...*ir.Expr) {
	l.Emit(l.program.Transfer(pointer.Transfer{Op: ir.AtomicStore, Kind: values[0].Kind}, address, values, nil))
}

// load emits a plain one.
func (l *lowerer) load(address *ir.Expr, k dtype.Kind) *ir.Expr {
	return l.transfer(pointer.Transfer{Op: ir.AtomicLoad, Kind: k}, address, 1)[0]
}

// transfer emits one that has some results, and returns those.
func (l *lowerer) transfer(t pointer.Transfer, address *ir.Expr, count int, operands ...*ir.Expr) (values []*ir.Expr) {
	results := make([]*ir.Var, count)
	for i := range results {
		results[i] = ir.NewTemp(t.Kind)
		values = append(values, results[i].Read())
	}
	l.Emit(l.program.Transfer(t, address, operands, results))
	return values
}

// ordered emits an access with the fences that make it release and acquire.
func (l *lowerer) ordered(order string, scope ir.Scope, access func()) {
	if order == "release" || order == "acq_rel" {
		l.Emit(&ir.Fence{Scope: scope})
	}
	access()
	if order == "acquire" || order == "acq_rel" {
		l.Emit(&ir.Fence{Scope: scope})
	}
}

// loadOrStore lowers ld, ldu and st.
func (l *lowerer) loadOrStore(in *instruction) {
	in.skipCacheHints()
	in.has("nc")
	cache := in.oneOf("ca", "cg", "cs", "lu", "cv", "wb", "wt")
	t := pointer.Transfer{Space: in.space(), Scope: in.scope(), Bypasses: cache == "cg" || cache == "cv"}
	order := in.oneOf("weak", "volatile", "relaxed", "acquire", "release")
	switch order {
	case "", "weak":
	case "volatile":
		t.Class = ir.VolatileAccess
	default:
		t.Class = ir.AtomicAccess
	}
	f := in.format(numbers)
	t.Kind = f.anySign()
	l.ordered(order, t.Scope, func() {
		if in.Opcode == "st" {
			var values []*ir.Expr
			for _, o := range in.elements(1) {
				values = append(values, l.value(o, t.Kind))
			}
			t.Op = ir.AtomicStore
			l.transfer(t, l.address(in.operand(0)), 0, values...)
			return
		}
		results := in.elements(0)
		for i, x := range l.transfer(t, l.address(in.operand(1)), len(results)) {
			l.assign(results[i], as(f.storage(), x))
		}
	})
}

var atomicOps = map[string]ir.AtomicOp{
	"exch": ir.AtomicExchange,
	"cas":  ir.AtomicCAS,
	"add":  ir.AtomicAdd,
	"inc":  ir.AtomicInc,
	"dec":  ir.AtomicDec,
	"min":  ir.AtomicMin,
	"max":  ir.AtomicMax,
	"and":  ir.AtomicAnd,
	"or":   ir.AtomicOr,
	"xor":  ir.AtomicXor,
}

// atomic lowers atom and red.
func (l *lowerer) atomic(in *instruction) {
	in.skipCacheHints()
	in.has("noftz")
	operation, ok := atomicOps[in.take(func(name string) bool { return atomicOps[name] != 0 })]
	f := in.format(numbers)
	t := pointer.Transfer{Op: operation, Kind: f.storage(), Space: in.space(), Class: ir.AtomicAccess, Scope: in.scope()}
	if f.class() == halves {
		t.Format = f.kind
	}
	if !ok || !operation.Takes(t.Kind) || t.Format != 0 && operation != ir.AtomicAdd {
		refuse("", "")
	}
	first := 0 // of its sources
	if in.Opcode == "atom" {
		first = 1
	}
	operands := []*ir.Expr{l.get(in, first+1, t.Kind)}
	if operation == ir.AtomicCAS {
		operands = []*ir.Expr{l.get(in, first+2, t.Kind), operands[0]}
	}
	l.ordered(in.oneOf("relaxed", "acquire", "release", "acq_rel"), t.Scope, func() {
		for _, old := range l.transfer(t, l.address(in.operand(first)), first, operands...) {
			l.put(in, old)
		}
	})
}

// fence lowers fence and membar. One between proxies orders nothing that is modelled here.
func (l *lowerer) fence(in *instruction) {
	if in.has("proxy") {
		l.hint(in)
		return
	}
	in.oneOf("sc", "acq_rel", "acquire", "release")
	l.Emit(&ir.Fence{Scope: in.scope()})
}

// convertAddress lowers cvta. An address is the same number in its space and as a generic one.
func (l *lowerer) convertAddress(in *instruction) {
	in.has("to")
	in.space()
	k := in.format(wideIntegers).anySign()
	if !l.copiesStack(in) {
		l.put(in, l.get(in, 1, k))
	}
}

// testSpace lowers isspacep.
func (l *lowerer) testSpace(in *instruction) {
	space, address := in.space(), l.get(in, 1, dtype.Uint64)
	isIn := func(space pointer.Space) *ir.Expr {
		first, count := space.Range()
		return op(ir.AndThen, with(ir.Ge, address, first), with(ir.Lt, address, first+count))
	}
	if space == pointer.Global {
		l.put(in, op(ir.OrElse, isIn(space), isIn(pointer.Table)))
	} else {
		l.put(in, isIn(space))
	}
}
