// Package pointer turns code that computes with addresses into the IR's accesses.
//
// An address is a number, and each array has a range of its own, far from all others. So a pointer may
// be stored anywhere, and an overrun still names its array. But as a rule no such number is left:
// an analysis finds each pointer's array and stride, and it becomes an index. A work-item's own
// arrays that are accessed only at fixed places become variables.
package pointer

import (
	"errors"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// Space is where an object is.
type Space uint8

// The spaces. In a [Transfer], the zero Space is any.
const (
	Global   Space = iota + 1 // a buffer argument
	Constant                  // one that a kernel must not write
	Shared
	Private
	Table // data that the kernel carries
)

// The ranges of addresses. An object starts in the middle of its own, and those of shared memory fit in 32 bits.
const (
	sharedBits = 24
	objectBits = 40
	spaceBits  = 56

	// MaxShared and MaxObjects limit the objects in shared memory, and in each other space.
	MaxShared  = 1<<(31-sharedBits) - 1
	MaxObjects = 1<<(spaceBits-objectBits) - 1

	// Workspace is where CUDA's cooperative groups count the blocks at a grid barrier.
	Workspace = 0x7F << spaceBits
	// Code is where functions are.
	Code = 0x7E << spaceBits
)

// Range returns the addresses that a space has: from first, so many.
func (s Space) Range() (first, count int) {
	if s == Shared {
		return 1 << sharedBits, MaxShared << sharedBits
	}
	return int(s) << spaceBits, 1 << spaceBits
}

func (s Space) bits() int {
	if s == Shared {
		return sharedBits
	}
	return objectBits
}

// Object is an array that has an address.
type Object struct {
	Name  string
	Space Space
	Elem  *dtype.Layout // nil if its accesses are to decide
	Size  int           // in bytes, unless it is a buffer argument
	Param int           // of a buffer argument
	Data  []byte        // of a table
	// Func, unless it is empty, is the function that has it as a variable, for traces to show.
	Func string

	start  int     // its address
	base   *ir.Var // stands for that until the end
	memory int     // in the kernel; 0 until it is needed
	tables map[dtype.Kind]*ir.Var
}

// Address returns that of a byte of o.
func (o *Object) Address(offset int) *ir.Expr { return op(ir.Add, o.base.Read(), ir.Int(offset)) }

// Start returns the address of an object that is not null.
func (o *Object) Start() int { return o.start }

// isArgument reports whether o is a buffer argument. One with no elements is a null pointer.
func (o *Object) isArgument() bool { return o.Space == Global || o.Space == Constant }

// Transfer is an access to some scalars of one kind that lie side by side.
type Transfer struct {
	Space Space
	Kind  dtype.Kind
	// Op is AtomicLoad or AtomicStore for an access that is not atomic, too.
	Op     ir.AtomicOp
	Format dtype.Kind // of the 16-bit floats that an atomic computes with, if any
	Class  ir.Class
	Scope  ir.Scope
	// Bypasses is set for a plain load that does not look in the first cache.
	Bypasses bool
}

// Mode is what a kernel is translated for.
type Mode uint8

// The modes.
const (
	// Plain code takes an unset variable as 0.
	Plain Mode = iota
	// Checked code takes it as undefined.
	Checked
	// Lenient code is for an optimised kernel whose source has passed the checks. Its addresses wrap
	// as the hardware's do, and a load that the optimiser has moved out of its array gives 0.
	Lenient
)

// Program is a kernel that has addresses. Until Resolve, a call stands for each transfer.
type Program struct {
	*ir.Kernel
	Mode Mode
	// IsTraced is set if each of the source's branches is to be seen.
	IsTraced bool

	budget    int
	objects   []*Object
	counts    map[Space]int
	bases     map[*ir.Var]*Object
	transfers map[*ir.Call]*Transfer
	readers   map[*ir.Call]TextReader
}

// NewProgram returns one with no objects.
func NewProgram(k *ir.Kernel, mode Mode) *Program {
	return &Program{
		Kernel:    k,
		Mode:      mode,
		counts:    map[Space]int{},
		bases:     map[*ir.Var]*Object{},
		transfers: map[*ir.Call]*Transfer{},
		readers:   map[*ir.Call]TextReader{},
	}
}

// Add gives an object its address, or returns nil if its space is full. Buffer arguments must come in their order.
func (p *Program) Add(model Object) *Object {
	o := &model
	first, count := o.Space.Range()
	o.start = first + p.counts[o.Space]<<o.Space.bits() + 1<<(o.Space.bits()-1)
	if o.start >= first+count {
		return nil
	}
	p.counts[o.Space]++
	o.base = &ir.Var{Name: o.Name, Kind: dtype.Int64, Storage: ir.Argument}
	p.bases[o.base] = o
	p.objects = append(p.objects, o)
	if o.isArgument() {
		p.memoryOf(o)
	}
	return o
}

// placeholder is what the calls that Resolve replaces call.
var placeholder = &ir.Func{Name: "transfer", Site: new(ir.Site)}

// Transfer returns a statement that makes one. Its operands are what it stores; or an atomic's, and then the value that it expects.
func (p *Program) Transfer(t Transfer, address *ir.Expr, operands []*ir.Expr, results []*ir.Var) ir.Stmt {
	call := &ir.Call{Func: placeholder, Args: append([]*ir.Expr{address}, operands...), Results: results}
	p.transfers[call] = &t
	return call
}

// TextReader builds the code for a statement that takes a constant string, and one more operand.
// If the string turns out not to be constant, ok is false.
type TextReader func(b *ir.Builder, text string, ok bool, operand *ir.Expr)

// WithText returns a statement that read replaces, once the string at an address is known.
func (p *Program) WithText(address, operand *ir.Expr, read TextReader) ir.Stmt {
	call := &ir.Call{Func: placeholder, Args: []*ir.Expr{address, operand}}
	p.readers[call] = read
	return call
}

var errTooComplex = errors.New("its pointers take too long to follow")

// spend counts steps against the budget, which keeps Resolve's time in proportion to the kernel's size.
func (p *Program) spend(steps int) {
	if p.budget -= steps; p.budget < 0 {
		panic(errTooComplex)
	}
}

// Resolve leaves the kernel with no placeholder, and simplified.
func (p *Program) Resolve() (err error) {
	defer func() {
		if p.budget < 0 {
			_, err = recover(), errTooComplex
		}
	}()
	p.budget = 4 << 20
	for range ir.Statements(p.Body) {
		p.budget += 200
	}
	var a *analysis
	for changed := true; changed; {
		p.markUnset()
		ir.Simplify(&p.Func)
		forwardConstants(p.Body)
		a = p.analyze()
		a.prune()
		changed = a.readTexts(false) || a.promote() || a.readTexts(true)
	}
	a.lower()
	tidy(&p.Func, p.Mode != Checked || p.IsTraced)
	if p.Mode == Checked {
		makeGuessesAtomic(&p.Func)
	}
	return nil
}

func op(o ir.Op, operands ...*ir.Expr) *ir.Expr { return ir.New(o, nil, operands...) }
