package syntax

import "github.com/gridemu/gridemu/internal/base/words"

// bodyParser parses the body of one function.
type bodyParser struct {
	*scanner
	body   Body
	scope  *scope
	source *Source
	// latest has the last Source at each place, which is what a later one is inlined at.
	latest map[[3]int]*Source
	// resolve has what must wait until all labels are known.
	resolve []func()

	operandCount int
}

func (m *Module) parseBody(at span, outer *scope) (_ *Body, err error) {
	defer catch(&err)
	p := &bodyParser{scanner: m.scanFrom(at), scope: outer, latest: map[[3]int]*Source{}}
	p.body.Labels = map[string]*Label{}
	p.expect("{")
	p.block(0)
	for _, resolve := range p.resolve {
		resolve()
	}
	return &p.body, nil
}

// block parses the statements after a brace.
func (p *bodyParser) block(depth int) {
	if depth > maxDepth {
		p.fail("the braces are too deep")
	}
	p.scope = newScope(p.scope)
	for !p.sees(symbol, "}") {
		switch {
		case p.accept("{"):
			p.block(depth + 1)
			p.advance()
		case p.accept(";"):
		case p.class == directive:
			p.directive()
		default:
			p.statement()
		}
	}
	p.scope = p.scope.outer
}

func (p *bodyParser) directive() {
	switch name := p.advance(); name {
	case "loc":
		p.location()
	case "pragma":
		p.skipStatement()
	case "reg", "param", "local", "shared", "global", "const":
		p.declarations(Space(name), p.scope)
	default:
		p.fail("the directive .%.40s is not supported here", name)
	}
}

func (p *bodyParser) location() {
	place := func() [3]int { return [3]int{p.count(), p.count(), p.count()} }
	at := place()
	source := &Source{File: at[0], Line: at[1], Column: at[2]}
	for p.accept(",") {
		if p.take(word, "function_name or inlined_at") != "inlined_at" {
			p.advance()
			p.offset()
			continue
		}
		call := place()
		if source.InlinedAt = p.latest[call]; source.InlinedAt == nil {
			source.InlinedAt = &Source{File: call[0], Line: call[1], Column: call[2]}
		}
	}
	if last := p.latest[at]; last != nil && *last == *source {
		source = last
	}
	p.latest[at] = source
	if source.Line > 0 {
		p.source = source
	}
}

// statement parses a label or an instruction.
func (p *bodyParser) statement() {
	in := &Instruction{Line: p.start.line, Source: p.source}
	if p.accept("@") {
		in.Guard = new(p.primary(0))
	}
	in.Opcode = p.take(word, "an instruction")
	if in.Guard == nil && p.accept(":") {
		p.label(in.Opcode)
		return
	}
	if len(p.body.Instructions) == maxInstructions {
		p.fail("this function has more than %s instructions", words.Number(maxInstructions))
	}
	in.Modifiers = p.suffixes()
	in.Operands = p.operands(";", 0)
	for i := range in.Operands {
		if o, sc := &in.Operands[i], p.scope; o.Form == Named && o.Name[0] != '%' {
			p.resolve = append(p.resolve, func() { o.Label = sc.label(o.Name) })
		}
	}
	p.body.Instructions = append(p.body.Instructions, in)
}

// suffixes parses the words that follow a name, each after a dot.
func (p *bodyParser) suffixes() (list []string) {
	for p.class == directive {
		if len(list) == maxSuffixes {
			p.fail("this has more than %d modifiers", maxSuffixes)
		}
		list = append(list, p.advance())
	}
	return list
}

func (p *bodyParser) label(name string) {
	sc := p.scope
	if sc.labels == nil {
		sc.labels = map[string]*Label{}
	}
	if sc.labels[name] != nil {
		p.fail("the label %.40s is defined twice", name)
	}
	label := &Label{At: len(p.body.Instructions)}
	sc.labels[name], p.body.Labels[name] = label, label
	switch {
	case p.sees(directive, "callprototype"), p.sees(directive, "calltargets"):
		p.skipStatement()
	case p.sees(directive, "branchtargets"):
		p.advance()
		for _, target := range p.operands(";", 0) {
			p.resolve = append(p.resolve, func() { label.Targets = append(label.Targets, sc.label(target.Name)) })
		}
	}
}

// label returns the one with a name, or nil.
func (sc *scope) label(name string) *Label {
	for ; sc != nil; sc = sc.outer {
		if label := sc.labels[name]; label != nil {
			return label
		}
	}
	return nil
}

// operands parses a list, and the symbol that ends it.
func (p *bodyParser) operands(closer string, depth int) (list []Operand) {
	if depth > maxDepth {
		p.fail("the brackets are too deep")
	}
	for !p.accept(closer) {
		if len(list) > 0 && !p.accept(",") {
			p.unexpected(closer)
		}
		o := p.operand(depth)
		if p.accept("|") {
			o = Operand{Form: Pair, Parts: []Operand{o, p.operand(depth)}}
		}
		list = append(list, o)
	}
	return list
}

func (p *bodyParser) operand(depth int) Operand {
	if p.operandCount++; p.operandCount > maxOperands {
		p.fail("this function has more than %s operands", words.Number(maxOperands))
	}
	o := p.primary(depth)
	if o.Form == Integer {
		o.Bits = uint64(p.product(int64(o.Bits)) + p.offset())
	} else {
		o.Offset += p.offset()
	}
	return o
}

func (p *bodyParser) primary(depth int) Operand {
	switch {
	case p.accept("{"):
		return Operand{Form: Vector, Parts: p.operands("}", depth+1)}
	case p.accept("("):
		return Operand{Form: List, Parts: p.operands(")", depth+1)}
	case p.accept("["):
		o := Operand{Form: Address, Parts: p.operands("]", depth+1)}
		if len(o.Parts) == 0 {
			p.fail("these brackets have no address in them")
		}
		o.Offset, o.Parts[0].Offset = o.Parts[0].Offset, 0
		return o
	case p.class == number || p.sees(symbol, "-"):
		return p.literal()
	}
	o := Operand{Form: Named, Negated: p.accept("!")}
	o.Name = p.take(word, "an operand")
	for _, suffix := range p.suffixes() {
		o.Name += "." + suffix
	}
	if o.Variable = p.scope.variable(o.Name); o.Variable != nil {
		o.Form = Declared
	} else if o.Name == "_" {
		o.Form = Sink
	}
	return o
}
