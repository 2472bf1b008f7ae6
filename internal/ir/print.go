package ir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Names gives each of a set of things a name that no other has.
type Names[T comparable] struct {
	of    map[T]string
	taken map[string]bool
}

// Of returns the name of thing: the wanted one, with a number if that is taken.
func (n *Names[T]) Of(thing T, wanted string) string {
	if n.of[thing] == "" {
		name := wanted
		for i := 2; n.taken[name]; i++ {
			name = wanted + "_" + strconv.Itoa(i)
		}
		n.Reserve(name)
		n.of[thing] = name
	}
	return n.of[thing]
}

// Reserve keeps names from being given.
func (n *Names[T]) Reserve(names ...string) {
	if n.of == nil {
		n.of, n.taken = map[T]string{}, map[string]bool{}
	}
	for _, name := range names {
		n.taken[name] = true
	}
}

// String returns the kernel as text: its memories, its constants, its own code
// and its functions. A variable's type is shown where it is first assigned.
func (k *Kernel) String() string {
	p := &printer{kernel: k}
	fmt.Fprintf(p, "kernel %s\n", k.Name)
	for _, param := range k.Params {
		fmt.Fprintf(p, "  %s %s %v\n", map[bool]string{true: "buffer", false: "value"}[param.IsBuffer], param.Name, param.Type)
	}
	for _, m := range k.Memories {
		if m.Local {
			fmt.Fprintf(p, "  local %s %v\n", m.Name, m.Elem.Type)
		}
	}
	funcs := append([]*Func{&k.Func}, k.Callees()...)
	shown := map[*Var]bool{}
	for _, f := range funcs {
		for e := range Expressions(f.Body) {
			if v := e.Var; v != nil && v.Storage == Constant && !shown[v] {
				shown[v] = true
				fmt.Fprintf(p, "  const %s [%d]%v = %s\n", v.Name, v.Len, v.Kind, list(v.Data, v.Kind.Format))
			}
		}
	}
	for _, f := range funcs {
		p.vars, p.labels, p.declared, p.line = Names[*Var]{}, Names[*Stmt]{}, map[*Var]bool{}, ""
		fmt.Fprintf(p, "\nfunc %s(%s)", f.Name, list(f.Inputs, p.declare))
		if len(f.Outputs) > 0 {
			fmt.Fprintf(p, " -> %s", list(f.Outputs, dtype.Kind.String))
		}
		p.WriteString("\n")
		p.block(f.Body, "  ")
	}
	return p.Builder.String()
}

type printer struct {
	strings.Builder
	kernel   *Kernel
	vars     Names[*Var]
	labels   Names[*Stmt]
	declared map[*Var]bool
	line     string // the position last shown
}

func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) name(v *Var) string { return p.vars.Of(v, cmp.Or(v.Name, "t")) }

func (p *printer) declare(v *Var) string {
	if p.declared[v] {
		return p.name(v)
	}
	if p.declared[v] = true; v.Len > 0 {
		return fmt.Sprintf("(%s: [%d]%v)", p.name(v), v.Len, v.Kind)
	}
	return fmt.Sprintf("%s: %v", p.name(v), v.Kind)
}

func (p *printer) block(body []*Stmt, indent string) {
	for _, s := range body {
		text := indent + p.statement(s)
		if line := s.Site.Position.String(); line != p.line {
			text, p.line = fmt.Sprintf("%-72s ; %s", text, line), line
		}
		p.WriteString(text + "\n")
		p.block(s.Body, indent+"  ")
		if len(s.Else) > 0 {
			p.WriteString(indent + "else\n")
		} else if len(s.Next) > 0 {
			p.WriteString(indent + "next\n")
		}
		p.block(s.Else, indent+"  ")
		p.block(s.Next, indent+"  ")
	}
}

