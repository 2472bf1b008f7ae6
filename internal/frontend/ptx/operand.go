package ptx

import (
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

func op(o ir.Op, operands ...*ir.Expr) *ir.Expr { return ir.New(o, nil, operands...) }

func constant(k dtype.Kind, n int) *ir.Expr { return ir.NewConst(k, uint64(n)) }

func float(k dtype.Kind, x float64) *ir.Expr { return ir.NewConst(k, k.Round(x)) }

// with applies an operation to x and a constant.
func with(o ir.Op, x *ir.Expr, n int) *ir.Expr {
	if o == ir.Shl || o == ir.Shr {
		return op(o, x, constant(dtype.Uint64, n))
	}
	return op(o, x, constant(x.Kind, n))
}

// as is [ir.Reinterpret].
func as(k dtype.Kind, x *ir.Expr) *ir.Expr { return ir.Reinterpret(k, x) }

// oneIf returns 1 where a condition holds, and otherwise 0.
func oneIf(k dtype.Kind, cond *ir.Expr) *ir.Expr {
	return op(ir.Select, cond, constant(k, 1), constant(k, 0))
}

// when emits what build does, under a condition.
func (l *lowerer) when(cond *ir.Expr, build func()) {
	then := l.Nested(build)
	l.Emit(&ir.If{Cond: cond, Then: then})
}

// choice returns the value that one of two functions builds. Only that one's code runs.
func (l *lowerer) choice(cond *ir.Expr, then, otherwise func() *ir.Expr) *ir.Expr {
	result := ir.NewTemp(0)
	arm := func(build func() *ir.Expr) []ir.Stmt {
		return l.Nested(func() {
			x := build()
			result.Kind = x.Kind
			l.Set(result, x)
		})
	}
	s := &ir.If{Cond: cond, Then: arm(then)}
	s.Else = arm(otherwise)
	l.Emit(s)
	return result.Read()
}

func just(x *ir.Expr) func() *ir.Expr { return func() *ir.Expr { return x } }

// get returns the value of an instruction's operand as a kind.
func (l *lowerer) get(in *instruction, i int, k dtype.Kind) *ir.Expr {
	return l.value(in.operand(i), k)
}

// put assigns to an instruction's first operand.
func (l *lowerer) put(in *instruction, x *ir.Expr) { l.assign(in.operand(0), x) }

// value returns the low bits of an operand as a kind.
func (l *lowerer) value(o syntax.Operand, k dtype.Kind) *ir.Expr {
	var x *ir.Expr
	switch v := o.Variable; {
	case o.Form == syntax.Integer && k == dtype.Bool:
		return ir.NewConst(k, min(o.Bits, 1))
	case o.Form == syntax.Integer, o.Form == syntax.Float32, o.Form == syntax.Float64:
		return literal(o, k)
	case o.Form == syntax.List && len(o.Parts) == 1:
		return l.value(o.Parts[0], k)
	case o.Form == syntax.Vector:
		return l.pack(o.Parts, k)
	case o.Form == syntax.Named:
		x = l.special(o.Name)
	case v == nil:
		refuse("", "an operand is not a value")
	case v.Space != syntax.Register:
		x = l.addressOf(v, int(o.Offset))
	case l.stacks[v] != nil:
		x = l.stackAddress(l.stacks[v], int(o.Offset))
	default:
		x = l.register(v, k).Read()
		if o.Offset != 0 && x.Kind.IsInteger() {
			x = with(ir.Add, x, int(o.Offset))
		}
	}
	if x.Kind == dtype.Bool != (k == dtype.Bool) || o.Negated && k != dtype.Bool {
		refuse("", "a predicate and a number are mixed up")
	}
	if o.Negated {
		return op(ir.Not, x)
	}
	return as(k, x)
}

func literal(o syntax.Operand, k dtype.Kind) *ir.Expr {
	switch {
	case k == dtype.Bool:
		refuse("", "a predicate and a number are mixed up")
	case k == dtype.Float32 && o.Form == syntax.Float64:
		return ir.NewConst(k, o.As("f32"))
	case k == dtype.Float64 && o.Form == syntax.Float32:
		return ir.NewConst(k, o.As("f64"))
	}
	return ir.NewConst(k, o.Bits)
}

// registerKind returns the kind of a register's variable. One that may hold anything takes after its first value.
func registerKind(v *syntax.Variable, first dtype.Kind) dtype.Kind {
	f := formats[v.Type]
	switch {
	case f.kind == 0 || f.storage().Size() != v.Size:
		refuse("the register "+v.Name, "it is a vector, or wider than 64 bits")
	case v.Type[0] == 'b' && first.IsFloat() && first.Size() == v.Size:
		return first
	}
	return f.anySign()
}

func (l *lowerer) register(v *syntax.Variable, first dtype.Kind) *ir.Var {
	if l.registers[v] == nil {
		l.registers[v] = ir.NewTemp(registerKind(v, first))
		if user := l.users[v.Name]; user != nil {
			l.registers[v].Name = user.Name
		}
	}
	return l.registers[v]
}

// assign sets a register, and extends a value that is narrower as its own kind says.
func (l *lowerer) assign(o syntax.Operand, x *ir.Expr) {
	switch v := o.Variable; {
	case o.Form == syntax.Sink:
	case o.Form == syntax.Vector:
		l.unpack(o.Parts, x)
	case v == nil || v.Space != syntax.Register:
		refuse("", "its result does not go in a register")
	case x.Kind == dtype.Bool != (v.Type == "pred"):
		refuse("", "a predicate and a number are mixed up")
	case l.stacks[v] != nil:
		refuse("a stack that grows", "")
	default:
		r := l.register(v, x.Kind)
		l.Set(r, as(r.Kind, x))
		l.show(v, x)
	}
}

// show tells a trace that a register which holds one of the user's variables has been given a value.
func (l *lowerer) show(register *syntax.Variable, x *ir.Expr) {
	user := l.users[register.Name]
	if user == nil || !l.isShown(user) || user.Type.Kind == 0 {
		return
	}
	if x.IsScalarRead() && x.Var.Name == user.Name && x.Var.Storage == ir.Private { // it only moves to another register
		return
	}
	if l.shown[user] == nil {
		l.shown[user] = pointer.Shown(user.Name, l.Site.Func, user.Type.Kind)
	}
	pointer.Show(&l.Builder, l.shown[user], l.registers[register].Read())
}

// partKind returns the kind of each of some equal parts of a value.
func partKind(whole dtype.Kind, parts int) dtype.Kind {
	if whole == dtype.Bool || parts == 0 || whole.Size()%parts != 0 {
		refuse("", "a vector does not fit its type")
	}
	return dtype.Unsigned(whole.Size() / parts)
}

func (l *lowerer) pack(parts []syntax.Operand, k dtype.Kind) *ir.Expr {
	each := partKind(k, len(parts))
	values := make([]*ir.Expr, len(parts))
	for i, part := range parts {
		values[i] = l.value(part, each)
	}
	return as(k, joined(values...))
}

func (l *lowerer) unpack(parts []syntax.Operand, x *ir.Expr) {
	each := partKind(x.Kind, len(parts))
	x = l.Let("", x)
	for i, o := range parts {
		l.assign(o, part(x, i, each))
	}
}

// joined returns some numbers of one size side by side, the first lowest.
func joined(parts ...*ir.Expr) *ir.Expr {
	size := parts[0].Kind.Size()
	whole := dtype.Unsigned(size * len(parts))
	all := as(whole, as(dtype.Unsigned(size), parts[0]))
	for i, x := range parts[1:] {
		all = op(ir.Or, all, with(ir.Shl, as(whole, as(dtype.Unsigned(size), x)), 8*size*(i+1)))
	}
	return all
}

// part returns one of the numbers of a kind that are side by side in x.
func part(x *ir.Expr, i int, k dtype.Kind) *ir.Expr {
	if i == 0 {
		return as(k, x)
	}
	return as(k, with(ir.Shr, as(dtype.Unsigned(x.Kind.Size()), x), 8*k.Size()*i))
}

// move lowers mov.
func (l *lowerer) move(in *instruction) {
	f := in.format(predicates | numbers)
	from := in.operand(1)
	if l.copiesStack(in) {
		return
	}
	k := f.anySign()
	if r := l.registers[from.Variable]; r != nil && r.Kind.Size() == k.Size() && r.Kind != dtype.Bool && k != dtype.Bool {
		k = r.Kind
	} else if from.Form == syntax.Float32 && k == dtype.Int32 {
		k = dtype.Float32
	}
	l.put(in, l.value(from, k))
	l.passProduct(in, false)
}

// copiesStack notes the registers that stand for a whole stack, as a compiler's %SP and %SPL do.
func (l *lowerer) copiesStack(in *instruction) bool {
	to, from := in.operand(0).Variable, in.operand(1).Variable
	if to == nil || from == nil || to.Name != "%SP" && to.Name != "%SPL" {
		return false
	}
	if from.Space == syntax.Local {
		l.stackOf(from)
	}
	l.stacks[to] = l.stacks[from]
	return l.stacks[to] != nil
}
