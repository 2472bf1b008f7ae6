package ir

import "github.com/gridemu/gridemu/emu/finding"

// Stmt is a statement: a pointer to one of the types in this file. A statement is in only one place.
//
//sumtype:decl
type Stmt interface{ site() **Site }

// SiteOf returns a statement's site, which is never nil in a finished kernel.
func SiteOf(s Stmt) *Site { return *s.site() }

// Place gives a statement a site, unless it has one.
func Place(s Stmt, site *Site) {
	if SiteOf(s) == nil {
		*s.site() = site
	}
}

// Assign sets a private variable, or the element of one at an Index that is in range.
//
//	x = value
//	x[index] = value
type Assign struct {
	Site  *Site
	Var   *Var
	Index *Expr // nil for a scalar
	Value *Expr
}

// Set returns a statement that assigns to what the Read dst reads.
func Set(site *Site, dst, value *Expr) *Assign {
	return &Assign{Site: site, Var: dst.Var, Index: dst.X, Value: value}
}

// Store puts a value in memory.
//
//	Out[index] = value
type Store struct {
	Site  *Site
	To    *Access
	Value *Expr
}

// If runs Then if Cond holds, and otherwise Else.
type If struct {
	Site  *Site
	Cond  *Expr
	Then  []Stmt
	Else  []Stmt
	Sense Sense
}

// When returns an If with no Else.
func When(site *Site, cond *Expr, then ...Stmt) *If { return &If{Site: site, Cond: cond, Then: then} }

// Loop runs Body and then Next, for as long as Cond holds.
//
//	L: while cond
type Loop struct {
	Site  *Site
	Cond  *Expr
	Body  []Stmt
	Next  []Stmt // no jump in it is for this loop
	Sense Sense
}

// Sense is how a condition stands to one in the source.
type Sense int8

// The senses. Negating one gives its opposite.
const (
	Negated   Sense = -1
	Made      Sense = 0 // the source has no such condition
	AsWritten Sense = 1
)

// Block runs Body, which a jump may leave.
//
//	B:
type Block struct {
	Site *Site
	Body []Stmt
}

// Label is where a jump goes: past the end of a Loop or Block, or on to a Loop's Next.
type Label struct {
	Target    Stmt
	Continues bool
}

// End returns the label after a statement.
func End(s Stmt) Label { return Label{Target: s} }

// Next returns the label after a loop's Body.
func Next(loop Stmt) Label { return Label{Target: loop, Continues: true} }

// Jump goes to a label of a statement that it is in.
//
//	break B
//	continue L
type Jump struct {
	Site *Site
	To   Label
}

// Return leaves the function, with a value for each of its outputs.
type Return struct {
	Site   *Site
	Values []*Expr
}

// Call runs a function, and puts its outputs in scalars.
type Call struct {
	Site    *Site
	Func    *Func
	Args    []*Expr
	Results []*Var
}

// Local gives a local memory its length, in elements. All of a work-group must give the same.
//
//	local tile[length]
type Local struct {
	Site   *Site
	Memory int
	Length *Expr
}

// CheckSlice fails unless a buffer has Count elements from index First.
type CheckSlice struct {
	Site *Site
	Buffer
	First *Expr
	Count *Expr
}

// Barrier waits for the work-group.
type Barrier struct {
	Site *Site
	// Grid is set if it then waits for all the other work-groups too.
	Grid bool
	// Anywhere is set if it meets any other barrier that has that set, and not only itself.
	Anywhere bool

	// The rest is only for passes.
	// Active is false in a work-item that only goes through the motions, and is not really here.
	Active *Expr
	// Any learns whether Active holds in some work-item of the group.
	Any *Var
}

// Fence orders accesses through atomics.
type Fence struct {
	Site  *Site
	Scope Scope
}

// Atomic applies Op to the scalar in memory, indivisibly. A load or a store may be volatile instead of atomic.
type Atomic struct {
	Site      *Site
	Op        AtomicOp
	At        *Access
	Operand   *Expr // nil for AtomicLoad
	Expected  *Expr // only for AtomicCAS
	Old       *Var  // gets what was there; nil if that is not used
	Joined    bool  // nothing comes between it and the next atomic: they are parts of one
	Reordered bool  // it adds to a total: see [Kernel.SumPlan]
}

// Collective makes Op among the lanes of a sub-group that are in Mask.
type Collective struct {
	Site *Site
	Op   CollectiveOp
	Mask *Expr
	// ByMask is set if lanes meet wherever they make Op with that mask and those kinds, and not only at one place.
	ByMask bool

	Predicate *Expr // of a vote

	Lane  *Expr   // of a shuffle: a lane, a distance or the bits to flip
	Width *Expr   // the lanes in each of its segments
	Sent  []*Expr // its values

	Results []*Var // a vote's one, or a shuffle's for each value
}

// Message is text with scalars in it. A front end formats it as its language does.
type Message interface {
	// Format returns the text with the given scalars in it.
	Format(scalars []uint64) string
	// String returns the text without them.
	String() string
}

// Text is a message with no scalars.
type Text string

// Format implements [Message].
func (t Text) Format([]uint64) string { return string(t) }

func (t Text) String() string { return string(t) }

// Print writes a message.
type Print struct {
	Site    *Site
	Message Message
	Values  []*Expr
}

// Panic fails with a message, and ends the work-item.
type Panic struct {
	Site    *Site
	Message Message
	Values  []*Expr
	// IsAccess is set if what fails is an access to memory that is not there, or not for it.
	IsAccess bool
	// Leaves, which only passes set, is where the work-item goes instead of ending.
	Leaves *Block
}

// Kind returns that of the finding.
func (s *Panic) Kind() finding.Kind {
	if s.IsAccess {
		return finding.OutOfBounds
	}
	return finding.Panic
}

func (s *Assign) site() **Site     { return &s.Site }
func (s *Store) site() **Site      { return &s.Site }
func (s *If) site() **Site         { return &s.Site }
func (s *Loop) site() **Site       { return &s.Site }
func (s *Block) site() **Site      { return &s.Site }
func (s *Jump) site() **Site       { return &s.Site }
func (s *Return) site() **Site     { return &s.Site }
func (s *Call) site() **Site       { return &s.Site }
func (s *Local) site() **Site      { return &s.Site }
func (s *CheckSlice) site() **Site { return &s.Site }
func (s *Barrier) site() **Site    { return &s.Site }
func (s *Fence) site() **Site      { return &s.Site }
func (s *Atomic) site() **Site     { return &s.Site }
func (s *Collective) site() **Site { return &s.Site }
func (s *Print) site() **Site      { return &s.Site }
func (s *Panic) site() **Site      { return &s.Site }
