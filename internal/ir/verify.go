package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Verify reports how k breaks the rules of this package. Any error is a bug in
// the code that made k.
func Verify(k *Kernel) error {
	var errs []error
	aliases := AliasesOf(k)
	for _, f := range k.Funcs() {
		v := &verifier{
			kernel:   k,
			function: f,
			aliases:  aliases,
			assigned: map[*Var]bool{},
			seen:     map[Stmt]bool{},
		}
		for _, input := range f.Inputs {
			v.assigned[input] = true
		}
		v.block(f.Body, nil)
		errs = append(errs, v.errors...)
	}
	return errors.Join(errs...)
}

// verifier checks one function.
type verifier struct {
	kernel   *Kernel
	function *Func
	aliases  Aliases
	at       *Site
	assigned map[*Var]bool // somewhere earlier in the text
	seen     map[Stmt]bool
	errors   []error
}

func (v *verifier) fail(format string, args ...any) {
	v.errors = append(v.errors, fmt.Errorf("%s, %v: %s", v.function.Name, v.at, fmt.Sprintf(format, args...)))
}

func (v *verifier) require(ok bool, problem string) bool {
	if !ok {
		v.fail("%s", problem)
	}
	return ok
}

func (v *verifier) requireKernel(what string) {
	if v.function != &v.kernel.Func {
		v.fail("a function has %s", what)
	}
}

// operand checks that a named operand has the wanted kind, or if that is 0, that it is absent.
func (v *verifier) operand(name string, e *Expr, want dtype.Kind) {
	switch {
	case e == nil && want != 0:
		v.fail("the %s is missing", name)
	case e != nil && want == 0:
		v.fail("there should be no %s", name)
	case e != nil && e.Kind != want:
		v.fail("the %s is %v, not %v", name, e.Kind, want)
	}
}

// kindIf returns k if it is wanted, and otherwise 0.
func kindIf(wanted bool, k dtype.Kind) dtype.Kind {
	if wanted {
		return k
	}
	return 0
}

func (v *verifier) same(name string, got, want []dtype.Kind) {
	if !slices.Equal(got, want) {
		v.fail("the %s are %v, not %v", name, got, want)
	}
}

func kindsOf(operands []*Expr) (list []dtype.Kind) {
	for _, e := range operands {
		list = append(list, e.Kind)
	}
	return list
}

func varKinds(vars []*Var) (list []dtype.Kind) {
	for _, v := range vars {
		list = append(list, v.Kind)
	}
	return list
}

// block checks statements that may jump to the given labels.
func (v *verifier) block(body []Stmt, labels []Label) {
	for _, s := range body {
		v.at = SiteOf(s)
		v.require(v.at != nil, "a statement has no site")
		v.require(!v.seen[s], "a statement is in two places")
		v.seen[s] = true
		for e := range Operands(s) {
			v.expr(e)
		}
		v.statement(s, labels)
		for result := range Results(s) {
			if result.Storage != Private || result.Len > 0 && !Is[*Assign](s) {
				v.fail("%s cannot be assigned here", result.Name)
			}
			v.assigned[result] = true
		}
	}
}

func (v *verifier) statement(s Stmt, labels []Label) {
	labels = slices.Clip(labels)
	switch s := s.(type) {
	case *Assign:
		v.operand("index", s.Index, kindIf(s.Var.Len > 0, dtype.Int64))
		v.operand("value", s.Value, s.Var.Kind)
	case *Store:
		v.access(s.To, false)
		v.operand("value", s.Value, s.To.Kind)
	case *If:
		v.operand("condition", s.Cond, dtype.Bool)
		v.block(s.Then, labels)
		v.block(s.Else, labels)
	case *Loop:
		v.operand("condition", s.Cond, dtype.Bool)
		v.block(s.Body, append(labels, End(s), Next(s)))
		v.block(s.Next, labels)
	case *Block:
		v.block(s.Body, append(labels, End(s)))
	case *Jump:
		v.require(slices.Contains(labels, s.To), "a jump is outside its target")
	case *Return:
		v.same("values", kindsOf(s.Values), v.function.Outputs)
	case *Call:
		v.same("arguments", kindsOf(s.Args), varKinds(s.Func.Inputs))
		v.same("results", varKinds(s.Results), s.Func.Outputs)
	case *Local:
		v.requireKernel("a local array")
		v.require(v.isMemory(uint64(s.Memory)) && v.kernel.Memories[s.Memory].IsLocal(), "the memory is not local")
		v.operand("length", s.Length, dtype.Int64)
	case *CheckSlice:
		v.buffer(s.Buffer)
		v.operand("first index", s.First, dtype.Int64)
		v.operand("count", s.Count, dtype.Int64)
	case *Barrier:
		v.requireKernel("a barrier")
		v.operand("predicate", s.Active, kindIf(s.Active != nil || s.Any != nil, dtype.Bool))
	case *Fence:
		v.requireKernel("a fence")
	case *Atomic:
		v.atomic(s)
	case *Collective:
		v.collective(s)
	case *Print:
		v.require(s.Message != nil, "there is no message")
	case *Panic:
		v.require(s.Message != nil, "there is no message")
		v.require(s.Leaves == nil || slices.Contains(labels, End(s.Leaves)), "a panic is outside the block that it leaves")
	}
}

