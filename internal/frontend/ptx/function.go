package ptx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/debug"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// The limits on a kernel.
const (
	maxInstructions = 1 << 19 // once all calls are inlined
	maxCallDepth    = 100
	maxSites        = 1 << 20
	maxDepth        = 2000 // of branches and calls within one another
)

// lowerer translates one entry.
type lowerer struct {
	*Module
	ir.Builder
	*frame
	options   Options
	signature *Signature
	program   *pointer.Program

	functions map[*syntax.Function]*function
	globals   map[string]*pointer.Object // by symbol
	dynamic   *pointer.Object            // the shared memory that the launch gives its size
	pointedTo []*syntax.Function         // whose addresses the kernel takes
	strings   texts
	files     map[int]*file
	sites     map[siteKey]*ir.Site
	tally     *pointer.Object // of a barrier that counts
	copies    *copyQueue
	time      *ir.Var
	start     ir.Builder // of the kernel

	count, depth int
	bytes        map[pointer.Space]int // of all objects
}

// function is what is known of one before it is inlined.
type function struct {
	*syntax.Function
	name        string
	body        *syntax.Body
	graph       graph
	graphErr    error
	described   *debug.Function
	inlined     []*inlinedCall // by instruction
	firstSource *syntax.Source
	users       map[string]*debug.Variable // by the name of a register
	plan        *fusionPlan
}

// frame is one call of a function.
type frame struct {
	*function
	outer       *frame
	calls       int      // that it is within
	caller      *ir.Site // nil for the entry
	librarySite *ir.Site
	exit        *ir.Block

	registers map[*syntax.Variable]*ir.Var
	objects   map[*syntax.Variable]*pointer.Object
	stacks    map[*syntax.Variable]*stack // of each variable in local memory, and each register that has its address
	products  map[*syntax.Variable]product
	shown     map[*debug.Variable]*ir.Var
	carry     *ir.Var

	heads, labels map[*block]ir.Label
}

func newLowerer(m *Module, s *Signature, options Options) *lowerer {
	k := ir.NewKernel(s.Name)
	k.Files = map[string][]byte{}
	return &lowerer{
		Module:    m,
		options:   options,
		signature: s,
		program:   pointer.NewProgram(k, options.Mode),
		functions: map[*syntax.Function]*function{},
		globals:   map[string]*pointer.Object{},
		strings:   texts{},
		bytes:     map[pointer.Space]int{},
		files:     map[int]*file{},
		sites:     map[siteKey]*ir.Site{},
	}
}

// failure ends a translation.
type failure struct{ error }

func (l *lowerer) giveUp(format string, args ...any) {
	at := l.Name
	if l.Site != nil {
		at = l.Site.Path()[0].String()
	}
	panic(failure{fmt.Errorf("%s: %s cannot be translated: %s", at, l.signature.Name, fmt.Sprintf(format, args...))})
}

// entry makes the program's code.
func (l *lowerer) entry(f *syntax.Function) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case failure:
			err = value.error
		case Unsupported:
			value.At = l.Name
			err = value
		default:
			panic(value)
		}
	}()
	reached, err := l.reach(f)
	if err != nil {
		return err
	}
	l.pointedTo = reached.pointedTo
	l.frame = l.newFrame(f)
	l.Site = l.siteAt(siteKey{file: ownFile, line: f.Line, function: l.name})
	if l.firstSource != nil {
		l.Site = l.sourceSite(l.firstSource, l.name, nil)
	}
	l.program.Site, l.start.Site = l.Site, l.Site
	if f.InClusters {
		return Unsupported{At: l.Site.Path()[0].String(), What: "a launch in clusters"}
	}
	l.arguments()
	l.run()
	l.program.Body = slices.Concat(l.start.Body, l.Body)
	return nil
}

// arguments puts the launch's arguments in the entry's parameters.
func (l *lowerer) arguments() {
	for number, p := range l.signature.Params {
		l.program.Params = append(l.program.Params, p.Param)
		var buffer *pointer.Object
		if p.IsBuffer {
			buffer = l.add(pointer.Object{Name: p.Name, Space: spaceOf(p), Elem: p.Layout, Param: number})
		}
		if p.symbol != "" {
			l.globals[p.symbol] = buffer
			continue
		}
		if p.index >= len(l.Params) {
			l.giveUp("its builds have different parameters")
		}
		l.object(l.Params[p.index]).Name = cmp.Or(l.paramName(p.index), p.Name)
		if p.IsBuffer {
			l.store(l.object(l.Params[p.index]).Address(p.offset), buffer.Address(0))
			continue
		}
		for _, s := range p.Layout.Scalars {
			k := s.Kind.Storage()
			if k == dtype.Bool {
				k = dtype.Uint8
			}
			v := &ir.Var{Name: p.Name + s.Field, Kind: k, Storage: ir.Argument, Param: number, Data: []uint64{uint64(s.Offset)}}
			l.store(l.object(l.Params[p.index]).Address(p.offset+s.Offset), v.Read())
		}
	}
}

