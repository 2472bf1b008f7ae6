package ir

import (
	"iter"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Space is who can reach a memory.
type Space uint8

// The spaces. Only [NoMemory] has the zero Space.
const (
	GlobalSpace  Space = iota + 1 // the whole launch
	LocalSpace                    // one work-group, which gives the memory its length by [Local]
	PrivateSpace                  // one work-item; it starts as zeros
)

// NoMemory is the number of the empty memory, which a zero buffer refers to.
const NoMemory = 0

// Memory is an array of bytes that accesses refer to by its number.
type Memory struct {
	Name  string
	Space Space
	// Elem is the type that the user declared. Lengths and findings count in it, but accesses need not follow it.
	Elem *dtype.Layout

	Param   int  // the parameter that a global memory is the buffer of
	Len     int  // of a private memory
	Unset   bool // a private memory starts as undefined values
	Scratch bool // a pass added it, so it does not count toward the user's limits
}

// IsLocal reports whether m belongs to a work-group.
func (m *Memory) IsLocal() bool { return m.Space == LocalSpace }

// AddMemory returns the number of a memory like m, which it adds if k has none.
func (k *Kernel) AddMemory(m Memory) (number int) {
	number = slices.IndexFunc(k.Memories, func(other *Memory) bool { return *other == m })
	if number >= 0 {
		return number
	}
	k.Memories = append(slices.Clip(k.Memories), &m)
	return len(k.Memories) - 1
}

// In yields the kernel's memories in one space, with their numbers.
func (k *Kernel) In(space Space) iter.Seq2[int, *Memory] {
	return func(yield func(int, *Memory) bool) {
		for number, m := range k.Memories {
			if m.Space == space && !yield(number, m) {
				return
			}
		}
	}
}

// Buffer is the part of a memory that an index may range over. Its fields are int64s, and its
// unit is the stride of an access. It lies within the memory, unless a [CheckSlice] has failed.
type Buffer struct {
	// Memory is the number of one of the kernel's memories. That of a private one is always a constant.
	Memory *Expr
	Start  *Expr
	Length *Expr
}

// Whole returns all the elements of a memory.
func Whole(memory int) Buffer {
	return Buffer{
		Memory: Int(memory),
		Start:  Int(0),
		Length: &Expr{Op: Size, Kind: dtype.Int64, Bits: uint64(memory)},
	}
}

// IsWhole reports whether b is all the elements of one known memory.
func (b Buffer) IsWhole() bool {
	return b.Start.Is(0) && b.Length.Op == Size && b.Memory.Is(b.Length.Bits)
}

// Known returns the number of b's memory, if that is a constant.
func (b Buffer) Known() (memory int, ok bool) { return int(b.Memory.Bits), b.Memory.Op == Const }

// Class is how an access stands to those of other work-items.
type Class uint8

// The classes.
const (
	PlainAccess    Class = iota // nothing else touches its bytes meanwhile, or the kernel has a race
	VolatileAccess              // it is made in its place, past any cache; in an [Atomic], it passes order on too
	AtomicAccess                // it is part of an [Atomic]
)

// Scope is the work-items for which an atomic or a fence holds. An executor may give it a wider one.
type Scope uint8

// The scopes.
const (
	DeviceScope Scope = iota
	GroupScope
)

// Access is the scalar at byte (Start+Index)*Stride + Offset of a memory. It fails unless
// Index is from 0 to below Length. Its front end sees that it is aligned to its width.
// Like an expression, it is never changed.
type Access struct {
	Buffer
	Index  *Expr
	Stride int
	Offset int
	Kind   dtype.Kind // its size is the width

	// Extent is the bytes, from its own first, that it stands for in checks and traces. As a rule that is
	// the width. Where a larger value is moved in parts, the first stands for all, and the others have 0.
	Extent int
	// Value is the type of those bytes, as the user has it. If it is nil, they are one scalar of Kind.
	Value *dtype.Layout
	// Spaced is set if Start grows with Index, since the elements are not Stride apart. Start is then not a place.
	Spaced bool
	Class  Class
	Scope  Scope
	Site   *Site
}

// Element returns an access to each scalar of an element of b, which has the given layout.
func (b Buffer) Element(site *Site, layout *dtype.Layout, index *Expr) []*Access {
	list := make([]*Access, len(layout.Scalars))
	for i, scalar := range layout.Scalars {
		list[i] = &Access{
			Buffer: b,
			Index:  index,
			Stride: layout.Size,
			Offset: scalar.Offset,
			Kind:   scalar.Kind.Storage(),
			Site:   site,
		}
	}
	list[0].Extent = layout.Size - list[0].Offset
	list[0].Value = layout
	return list
}

// AtByte returns an access at an offset in bytes, whatever the memory's elements are.
func (k *Kernel) AtByte(site *Site, memory int, offset *Expr, kind dtype.Kind) *Access {
	b := Whole(memory)
	bytes := New(Mul, nil, b.Length, Int(k.Memories[memory].Elem.Size))
	b.Length = New(Max, nil, New(Sub, nil, bytes, Int(kind.Size()-1)), Int(0))
	return &Access{
		Buffer: b,
		Index:  offset,
		Stride: 1,
		Kind:   kind,
		Extent: kind.Size(),
		Site:   site,
	}
}

// IsWhole reports whether a indexes all the elements of one known memory.
func (a *Access) IsWhole() bool { return !a.Spaced && a.Buffer.IsWhole() }

// Layout returns the type of the value that a stands for.
func (a *Access) Layout() *dtype.Layout {
	if a.Value == nil {
		return a.Kind.Layout()
	}
	return a.Value
}

// Load returns the value that is at a.
func (a *Access) Load() *Expr { return &Expr{Op: Load, Kind: a.Kind, Access: a, Site: a.Site} }

// Follows reports whether a indexes elements of a layout, and is one of their scalars.
func (a *Access) Follows(layout *dtype.Layout) bool { return a.ScalarIn(layout) >= 0 }

// ScalarIn returns the number of the scalar that a is in each element of a layout, or -1.
func (a *Access) ScalarIn(layout *dtype.Layout) int {
	if layout == nil || a.Stride != layout.Size || a.Spaced {
		return -1
	}
	i, found := slices.BinarySearchFunc(layout.Scalars, a.Offset, func(s dtype.Scalar, offset int) int { return s.Offset - offset })
	if !found || layout.Scalars[i].Kind.Storage() != a.Kind {
		return -1
	}
	return i
}

// IsDense reports whether a indexes an array of nothing but scalars like its own.
func (a *Access) IsDense() bool { return a.Stride == a.Kind.Size() && a.Offset == 0 }

func (a *Access) operands() [4]*Expr { return [...]*Expr{a.Memory, a.Start, a.Length, a.Index} }

// Operands returns the expressions that a is computed from, in order.
func (a *Access) Operands() []*Expr { return new(a.operands())[:] }

func (b *Buffer) mapOperands(f func(*Expr) *Expr) {
	mapOperand(&b.Memory, f)
	mapOperand(&b.Start, f)
	mapOperand(&b.Length, f)
}

// mapAccess is mapOperand for the operands of an access, which it replaces if one changes.
func mapAccess(access **Access, f func(*Expr) *Expr) {
	if *access == nil {
		return
	}
	mapped := **access
	mapped.Buffer.mapOperands(f)
	mapOperand(&mapped.Index, f)
	if mapped.operands() != (*access).operands() {
		*access = new(mapped)
	}
}

// IsElementOf reports whether a follows a layout, and stands for a whole element or for nothing.
func (a *Access) IsElementOf(layout *dtype.Layout) bool {
	return a.Follows(layout) && (a.Extent == 0 || a.Extent == layout.Size)
}
