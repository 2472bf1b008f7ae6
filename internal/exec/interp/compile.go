package interp

import (
	"cmp"
	"math/rand/v2"
	"sync"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/inexact"
	"github.com/gridemu/gridemu/internal/ir/pass"
)

// Compile returns the program for a kernel under some arithmetic. Only a narrated one can be run for a narrator.
func Compile(source *ir.Kernel, arithmetic inexact.Profile, narrated bool) (*Program, error) {
	p, err := compile(source, pass.Target{Arithmetic: arithmetic, Has: []ir.Op{ir.Flush, ir.Undefined}}, &compiler{narrated: narrated})
	if err != nil {
		return nil, err
	}
	p.forReplay = sync.OnceValues(func() (*Program, error) {
		return compile(bracketCalls(source), pass.Target{Has: ir.Ops()}, &compiler{follows: true})
	})
	return p, nil
}

func compile(source *ir.Kernel, target pass.Target, c *compiler) (*Program, error) {
	target.Keeps = pass.IsCompiled
	lowered, err := pass.Lower(source, target)
	if err != nil {
		return nil, err
	}
	k := lowered.Kernel
	c.Program = &Program{
		kernel:        k,
		uses:          k.Uses(),
		grains:        k.Grains(),
		prints:        k.Does(ir.Is[*ir.Print]),
		hasGroupFence: ir.Has(k.Body, isGroupFence),
		wraps:         ir.Has(k.Body, func(s ir.Stmt) bool { return ir.Evaluates(s, mayWrap) }),
	}
	c.aliases = ir.AliasesOf(k)
	c.site = k.Site
	c.vars = map[*ir.Var]reg{}
	c.constant = map[uint64]reg{}
	c.labels = map[ir.Label]*label{}
	c.hashes = rand.NewPCG(1, 1)
	c.allocate(1) // resumeAt
	c.place = c.number(0)
	c.block(k.Body)
	c.emit(instr{op: opReturn})
	p := c.Program
	p.steering = sync.OnceValue(func() *steering { return steeringOf(k, p.vars) })
	return p, nil
}

func isGroupFence(s ir.Stmt) bool {
	fence, ok := s.(*ir.Fence)
	return ok && fence.Scope == ir.GroupScope
}

func mayWrap(e *ir.Expr) bool {
	return e.Op.IsArithmetic() && e.Kind.IsInteger() && e.Kind.Size() == 4
}

type compiler struct {
	*Program
	narrated  bool
	follows   bool
	inLibrary bool // between the brackets of a call, in a followed program

	aliases  ir.Aliases
	site     *ir.Site
	constant map[uint64]reg
	scratch  []reg // that are free again after each statement
	inUse    int   // of scratch

	labels map[ir.Label]*label
	place  reg // holds a hash of the iterations of the enclosing loops
	hashes *rand.PCG
	nest   *nest
}

// emit appends an instruction, and returns its note.
func (c *compiler) emit(in instr) *note {
	c.code, c.notes = append(c.code, in), append(c.notes, note{site: c.site, iteration: c.place, nest: c.nest})
	return &c.notes[len(c.notes)-1]
}

// label is a place in the code that jumps go to.
type label struct {
	at    int
	bound bool
	jumps []int
}

func (c *compiler) bind(l *label) {
	l.at, l.bound = len(c.code), true
	for _, from := range l.jumps {
		c.code[from].d = reg((l.at - from) * instrSize)
	}
}

func (c *compiler) jump(in instr, l *label) {
	if l.bound {
		in.d, in.c = reg((l.at-len(c.code))*instrSize), 1
	}
	l.jumps = append(l.jumps, len(c.code))
	c.emit(in).jumps = true
}

func (c *compiler) allocate(n int) reg {
	c.frameSize += n
	return reg((c.frameSize - n) * regSize)
}

func (c *compiler) temp() reg {
	if c.inUse++; c.inUse > len(c.scratch) {
		c.scratch = append(c.scratch, c.allocate(1))
	}
	return c.scratch[c.inUse-1]
}

