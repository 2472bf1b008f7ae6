package cgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/ir"
)

func (g *generator) block(body []ir.Stmt) {
	for _, s := range body {
		g.site = ir.SiteOf(s)
		if g.depth > maxBraces && !g.CUDA {
			g.refuse("its compiler cannot nest blocks so deeply")
		}
		for _, v := range g.declareAt[s] {
			if !g.declares(s, v) {
				g.line("%s", g.declaration(v))
			}
		}
		g.statement(s)
	}
}

func (g *generator) declaration(v *ir.Var) string {
	if v.Len > 0 {
		return fmt.Sprintf("%s %s[%d];", g.typeName(v.Kind), g.variable(v), v.Len)
	}
	return fmt.Sprintf("%s %s = 0;", g.typeName(g.kindOf(v)), g.variable(v))
}

func (g *generator) nested(body []ir.Stmt) {
	g.depth++
	g.block(body)
	g.depth--
}

// declares reports whether s declares v as it assigns it. Only its first result can be.
func (g *generator) declares(s ir.Stmt, v *ir.Var) bool {
	for first := range ir.Results(s) {
		isPlain := first == v && v.Len == 0 && !ir.Is[*ir.Atomic](s)
		return isPlain && slices.Contains(g.declareAt[s], v) && !ir.HasOperand(s, func(e *ir.Expr) bool { return e.Reads(v) })
	}
	return false
}

// result returns the start of an assignment to a result of s, which may be nil.
func (g *generator) result(s ir.Stmt, v *ir.Var) string {
	switch {
	case v == nil:
		return ""
	case g.declares(s, v):
		return g.typeName(g.kindOf(v)) + " " + g.variable(v) + " = "
	}
	return g.variable(v) + " = "
}

func (g *generator) assignment(s *ir.Assign) string {
	if s.Index != nil {
		return g.subscript(s.Var, s.Index) + " = " + g.expr(s.Value).text
	}
	return g.result(s, s.Var) + g.expr(s.Value).text
}

func (g *generator) statement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Assign:
		g.line("%s;", g.assignment(s))
	case *ir.Store:
		g.store(s)
	case *ir.If:
		g.conditional(s)
	case *ir.Loop:
		g.loop(s)
	case *ir.Block:
		g.line("{")
		g.nested(s.Body)
		g.line("}%s", g.landing(ir.End(s)))
	case *ir.Jump:
		g.jump(s.To)
	case *ir.Return:
		g.leave(s.Values)
	case *ir.Call:
		g.invoke(s)
	case *ir.Local:
		g.local(s)
	case *ir.CheckSlice:
		g.checkSlice(s)
	case *ir.Barrier:
		g.barrier(s)
	case *ir.Fence:
		g.fence(s)
	case *ir.Atomic:
		g.atomic(s)
	case *ir.Collective:
		g.collective(s)
	case *ir.Print:
		g.print(s)
	case *ir.Panic:
		g.panic(s)
	}
}

func (g *generator) conditional(s *ir.If) {
	switch {
	case g.depth > deepBlock && (endsInIf(s.Then) || endsInIf(s.Else)):
		g.chain(s)
		return
	case len(s.Then) == 0:
		g.line("if (!%s) {", g.expr(s.Cond).within(unary))
	default:
		g.line("if (%s) {", g.expr(s.Cond).text)
		g.nested(s.Then)
		if len(s.Else) > 0 {
			g.line("} else {")
		}
	}
	g.nested(s.Else)
	g.line("}")
}

// stepsInHeading reports whether a loop's Next fits in the heading of C's for, and needs no label.
func (g *generator) stepsInHeading(loop *ir.Loop) bool {
	for inner := range ir.Every[*ir.Loop](loop.Body) {
		if ir.Has(inner.Body, ir.Next(loop).IsTakenBy) {
			return false
		}
	}
	return !slices.ContainsFunc(loop.Next, func(s ir.Stmt) bool { return !ir.Is[*ir.Assign](s) || g.declareAt[s] != nil })
}

func (g *generator) loop(s *ir.Loop) {
	condition, heading := g.expr(s.Cond), len(g.lines)
	g.line("")
	g.loops = append(g.loops, s)
	var steps []string
	if g.stepsInHeading(s) {
		g.nested(s.Body)
		for step := range ir.Every[*ir.Assign](s.Next) {
			steps = append(steps, g.assignment(step))
		}
	} else {
		g.depth++
		g.line("{")
		g.nested(s.Body)
		g.line("}%s", g.landing(ir.Next(s)))
		g.block(s.Next)
		g.depth--
	}
	g.loops = g.loops[:len(g.loops)-1]
	if g.takesItem[g.Func] && !ir.Waits(s) && !isCounted(s) && !g.facts.IsSure(s) { // after a failure it might never end
		condition.text = strings.TrimPrefix(condition.within(comparison)+" && !gx->failed", "true && ")
	}
	if steps == nil {
		g.lines[heading].text += "while (" + condition.text + ") {"
	} else {
		g.lines[heading].text += "for (; " + condition.text + "; " + strings.Join(steps, ", ") + ") {"
	}
	g.line("}%s", g.landing(ir.End(s)))
}

