package ptx

import (
	"slices"

	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// PTX does not fix every bit: ptxas fuses a product into the sums that use it, where neither says how to
// round. These rules are from recordings of small kernels on an H100, and from their machine code.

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
	sums     int  // that use it
	splits   int  // the planner's, when it was made
	travels  bool // a factor needs no register, so ptxas moves it to its sums, even in other blocks
	isBarred bool
}

// planner follows products through each block of a function.
type planner struct {
	*fusionPlan
	writes map[*syntax.Variable]int
	sums   []openSum
	splits int // counts the instructions at which ptxas ends a block

	params     []*syntax.Variable              // of an entry
	banked     map[*syntax.Variable]bool       // the registers that stand for a parameter or for constant memory
	travellers map[*syntax.Variable]*candidate // by a register that holds nothing else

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

func planFusion(body *syntax.Body, g graph, params []*syntax.Variable) *fusionPlan {
	p := &planner{
		fusionPlan: &fusionPlan{map[*syntax.Instruction]int{}, map[*syntax.Variable]bool{}, map[*syntax.Variable]syntax.Operand{}},
		writes:     map[*syntax.Variable]int{},
		held:       map[*block]map[*syntax.Variable]*candidate{},
		readers:    map[*syntax.Variable][]*block{},
		holders:    map[*syntax.Variable]bool{},
		params:     params,
		banked:     map[*syntax.Variable]bool{},
		travellers: map[*syntax.Variable]*candidate{},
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
			}
			if splitsBlock(in) {
				p.splits++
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

// splitsBlock reports whether ptxas ends a block at an instruction, as it does where it expands one to code with a branch.
func splitsBlock(in *syntax.Instruction) bool {
	has := func(name string) bool { return slices.Contains(in.Modifiers, name) }
	switch in.Opcode {
	case "ret", "exit":
		return in.Guard != nil
	case "div", "rem", "sqrt", "rcp":
		return !has("approx") && !has("full") && !has("u32")
	case "rsqrt":
		return has("f64") && !has("ftz")
	case "membar", "fence", "call":
		return true
	}
	return false
}

// noteBanked finds the registers whose values an instruction can take straight from a bank of constants.
func (p *planner) noteBanked(in *syntax.Instruction) {
	source := in.Operands[1]
	isBanked := (in.Opcode == "mov" || in.Opcode == "neg") && p.banked[source.Variable]
	if in.Opcode == "ld" && source.Form == syntax.Address && len(source.Parts) == 1 && source.Parts[0].Variable != nil {
		v := source.Parts[0].Variable
		isBanked = v.Space == syntax.Const || slices.Contains(p.params, v)
	}
	eachResult(in, func(v *syntax.Variable) { p.banked[v] = isBanked && p.writes[v] == 1 })
}

// travels reports whether a product has a factor that needs no register.
func (p *planner) travels(in *syntax.Instruction) bool {
	if in.Opcode != "mul" {
		return !p.varies(in.Operands[len(in.Operands)-1])
	}
	return slices.ContainsFunc(in.Operands[1:], func(o syntax.Operand) bool { return !p.varies(o) || p.banked[o.Variable] })
}

// find returns any product that a register has in a block. ok is false if another block may have left anything there.
func (p *planner) find(v *syntax.Variable, b *block) (c *candidate, ok bool) {
	if c, ok = p.held[b][v]; !ok {
		c, ok = p.travellers[v]
	}
	return c, ok
}

func (p *planner) productIn(o syntax.Operand, b *block) *candidate {
	c, _ := p.find(o.Variable, b)
	return c
}

func (p *planner) visit(in *syntax.Instruction, b *block) {
	result, sources, held := in.Operands[0].Variable, in.Operands[1:], p.held[b]
	isSure := result != nil && in.Guard == nil && len(sources) > 0
	if isSure && in.Opcode == "mov" && p.writes[result] == 1 {
		if literal, ok := p.constant(sources[0]); ok {
			p.constants[result] = literal
		}
	}
	if in.Guard == nil && len(sources) > 0 {
		p.noteBanked(in)
	}
	var made *candidate
	if isSure && (in.Opcode == "mov" || in.Opcode == "neg" && isOpen(in)) {
		made = p.productIn(sources[0], b)
	}
	if made == nil {
		p.read(in, b)
	}
	if isSure && endsInProduct(in) && slices.ContainsFunc(sources, p.varies) {
		made = &candidate{Instruction: in, splits: p.splits, travels: p.travels(in)}
	}
	if made != nil {
		p.holders[result] = true
	}
	if made != nil && made.travels && p.writes[result] == 1 {
		p.travellers[result] = made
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
	sources := in.Operands[1:]
	isSum := (in.Opcode == "add" || in.Opcode == "sub") && isOpen(in, "sat") && len(sources) == 2
	var operands [3]*candidate
	if isSum {
		operands = [3]*candidate{1: p.productIn(sources[0], b), 2: p.productIn(sources[1], b)}
		p.sums = append(p.sums, openSum{in, operands})
	}
	eachVariable(sources, func(v *syntax.Variable) {
		c, isKnown := p.find(v, b)
		if !isKnown {
			p.readers[v] = append(p.readers[v], b)
		}
		if c == nil {
			return
		}
		c.sums++
		fits := isSum && (c.travels || c.splits == p.splits) && agree(in, c.Instruction)
		c.isBarred = c.isBarred || !fits || operands[1] == operands[2]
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
