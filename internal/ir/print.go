package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gridemu/gridemu/internal/dtype"
)

// String returns the kernel as text: its memories, its constants, its own code
// and its functions. A variable's type is shown where it is first assigned.
func (k *Kernel) String() string {
	p := &printer{kernel: k}
	p.heading()
	funcs := append([]*Func{&k.Func}, k.Callees()...)
	p.constants(funcs)
	for _, f := range funcs {
		p.function(f)
	}
	return p.text.String()
}

type printer struct {
	text   strings.Builder
	kernel *Kernel

	// These are for one function.
	vars     Names[*Var]
	labels   Names[Stmt]
	declared map[*Var]bool
	line     string // the position last shown
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) heading() {
	p.printf("kernel %s\n", p.kernel.Name)
	for _, param := range p.kernel.Params {
		word := "value"
		if param.IsBuffer {
			word = "buffer"
		}
		p.printf("  %s %s %v\n", word, param.Name, param.Type)
	}
	for _, m := range p.kernel.In(LocalSpace) {
		p.printf("  local %s %v\n", m.Name, m.Elem.Type)
	}
	for _, m := range p.kernel.In(PrivateSpace) {
		p.printf("  private %s [%d]%v\n", m.Name, m.Len, m.Elem.Type)
	}
}

func (p *printer) constants(funcs []*Func) {
	shown := map[*Var]bool{}
	for _, f := range funcs {
		for e := range Expressions(f.Body) {
			if v := e.Var; v != nil && v.Storage == Constant && !shown[v] {
				shown[v] = true
				p.printf("  const %s [%d]%v = %s\n", v.Name, v.Len, v.Kind, list(v.Data, v.Kind.Format))
			}
		}
	}
}

func (p *printer) function(f *Func) {
	p.vars = Names[*Var]{}
	p.labels = Names[Stmt]{}
	p.declared = map[*Var]bool{}
	p.line = ""
	p.printf("\nfunc %s(%s)", f.Name, list(f.Inputs, p.declare))
	if len(f.Outputs) > 0 {
		p.printf(" -> %s", list(f.Outputs, dtype.Kind.String))
	}
	p.printf("\n")
	p.block(f.Body, "  ")
}

func (p *printer) name(v *Var) string { return p.vars.Of(v, cmp.Or(v.Name, "t")) }

func (p *printer) declare(v *Var) string {
	if p.declared[v] {
		return p.name(v)
	}
	p.declared[v] = true
	if v.Len > 0 {
		return fmt.Sprintf("(%s: [%d]%v)", p.name(v), v.Len, v.Kind)
	}
	return fmt.Sprintf("%s: %v", p.name(v), v.Kind)
}

func (p *printer) block(body []Stmt, indent string) {
	for _, s := range body {
		text := indent + p.statement(s)
		if line := SiteOf(s).Position.String(); line != p.line {
			text = fmt.Sprintf("%-72s ; %s", text, line)
			p.line = line
		}
		p.printf("%s\n", text)
		bodies := bodiesOf(s)
		if first := bodies[0]; first != nil {
			p.block(*first, indent+"  ")
		}
		if second := bodies[1]; second != nil && len(*second) > 0 {
			p.printf("%s%s\n", indent, secondWord(s))
			p.block(*second, indent+"  ")
		}
	}
}

func secondWord(s Stmt) string {
	if Is[*Loop](s) {
		return "next"
	}
	return "else"
}