// isCounted reports whether a loop counts up to a constant or an argument.
func isCounted(loop *ir.Loop) bool {
	test := loop.Cond
	if test.Op != ir.Lt || !test.X.IsScalarRead() || !test.Y.IsInvariant() || len(loop.Next) != 1 {
		return false
	}
	counter := test.X.Var
	step, ok := loop.Next[0].(*ir.Assign)
	if !ok || step.Var != counter || ir.Assigns(loop.Body, counter) {
		return false
	}
	next := step.Value
	return next.Op == ir.Add && next.X.Var == counter && next.Y.IsInvariant()
}

func (g *generator) jump(to ir.Label) {
	word := "break"
	if to.Continues {
		word = "continue"
	}
	if n := len(g.loops); n > 0 && g.loops[n-1] == to.Target && (!to.Continues || g.stepsInHeading(g.loops[n-1])) {
		g.line("%s;", word)
		return
	}
	g.labels[to] = true
	g.line("goto %s;", g.names.Of(symbol{label: to}, "gx_"+word))
}

// landing returns the label that jumps go to, if there are any.
func (g *generator) landing(at ir.Label) string {
	if !g.labels[at] {
		return ""
	}
	return " " + g.names.Of(symbol{label: at}, "") + ":;"
}

func (g *generator) leave(results []*ir.Expr) {
	texts := slices.Repeat([]string{"0"}, len(g.Outputs))
	for i, e := range results {
		texts[i] = g.expr(e).text
	}
	for i := 1; i < len(texts); i++ {
		g.line("*gx_result%d = %s;", i+1, texts[i])
	}
	g.line("%s;", strings.TrimSpace("return "+strings.Join(texts[:min(len(texts), 1)], "")))
}

func (g *generator) invoke(s *ir.Call) {
	var args []string
	if g.takesItem[s.Func] {
		g.takesItem[g.Func], args = true, []string{"gx"}
	}
	for _, arg := range s.Args {
		args = append(args, g.expr(arg).text)
	}
	var first *ir.Var
	for i, v := range s.Results {
		if i == 0 {
			first = v
		} else {
			args = append(args, "&"+g.variable(v))
		}
	}
	g.line("%s%s(%s);", g.result(s, first), g.funcName(s.Func), strings.Join(args, ", "))
}

func (g *generator) checkSlice(s *ir.CheckSlice) {
	if g.facts.IsSure(s) {
		return
	}
	memory := g.kernel.Memories[slices.Max(g.aliases.Of(s.Buffer))]
	event := g.event(s.Site, 3, func(x []uint64) finding.Finding {
		return finding.Finding{
			Kind: finding.OutOfBounds, Buffer: memory.Name, Local: memory.IsLocal(), Index: int(x[0]),
			Message: fmt.Sprintf(" asks for Slice(%d, %d) of %s", int(x[0]), int(x[1]), words.Count(int(x[2]), "element")),
		}
	})
	g.line("%s;", g.call("slice", data{}, event, g.expr(s.First).text, g.expr(s.Count).text, g.expr(s.Length).text))
}

func (g *generator) barrier(s *ir.Barrier) {
	if s.Any == nil {
		g.line("%s;", g.expand("barrier", data{}))
		return
	}
	g.votes = true
	g.line("%s%s;", g.result(s, s.Any), g.call("any", data{}, "gx_flag", g.expr(s.Active).text))
}

// collective prints one that the pipeline has left.
func (g *generator) collective(s *ir.Collective) {
	lanes := func() string { return g.call("lanes", data{}, g.expr(s.Mask).text) }
	switch {
	case s.Op == ir.Gathered:
		g.gathers = true
		g.line("%s%s;", g.result(s, s.Results[0]), g.call("gathered", data{}, "gx_masks", g.expr(s.Mask).text))
	case s.Op == ir.SubGroupBarrier && g.Warp == 0:
		g.barrier(new(ir.Barrier))
	case s.Op == ir.SubGroupBarrier:
		g.line("%s;", g.call("sync_lanes", data{}, lanes()))
	case s.Op == ir.Active:
		g.line("%s%s;", g.result(s, s.Results[0]), g.call("active", data{}, lanes()))
	case s.Op == ir.Ballot:
		mask := lanes()
		g.line("%s%s;", g.result(s, s.Results[0]), g.call("ballot", data{}, mask, g.expr(s.Predicate).text))
	case s.Op == ir.Shuffle:
		mask := lanes()
		for i, v := range s.Results {
			g.line("%s%s;", g.result(s, v), g.call("shuffle", g.typed(v.Kind), mask, g.expr(s.Sent[i]).text, g.expr(s.Lane).text))
		}
	default:
		panic(ir.Unhandled(s.Op))
	}
}