func (l *lowerer) paramName(index int) string {
	if index < len(l.described.Params) {
		return l.described.Params[index].Name
	}
	return ""
}

func spaceOf(p Param) pointer.Space {
	if p.isConstant {
		return pointer.Constant
	}
	return pointer.Global
}

func (l *lowerer) newFrame(f *syntax.Function) *frame {
	if l.functions[f] == nil {
		l.functions[f] = l.study(f)
	}
	return &frame{
		function:  l.functions[f],
		outer:     l.frame,
		caller:    l.Site,
		registers: map[*syntax.Variable]*ir.Var{},
		objects:   map[*syntax.Variable]*pointer.Object{},
		stacks:    map[*syntax.Variable]*stack{},
		products:  map[*syntax.Variable]product{},
		shown:     map[*debug.Variable]*ir.Var{},
		heads:     map[*block]ir.Label{},
		labels:    map[*block]ir.Label{},
	}
}

func (l *lowerer) study(declared *syntax.Function) *function {
	body, err := declared.Body()
	if err != nil {
		panic(failure{err})
	}
	f := &function{
		Function:  declared,
		name:      bareName(declared.Name),
		body:      body,
		described: cmp.Or(l.info.Function(declared.Name), new(debug.Function)),
		users:     map[string]*debug.Variable{},
		plan:      new(fusionPlan),
	}
	f.graph, f.graphErr = newGraph(body)
	f.inlined = inlinedCalls(body, f.described.Calls)
	if i := slices.IndexFunc(body.Instructions, func(in *syntax.Instruction) bool { return in.Source != nil }); i >= 0 {
		f.firstSource = body.Instructions[i].Source
	}
	for _, v := range slices.Concat(f.described.Params, f.described.Locals) {
		for _, register := range v.Registers {
			if f.users[register] == nil && !l.file(v.File).isLibrary {
				f.users[register] = &v
			}
		}
	}
	if !l.Debug {
		var params []*syntax.Variable
		if declared.IsEntry {
			params = declared.Params
		}
		f.plan = planFusion(body, f.graph, params)
	}
	return f
}

// run emits the code of the current frame.
func (l *lowerer) run() {
	l.count += len(l.body.Instructions) + 1
	if l.count > maxInstructions {
		l.giveUp("it has more than %s instructions once its calls are inlined", words.Number(maxInstructions))
	}
	if l.graphErr != nil {
		refuse(fmt.Sprintf("in %s, %v", l.name, l.graphErr), "")
	}
	l.tree(l.graph[0])
}

// leave returns from the current function.
func (l *lowerer) leave() {
	if l.exit == nil {
		l.Emit(new(ir.Return))
	} else {
		l.Emit(&ir.Jump{To: ir.End(l.exit)})
	}
}

// call lowers `call (results), function, (arguments)`.
func (l *lowerer) call(in *instruction) {
	in.has("uni")
	var results, args []syntax.Operand
	next := 0
	if in.operand(next).Form == syntax.List {
		results = in.operand(next).Parts
		next++
	}
	target := in.operand(next)
	if next+1 < len(in.Operands) {
		args = in.operand(next + 1).Parts
	}
	f := l.Module.Function(target.Name)
	if f == nil || target.Variable != nil {
		in.operand(len(in.Operands) - 1) // the prototype
		l.callThrough(l.value(target, dtype.Int64), results, args)
		return
	}
	if len(args) != len(f.Params) || len(results) != len(f.Results) {
		refuse("", "it does not fit the function's parameters")
	}
	if f.IsDefined() {
		l.inline(f, results, args)
	} else {
		l.callRuntime(f.Name, results, args)
	}
}

func (l *lowerer) inline(f *syntax.Function, results, args []syntax.Operand) {
	if l.isActive(f) {
		refuse("recursion in "+bareName(f.Name), "")
	}
	if l.calls > maxCallDepth {
		l.giveUp("its calls are more than %d deep", maxCallDepth)
	}
	caller, callee, site := l.frame, l.newFrame(f), l.Site
	// A parameter in memory is the caller's own variable. One in a register is a copy.
	operands := slices.Concat(args, results)
	for i, p := range slices.Concat(f.Params, f.Results) {
		switch v := operands[i].Variable; {
		case p.Space == syntax.Param && v != nil && v.Space == syntax.Param:
			callee.objects[p] = l.object(v)
		case p.Space == syntax.Param:
			refuse("", "an argument is not in .param")
		case i < len(args):
			value := l.value(operands[i], registerKind(p, dtype.Int32))
			callee.registers[p] = ir.NewTemp(value.Kind)
			l.Set(callee.registers[p], value)
		}
	}
	callee.exit = &ir.Block{Site: site}
	func() {
		defer func() { l.frame, l.Site = caller, site }()
		l.frame, callee.calls = callee, caller.calls+1
		callee.exit.Body = l.nested(l.run)
	}()
	l.Emit(callee.exit)
	for i, p := range f.Results {
		if v := callee.registers[p]; v != nil {
			l.assign(results[i], v.Read())
		}
	}
}