// preset returns a new register that every frame starts with.
func (c *compiler) preset(bits uint64) reg {
	c.constants = append(c.constants, bits)
	return reg(-len(c.constants) * regSize)
}

func (c *compiler) number(bits uint64) reg {
	if _, ok := c.constant[bits]; !ok {
		c.constant[bits] = c.preset(bits)
	}
	return c.constant[bits]
}

func (c *compiler) variable(v *ir.Var) reg {
	r, ok := c.vars[v]
	switch {
	case ok:
	case v.Storage == ir.Private:
		r = c.allocate(max(v.Len, 1))
	case v.Len == 0:
		r = c.preset(0)
		c.inputs = append(c.inputs, input{v.Param, int(v.Data[0]), v.Kind, false, len(c.constants) - 1})
	default:
		r = reg(len(c.tables))
		for i := 0; i < len(v.Data) && v.Storage == ir.Argument; i++ {
			c.inputs = append(c.inputs, input{v.Param, int(v.Data[i]), v.Kind, true, len(c.tables) + i})
		}
		c.tables = append(c.tables, v.Data...)
	}
	c.vars[v] = r
	return r
}

func (c *compiler) block(body []ir.Stmt) {
	inLibrary := c.inLibrary // a call that always panics has no closing bracket
	for _, s := range body {
		c.site, c.inUse = ir.SiteOf(s), 0
		if c.isFollowed(s) {
			c.followStatement(s)
		} else {
			c.statement(s)
		}
	}
	c.inLibrary = inLibrary
}

func (c *compiler) statement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Assign:
		c.assign(s)
	case *ir.Store:
		c.store(s)
	case *ir.If:
		c.conditional(s)
	case *ir.Loop:
		c.loop(s)
	case *ir.Block:
		c.block(s.Body)
		c.bind(c.label(ir.End(s)))
	case *ir.Jump:
		c.jump(instr{op: opJump}, c.label(s.To))
	case *ir.Return:
		c.emit(instr{op: opReturn})
	case *ir.Call:
		c.emit(instr{op: opFunctionF32, a: c.value(s.Args[0]), b: reg(len(c.functions)), d: c.variable(s.Results[0])})
		c.functions = append(c.functions, s.Func.Builtin.Compiled())
	case *ir.Local:
		c.emit(instr{op: opLocal, m: c.number(uint64(s.Memory)), a: c.value(s.Length)})
	case *ir.Barrier:
		c.waits = true
		c.tell(s, 0, 0)
		c.barrier(s)
	case *ir.Atomic:
		c.atomic(s)
	case *ir.Collective:
		c.collective(s)
	case *ir.CheckSlice, *ir.Fence, *ir.Print, *ir.Panic:
		var operands []reg
		for e := range ir.Operands(s) {
			operands = append(operands, c.value(e))
		}
		n := c.emit(instr{op: opOther})
		n.stmt, n.regs = s, operands
	}
}

func (c *compiler) barrier(s *ir.Barrier) {
	in := instr{op: opBarrier, a: c.place, b: reg(len(c.code) + 1)}
	if s.Anywhere {
		in.a, in.b = c.number(0), 0
	}
	if s.Grid {
		in.op = opGridBarrier
	}
	c.emit(in)
}

func (c *compiler) label(l ir.Label) *label {
	if c.labels[l] == nil {
		c.labels[l] = new(label)
	}
	return c.labels[l]
}

// collective has its mask in register b, its predicate or lane in c, and its width in m. The note has what it sends.
func (c *compiler) collective(s *ir.Collective) {
	c.waits = true
	in := instr{op: opSend, a: c.place, b: c.value(s.Mask)}
	if s.ByMask {
		in.a = c.number(hashOfKinds(s.Sent))
	}
	in.c = c.valueOrZero(cmp.Or(s.Predicate, s.Lane))
	if s.Op == ir.Active {
		in.c = c.number(uint64(len(c.code)))
	}
	in.m = c.value(cmp.Or(s.Width, ir.Int(1)))
	var sent, results []reg
	for _, e := range s.Sent {
		sent = append(sent, c.value(e))
	}
	for _, v := range s.Results {
		results = append(results, c.variable(v))
	}
	step := func(op opcode) {
		in.op = op
		n := c.emit(in)
		n.stmt = s
		n.regs, n.results = sent, results
	}
	step(opSend)
	if len(results) > 0 {
		step(opReceive)
	}
	if c.narrated {
		step(opTell)
	}
}