func (v *verifier) atomic(s *Atomic) {
	k := s.At.Kind
	v.access(s.At, true)
	if !s.Op.Takes(k) {
		v.fail("there is no atomic %v of %v", s.Op, k)
	}
	v.require(s.At.Layout().Size == k.Size(), "an atomic stands for more than its width")
	v.operand("operand", s.Operand, kindIf(s.Op != AtomicLoad, k))
	v.operand("expected value", s.Expected, kindIf(s.Op == AtomicCAS, k))
	v.require(s.Old == nil || s.Old.Kind == k, "the old value has another kind")
}

func (v *verifier) collective(s *Collective) {
	v.requireKernel("a collective")
	v.operand("mask", s.Mask, dtype.Uint64)
	v.operand("predicate", s.Predicate, kindIf(s.Op.IsVote(), dtype.Bool))
	v.operand("lane", s.Lane, kindIf(s.Op.IsShuffle(), dtype.Int64))
	v.operand("width", s.Width, kindIf(s.Op.IsShuffle(), dtype.Int64))
	v.require(s.Op.IsShuffle() || len(s.Sent) == 0, "only a shuffle sends values")
	want := kindsOf(s.Sent)
	if k := s.Op.Result(); k != 0 {
		want = append(want, k)
	}
	v.same("results", varKinds(s.Results), want)
}

func (v *verifier) isMemory(number uint64) bool {
	return v.require(number < uint64(len(v.kernel.Memories)), "there is no such memory")
}

func (v *verifier) buffer(b Buffer) {
	v.requireKernel("a buffer")
	v.operand("memory", b.Memory, dtype.Int64)
	v.operand("start", b.Start, dtype.Int64)
	v.operand("length", b.Length, dtype.Int64)
}

func (v *verifier) access(a *Access, isAtomic bool) {
	v.buffer(a.Buffer)
	v.operand("index", a.Index, dtype.Int64)
	v.require(a.Site != nil, "an access has no site")
	v.require(scalars.has(a.Kind), "an access is not of a scalar")
	v.require(a.Stride > 0 && a.Offset >= 0, "an access goes backward")
	v.require(a.Extent == 0 || a.Extent >= a.Kind.Size(), "an access stands for less than its width")
	v.require(isAtomic == (a.Class == AtomicAccess) || a.Class == VolatileAccess, "an access has the wrong class")
	memory, isKnown := a.Known()
	if !isKnown {
		isPrivate := func(m *Memory) bool { return m.Space == PrivateSpace }
		v.require(!v.aliases.MayBeIn(a.Buffer, isPrivate), "the number of a private memory is not a constant")
		return
	}
	if memory == NoMemory || !v.isMemory(uint64(memory)) {
		return
	}
	m := v.kernel.Memories[memory]
	v.require(!isAtomic || m.Space != PrivateSpace, "an atomic is on private memory")
	isInElement := a.Stride == m.Elem.Size && a.Offset+max(a.Extent, a.Kind.Size()) <= a.Stride
	v.require(isInElement || !a.IsWhole(), "an access is bounded by elements that it does not keep to")
}

func (v *verifier) expr(e *Expr) {
	for operand := range e.Operands() {
		v.expr(operand)
	}
	v.require(scalars.has(e.Kind), "an expression is not a scalar")
	switch e.Op {
	case Const:
		v.require(e.Bits == e.Kind.Wrap(e.Bits), "a constant is too wide")
	case Read:
		v.operand("index", e.X, kindIf(e.Var.Len > 0, dtype.Int64))
		v.require(e.Kind == e.Var.Kind, "a variable is read as another kind")
		if e.Var.Storage == Private && !v.assigned[e.Var] {
			v.fail("%s is read before it is assigned", e.Var.Name)
		}
	case Load:
		v.access(e.Access, false)
		v.require(e.Kind == e.Access.Kind, "an access is loaded as another kind")
	case Size:
		v.isMemory(e.Bits)
	case Undefined:
		v.require(e.Site != nil, "an undefined value has no site")
	case Extern:
		v.require(e.Bits < uint64(len(v.kernel.Routines)), "there is no such routine")
	default:
		v.operation(e)
	}
}

// operation checks an expression against its entry in the table.
func (v *verifier) operation(e *Expr) {
	s := &operations[e.Op].signature
	operands := e.operands()
	if count := slices.Index(operands[:], nil); count != len(s.operands) {
		v.fail("%v has %d operands, not %d", e.Op, count, len(s.operands))
		return
	}
	k := e.OperandKind()
	if k != 0 && !s.takes.has(k) {
		v.fail("%v cannot take %v", e.Op, k)
	}
	for i, o := range s.operands {
		if operands[i].Kind != o.kindFor(k) {
			v.fail("the %s of %v is %v, not %v", o.name, e.Op, operands[i].Kind, o.kindFor(k))
		}
	}
	if !e.Op.gives(k, e.Kind) {
		v.fail("%v of %v cannot give %v", e.Op, k, e.Kind)
	}
	v.require(!e.Op.IsCheck() || e.Site != nil, "a check has no site")
}