func (p *printer) statement(s *Stmt) string {
	args := list(s.Args, p.expr)
	results := list(s.Vars, p.declare)
	if results != "" {
		results += " = "
	}
	switch s.Verb {
	case Assign:
		if len(s.Args) == 2 {
			return fmt.Sprintf("%s[%s] = %s", strings.TrimSuffix(results, " = "), p.expr(s.Args[0]), p.expr(s.Args[1]))
		}
		return results + args
	case Store:
		return p.expr(s.Args[0]) + " = " + p.expr(s.Args[1])
	case If:
		return "if " + args
	case Loop:
		return p.labels.Of(s, "L") + ": while " + args
	case Block:
		return p.labels.Of(s, "B") + ":"
	case Break:
		return "break " + p.labels.Of(s.Target, "")
	case Continue:
		return "continue " + p.labels.Of(s.Target, "")
	case Return:
		return strings.TrimSpace("return " + args)
	case Call:
		return fmt.Sprintf("%s%s(%s)", results, s.Func.Name, args)
	case Local:
		return fmt.Sprintf("local %s[%s]", p.memory(s.Args[0]), p.expr(s.Args[1]))
	case CheckSlice:
		return fmt.Sprintf("check_slice(%s, %s)", p.buffer(s.Args), list(s.Args[3:], p.expr))
	case Barrier:
		return "barrier"
	case Fence:
		return "fence"
	case Atomic:
		return fmt.Sprintf("%satomic %v(%s)", results, s.Atomic, args)
	case Collective:
		return fmt.Sprintf("%scollective %v(%s)", results, s.Collective, args)
	default:
		operands := list(s.Message.Operands, func(o Operand) string {
			if o.Type != nil {
				return o.Type.String()
			}
			return strconv.Quote(o.Text)
		})
		return fmt.Sprintf("%s %s (%s)", map[Verb]string{Print: "print", Panic: "panic"}[s.Verb], operands, args)
	}
}

func (p *printer) memory(number *Expr) string {
	if number.Op == Const {
		return p.kernel.Memories[number.Bits].Name
	}
	return "memory(" + p.expr(number) + ")"
}

func (p *printer) buffer(parts []*Expr) string {
	if IsWhole(parts) {
		return p.memory(parts[0])
	}
	return fmt.Sprintf("%s{%s}", p.memory(parts[0]), list(parts[1:3], p.expr))
}

// IsWhole reports whether the three parts of a buffer are all of one known memory.
func IsWhole(parts []*Expr) bool {
	return parts[0].Op == Const && parts[1].Is(0) && parts[2].Op == Size && parts[2].Args[0].Is(parts[0].Bits)
}

// IsInfix reports whether op's name is a sign that goes between its operands.
func (op Op) IsInfix() bool { return !unicode.IsLetter(rune(op.String()[0])) }

func (p *printer) expr(e *Expr) string {
	switch {
	case e.Op == Const:
		return e.Kind.Format(e.Bits)
	case e.Op == Read && len(e.Args) == 0:
		return p.name(e.Var)
	case e.Op == Read:
		return fmt.Sprintf("%s[%s]", p.name(e.Var), p.expr(e.Args[0]))
	case e.Op == Element && len(e.Elem.Scalars) > 1:
		return fmt.Sprintf("%s[%s].%d", p.buffer(e.Args), p.expr(e.Args[3]), e.Bits)
	case e.Op == Element:
		return fmt.Sprintf("%s[%s]", p.buffer(e.Args), p.expr(e.Args[3]))
	case e.Op == Load:
		return p.expr(e.Args[0])
	case e.Op == Size:
		return "size(" + p.memory(e.Args[0]) + ")"
	case e.Op == Convert:
		return fmt.Sprintf("%v(%s)", e.Kind, p.expr(e.Args[0]))
	case e.Op.IsInfix():
		return fmt.Sprintf("%s %v %s", p.operand(e.Args[0]), e.Op, p.operand(e.Args[1]))
	}
	return fmt.Sprintf("%v(%s)", e.Op, list(e.Args, p.expr))
}

func (p *printer) operand(e *Expr) string {
	if e.Op.IsInfix() {
		return "(" + p.expr(e) + ")"
	}
	return p.expr(e)
}