func (p *printer) statement(s Stmt) string {
	operands := slices.Collect(Operands(s))
	all := list(operands, p.expr)
	results := list(slices.Collect(Results(s)), p.declare)
	if assign, ok := s.(*Assign); ok && assign.Index != nil {
		results += "[" + p.expr(assign.Index) + "]"
	}
	if results != "" {
		results += " = "
	}
	switch s := s.(type) {
	case *Assign:
		return results + p.expr(s.Value)
	case *Store:
		return p.access(s.To) + " = " + p.expr(s.Value)
	case *If:
		return "if " + all
	case *Loop:
		return p.labels.Of(s, "L") + ": while " + all
	case *Block:
		return p.labels.Of(s, "B") + ":"
	case *Jump:
		return p.jump(s.To)
	case *Return:
		return strings.TrimSpace("return " + all)
	case *Call:
		return fmt.Sprintf("%s%s(%s)", results, s.Func.Name, all)
	case *Local:
		return fmt.Sprintf("local %s[%s]", p.kernel.Memories[s.Memory].Name, all)
	case *CheckSlice:
		return fmt.Sprintf("check_slice(%s, %s, %s)", p.buffer(s.Buffer), p.expr(s.First), p.expr(s.Count))
	case *Barrier:
		if s.Grid {
			return "grid barrier"
		}
		return strings.TrimSpace(results + "barrier " + all)
	case *Fence:
		return scopeWord(s.Scope) + "fence"
	case *Atomic:
		own := operands[len(s.At.operands()):]
		all = strings.TrimSuffix(p.access(s.At)+", "+list(own, p.expr), ", ")
		if s.Format() != 0 {
			all += " as " + s.Format().String()
		}
		return fmt.Sprintf("%s%satomic %v(%s)", results, scopeWord(s.At.Scope), s.Op, all)
	case *Collective:
		if s.ByMask {
			return fmt.Sprintf("%scollective %vSync(%s)", results, s.Op, all)
		}
		return fmt.Sprintf("%scollective %v(%s)", results, s.Op, all)
	case *Print:
		return fmt.Sprintf("print %v (%s)", s.Message, all)
	case *Panic:
		text := fmt.Sprintf("panic %v (%s)", s.Message, all)
		if s.Leaves != nil {
			text += ", " + p.jump(End(s.Leaves))
		}
		return text
	}
	panic(Unhandled(s))
}

func scopeWord(scope Scope) string {
	if scope == GroupScope {
		return "group "
	}
	return ""
}

func (p *printer) jump(to Label) string {
	if to.Continues {
		return "continue " + p.labels.Of(to.Target, "")
	}
	return "break " + p.labels.Of(to.Target, "")
}

func (p *printer) memory(b Buffer) string {
	if memory, ok := b.Known(); ok {
		return p.kernel.Memories[memory].Name
	}
	return "memory(" + p.expr(b.Memory) + ")"
}

func (p *printer) buffer(b Buffer) string {
	if b.IsWhole() {
		return p.memory(b)
	}
	return fmt.Sprintf("%s{%s, %s}", p.memory(b), p.expr(b.Start), p.expr(b.Length))
}

// access shows the kind, the stride and the offset, unless they are those of a plain array.
func (p *printer) access(a *Access) string {
	text := fmt.Sprintf("%s[%s]", p.buffer(a.Buffer), p.expr(a.Index))
	memory, isKnown := a.Known()
	if !a.IsDense() || isKnown && !a.Follows(p.kernel.Memories[memory].Elem) {
		text = fmt.Sprintf("%s[%v at %s*%d+%d]", p.buffer(a.Buffer), a.Kind, p.operand(a.Index), a.Stride, a.Offset)
	}
	if a.Class == VolatileAccess {
		return "volatile " + text
	}
	return text
}

// IsInfix reports whether op's name is a sign that goes between its operands.
func (op Op) IsInfix() bool { return !unicode.IsLetter(rune(op.String()[0])) }

func (p *printer) expr(e *Expr) string {
	name := e.Op.String()
	switch {
	case e.Op == Const:
		return e.Kind.Format(e.Bits)
	case e.IsScalarRead():
		return p.name(e.Var)
	case e.Op == Read:
		return fmt.Sprintf("%s[%s]", p.name(e.Var), p.expr(e.X))
	case e.Op == Load:
		return p.access(e.Access)
	case e.Op == Size:
		return "size(" + p.kernel.Memories[e.Bits].Name + ")"
	case e.Op.IsInfix():
		return fmt.Sprintf("%s %v %s", p.operand(e.X), e.Op, p.operand(e.Y))
	case e.Op == Convert:
		name = e.Kind.String()
	case e.Op == Extern:
		name = p.kernel.Routines[e.Bits].Name
	}
	return fmt.Sprintf("%s(%s)", name, list(slices.Collect(e.Operands()), p.expr))
}

func (p *printer) operand(e *Expr) string {
	if e.Op.IsInfix() {
		return "(" + p.expr(e) + ")"
	}
	return p.expr(e)
}
