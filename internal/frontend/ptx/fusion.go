package ptx

import (
	"slices"

	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// PTX does not fix every bit: ptxas fuses a product into the sums that use it, where neither says how to
// round. These rules are from recordings of small kernels on an H100.

// fusionPlan is what ptxas does to one function. In the zero fusionPlan it does nothing.
type fusionPlan struct {
	fused     map[*syntax.Instruction]int // the operand of a sum that is fused into it
	kept      map[*syntax.Variable]bool   // the registers of those products
	constants map[*syntax.Variable]syntax.Operand
}

// product is the factors that a register was last given the product of: two for each number of a pair.
type product struct {
	factors   [][]*ir.Expr
	isNegated bool
}

// passProduct is for mov and neg, through which ptxas sees.
func (l *lowerer) passProduct(in *instruction, negates bool) {
	if p, ok := l.products[in.operand(1).Variable]; ok {
		p.isNegated = p.isNegated != negates
		l.products[in.operand(0).Variable] = p
	}
}

// constant returns the literal that an operand is, or that its register is only ever given.
func (p *fusionPlan) constant(o syntax.Operand) (_ syntax.Operand, ok bool) {
	if o.Form == syntax.Float32 || o.Form == syntax.Float64 || o.Form == syntax.Integer {
		return o, true
	}
	o, ok = p.constants[o.Variable]
	return o, ok
}

// candidate is a product that may be fused.
type candidate struct {
	*syntax.Instruction
	block    *block
	sums     int // that use it
	isBarred bool
}

// planner follows products through a function. Only a register that is written once can hold one.
type planner struct {
	*fusionPlan
	writes     map[*syntax.Variable]int
	candidates map[*syntax.Variable]*candidate
	sums       []*syntax.Instruction
}

func planFusion(body *syntax.Body, g graph) *fusionPlan {
	p := &planner{
		fusionPlan: &fusionPlan{map[*syntax.Instruction]int{}, map[*syntax.Variable]bool{}, map[*syntax.Variable]syntax.Operand{}},
		writes:     map[*syntax.Variable]int{},
		candidates: map[*syntax.Variable]*candidate{},
	}
	for _, in := range body.Instructions {
		if len(in.Operands) > 0 && in.Operands[0].Form != syntax.Address {
			eachVariable(in.Operands[:1], func(v *syntax.Variable) { p.writes[v]++ })
		}
	}
	for _, b := range g {
		for _, in := range body.Instructions[b.first:b.end] {
			if len(in.Operands) > 1 {
				p.visit(in, b)
			}
		}
	}
	for _, sum := range p.sums {
		p.choose(sum)
	}
	return p.fusionPlan
}

func eachVariable(operands []syntax.Operand, visit func(*syntax.Variable)) {
	for _, o := range operands {
		if o.Variable != nil {
			visit(o.Variable)
		}
		eachVariable(o.Parts, visit)
	}
}

// isOpen reports whether an instruction is on floats, and has no modifier but those given, .ftz and its type.
func isOpen(in *syntax.Instruction, allowed ...string) bool {
	if len(in.Modifiers) == 0 {
		return false
	}
	last := len(in.Modifiers) - 1
	isOther := func(name string) bool { return name != "ftz" && !slices.Contains(allowed, name) }
	return formats[in.Modifiers[last]].kind.IsFloat() && !slices.ContainsFunc(in.Modifiers[:last], isOther)
}

func flushes(in *syntax.Instruction) bool { return slices.Contains(in.Modifiers, "ftz") }

func endsInProduct(in *syntax.Instruction) bool {
	isSingle := slices.Contains(in.Modifiers, "f32")
	switch in.Opcode {
	case "mul":
		return isOpen(in)
	case "div":
		return isSingle && isOpen(in, "approx", "full")
	case "rcp":
		return isSingle && isOpen(in, "approx") && !flushes(in)
	}
	return false
}

func (p *planner) visit(in *syntax.Instruction, b *block) {
	result, sources := in.Operands[0].Variable, in.Operands[1:]
	isFixed := result != nil && p.writes[result] == 1 && in.Guard == nil
	isCopy := isFixed && (in.Opcode == "mov" || in.Opcode == "neg" && isOpen(in))
	isSum := (in.Opcode == "add" || in.Opcode == "sub") && isOpen(in, "sat") && len(sources) == 2
	if literal, ok := p.constant(sources[0]); ok && isFixed && in.Opcode == "mov" {
		p.constants[result] = literal
	}
	if c := p.candidates[sources[0].Variable]; c != nil && isCopy {
		p.candidates[result] = c
		return
	}
	eachVariable(sources, func(v *syntax.Variable) {
		c := p.candidates[v]
		if c == nil {
			return
		}
		c.sums++
		fits := isSum && c.block == b && flushes(in) == flushes(c.Instruction) && in.Modifiers[len(in.Modifiers)-1] == c.Modifiers[len(c.Modifiers)-1]
		c.isBarred = c.isBarred || !fits || p.candidates[sources[0].Variable] == p.candidates[sources[1].Variable]
	})
	if isSum {
		p.sums = append(p.sums, in)
	} else if isFixed && endsInProduct(in) {
		p.candidates[result] = &candidate{Instruction: in, block: b}
	}
}

// choose fuses a sum's first operand, unless that has other uses and the second has none. The other is fused nowhere after that.
func (p *planner) choose(sum *syntax.Instruction) {
	var operands [3]*candidate
	for i := 1; i <= 2; i++ {
		if c := p.candidates[sum.Operands[i].Variable]; c != nil && !c.isBarred {
			operands[i] = c
		}
	}
	chosen := 1
	if operands[1] == nil || operands[2] != nil && operands[1].sums > 1 && operands[2].sums == 1 {
		chosen = 2
	}
	if operands[chosen] == nil {
		return
	}
	p.fused[sum] = chosen
	p.kept[operands[chosen].Operands[0].Variable] = true
	if other := operands[3-chosen]; other != nil {
		other.isBarred = true
	}
}
