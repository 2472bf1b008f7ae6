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

func (p *fusionPlan) varies(o syntax.Operand) bool {
	_, isConstant := p.constant(o)
	return !isConstant
}

// candidate is a product that may be fused.
type candidate struct {
	*syntax.Instruction
	sums     int // that use it
	exits    int // the planner's, when it was made
	isBarred bool
}

// planner follows products through each block of a function.
type planner struct {
	*fusionPlan
	writes map[*syntax.Variable]int
	sums   []openSum
	exits  int // counts the guarded ones, which for ptxas end a block

	// held has the registers that each block has written so far, with any product that is in them.
	held map[*block]map[*syntax.Variable]*candidate
	// readers has the blocks that read what another block, or an earlier turn, left in a register.
	readers map[*syntax.Variable][]*block
	holders map[*syntax.Variable]bool // the registers that ever have a product
}

// openSum is an add or a sub that a product may be fused into.
type openSum struct {
	*syntax.Instruction
	operands [3]*candidate
}

func planFusion(body *syntax.Body, g graph) *fusionPlan {
	p := &planner{
		fusionPlan: &fusionPlan{map[*syntax.Instruction]int{}, map[*syntax.Variable]bool{}, map[*syntax.Variable]syntax.Operand{}},
		writes:     map[*syntax.Variable]int{},
		held:       map[*block]map[*syntax.Variable]*candidate{},
		readers:    map[*syntax.Variable][]*block{},
		holders:    map[*syntax.Variable]bool{},
	}
	for _, in := range body.Instructions {
		eachResult(in, func(v *syntax.Variable) { p.writes[v]++ })
	}
	heads := map[*block]*block{}
	for _, b := range g {
		if len(b.previous) == 1 && len(b.previous[0].next) == 1 && b != g[0] { // ptxas makes one block of them
			heads[b], p.held[b] = heads[b.previous[0]], p.held[b.previous[0]]
		} else {
			heads[b], p.held[b] = b, map[*syntax.Variable]*candidate{}
		}
		for _, in := range body.Instructions[b.first:b.end] {
			if len(in.Operands) > 0 {
				p.visit(in, heads[b])
			} else if in.Guard != nil && (in.Opcode == "ret" || in.Opcode == "exit") {
				p.exits++
			}
		}
	}
	for v := range p.holders {
		p.barReaching(v)
	}
	for _, sum := range p.sums {
		p.choose(sum)
	}
	return p.fusionPlan
}

func eachResult(in *syntax.Instruction, visit func(*syntax.Variable)) {
	if len(in.Operands) > 0 && in.Operands[0].Form != syntax.Address {
		eachVariable(in.Operands[:1], visit)
	}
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

// agree reports whether two instructions have the same type, and .ftz on both or neither.
func agree(a, b *syntax.Instruction) bool {
	return flushes(a) == flushes(b) && a.Modifiers[len(a.Modifiers)-1] == b.Modifiers[len(b.Modifiers)-1]
}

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
	result, sources, held := in.Operands[0].Variable, in.Operands[1:], p.held[b]
	isSure := result != nil && in.Guard == nil && len(sources) > 0
	if isSure && in.Opcode == "mov" && p.writes[result] == 1 {
		if literal, ok := p.constant(sources[0]); ok {
			p.constants[result] = literal
		}
	}
	var made *candidate
	if isSure && (in.Opcode == "mov" || in.Opcode == "neg" && isOpen(in)) {
		made = held[sources[0].Variable]
	}
	if made == nil {
		p.read(in, b)
	}
	if isSure && endsInProduct(in) && slices.ContainsFunc(sources, p.varies) {
		made = &candidate{Instruction: in, exits: p.exits}
	}
	if made != nil {
		p.holders[result] = true
	}
	eachResult(in, func(v *syntax.Variable) {
		if in.Guard == nil {
			held[v] = made
		} else if held[v] != nil {
			held[v].isBarred = true
		}
	})
}

// read notes an instruction's uses of registers.
func (p *planner) read(in *syntax.Instruction, b *block) {
	sources, held := in.Operands[1:], p.held[b]
	isSum := (in.Opcode == "add" || in.Opcode == "sub") && isOpen(in, "sat") && len(sources) == 2
	if isSum {
		p.sums = append(p.sums, openSum{in, [3]*candidate{1: held[sources[0].Variable], 2: held[sources[1].Variable]}})
	}
	eachVariable(sources, func(v *syntax.Variable) {
		c, isWritten := held[v]
		if !isWritten {
			p.readers[v] = append(p.readers[v], b)
		}
		if c == nil {
			return
		}
		c.sums++
		fits := isSum && c.exits == p.exits && agree(in, c.Instruction)
		c.isBarred = c.isBarred || !fits || held[sources[0].Variable] == held[sources[1].Variable]
	})
}

// barReaching bars the products that a register may carry from one block into another.
func (p *planner) barReaching(v *syntax.Variable) {
	pending, seen := p.readers[v], map[*block]bool{}
	for i := 0; i < len(pending); i++ {
		for _, b := range pending[i].previous {
			switch c, isWritten := p.held[b][v]; {
			case c != nil:
				c.isBarred = true
			case !isWritten && !seen[b]:
				seen[b] = true
				pending = append(pending, b)
			}
		}
	}
}

// choose fuses a sum's first operand, unless that has other uses and the second has none. The other is fused nowhere after that.
func (p *planner) choose(sum openSum) {
	var operands [3]*candidate
	for i, c := range sum.operands {
		if c != nil && !c.isBarred {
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
	p.fused[sum.Instruction] = chosen
	p.kept[operands[chosen].Operands[0].Variable] = true
	if other := operands[3-chosen]; other != nil {
		other.isBarred = true
	}
}