func hashOfKinds(values []*ir.Expr) (hash uint64) {
	for _, e := range values {
		hash = (hash + uint64(e.Kind)) * placeMultiplier
	}
	return hash
}

func (c *compiler) assign(s *ir.Assign) {
	in := instr{op: opPut, a: c.number(0), d: c.variable(s.Var)}
	isTold := c.tellsOf(s.Var)
	switch {
	case s.Index == nil:
		c.into(in.d, s.Value)
	case s.Index.Op == ir.Const && !isTold:
		c.into(in.d+reg(s.Index.Bits*regSize), s.Value)
	default:
		in.b = in.d
		in.a = c.value(s.Index)
		in.d = c.value(s.Value)
		if s.Var.Kind == dtype.Float32 {
			in.op = opPutF32
		}
		c.emit(in)
	}
	if isTold {
		c.tell(s, in.d, in.a)
	}
}

func (c *compiler) conditional(s *ir.If) {
	if len(s.Then) == 1 && ir.Is[*ir.Jump](s.Then[0]) {
		c.decide(s, true, c.label(s.Then[0].(*ir.Jump).To))
		c.block(s.Else)
		return
	}
	var otherwise, end label
	c.decide(s, false, &otherwise)
	c.block(s.Then)
	if len(s.Else) > 0 && !ir.Ends(s.Then) {
		c.jump(instr{op: opJump}, &end)
	}
	c.bind(&otherwise)
	c.block(s.Else)
	c.bind(&end)
}

func (c *compiler) loop(s *ir.Loop) {
	outer := c.place
	// Work-items that wait in different iterations are at different places.
	isCounted := c.narrated || ir.Waits(s) && !s.MeetsAtBarrier()
	if isCounted {
		c.place = c.allocate(1)
		c.emit(instr{op: opMulAdd, d: c.place, a: outer, b: c.number(c.hashes.Uint64() | 1), c: c.number(c.hashes.Uint64())})
	}
	var top label
	c.decide(s, false, c.label(ir.End(s)))
	c.bind(&top)
	c.nest = &nest{s, c.nest}
	c.block(s.Body)
	c.bind(c.label(ir.Next(s)))
	if isCounted {
		c.emit(instr{op: opAdd, d: c.place, a: c.place, b: c.number(1)})
	}
	c.block(s.Next)
	c.site, c.inUse = s.Site, 0
	test := len(c.code)
	c.decide(s, true, &top)
	if len(c.code) == test+1 && isOneSum(s.Next) {
		c.fuseCount()
	}
	c.bind(c.label(ir.End(s)))
	c.place, c.nest = outer, c.nest.outer
}

func isOneSum(body []ir.Stmt) bool {
	if len(body) != 1 {
		return false
	}
	assign, ok := body[0].(*ir.Assign)
	return ok && assign.Index == nil && assign.Value.Op == ir.Add
}

// fuseCount makes one instruction of the last two, if they are i += m and a jump if i < b. Nothing jumps between them.
func (c *compiler) fuseCount() {
	last := len(c.code) - 1
	add, test := c.code[last-1], c.code[last]
	if add.op != opAdd || test.op != opIfLt || add.d != add.a || add.d != test.a {
		return
	}
	c.code[last-1] = instr{op: opCountIfLt, a: test.a, b: test.b, c: 1, m: add.b, d: test.d + reg(instrSize)}
	c.notes[last-1].jumps = true
	c.code, c.notes = c.code[:last], c.notes[:last]
}
