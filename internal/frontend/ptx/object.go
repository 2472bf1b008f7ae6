package ptx

import (
	"cmp"
	"slices"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/frontend/ptx/debug"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// The limits on a variable, in bytes.
const (
	maxPrivate = 256 << 10
	maxShared  = 4 << 20
	maxTable   = 16 << 20
	maxInSpace = 32 << 20 // with all others
)

func (l *lowerer) add(model pointer.Object) *pointer.Object {
	limit := map[pointer.Space]int{pointer.Private: maxPrivate, pointer.Shared: maxShared, pointer.Table: maxTable}[model.Space]
	if model.Size > limit {
		refuse("the array "+model.Name, "it is over the limit of "+words.Bytes(limit))
	}
	if l.bytes[model.Space] += model.Size; l.bytes[model.Space] > maxInSpace {
		l.giveUp("its arrays have more than %s in all", words.Bytes(maxInSpace))
	}
	o := l.program.Add(model)
	if o == nil {
		l.giveUp("it has more than %d arrays in shared memory, or %s elsewhere", pointer.MaxShared, words.Number(pointer.MaxObjects))
	}
	return o
}

// addressOf returns that of a byte of a variable that is in memory.
func (l *lowerer) addressOf(v *syntax.Variable, offset int) *ir.Expr {
	if v.Space == syntax.Local {
		return l.stackAddress(l.stackOf(v), offset)
	}
	return l.object(v).Address(offset)
}

// object returns that of a variable in any memory but local.
func (l *lowerer) object(v *syntax.Variable) *pointer.Object {
	if v.Space == syntax.Param {
		if l.objects[v] == nil {
			l.objects[v] = l.add(pointer.Object{Name: "an argument", Space: pointer.Private, Size: v.Size})
		}
		return l.objects[v]
	}
	if l.globals[v.Name] == nil {
		l.globals[v.Name] = l.newGlobal(v)
	}
	return l.globals[v.Name]
}

func (l *lowerer) newGlobal(v *syntax.Variable) *pointer.Object {
	described := l.signature.arrays[v.Name]
	model := pointer.Object{
		Name:  cmp.Or(described.Name, bareName(v.Name)),
		Space: pointer.Shared,
		Elem:  described.Type.Element().Layout(),
		Size:  v.Size,
	}
	switch {
	case v.Space == syntax.Shared && v.Size > 0:
		return l.add(model)
	case v.Space == syntax.Shared: // all that have no size are one memory
		if l.dynamic == nil {
			model.Size = l.options.SharedBytes
			l.dynamic = l.add(model)
		}
		return l.dynamic
	case v.IsExtern:
		refuse("the variable "+model.Name, "it is defined in another file")
	}
	model.Space, model.Data = pointer.Table, l.firstValue(v, model.Name)
	table := l.add(model)
	l.strings[uint64(table.Start())] = v.Data
	return table
}

// stack is a variable in local memory. A compiler puts all of a function's arrays in one, so it is cut into those again.
type stack struct {
	size  int
	slots []*slot // in order
}

// slot is some bytes of a stack: from first to below end. Its object begins at origin.
type slot struct {
	first, end, origin int
	described          *debug.Variable // nil for what is between the user's variables
	object             *pointer.Object
}

// stackAlignment is that of the widest access.
const stackAlignment = 16

func (l *lowerer) stackOf(v *syntax.Variable) *stack {
	if l.stacks[v] != nil {
		return l.stacks[v]
	}
	variables := slices.DeleteFunc(slices.Concat(l.described.Params, l.described.Locals), func(described debug.Variable) bool {
		return described.Symbol != v.Name || described.Type == nil || described.Type.Size == 0 || described.Offset+described.Type.Size > v.Size
	})
	slices.SortStableFunc(variables, func(a, b debug.Variable) int { return cmp.Or(a.Offset-b.Offset, b.Type.Size-a.Type.Size) })
	s := &stack{size: v.Size}
	end := 0
	fillTo := func(offset int) {
		if end < offset || len(s.slots) == 0 && offset == v.Size {
			s.slots = append(s.slots, &slot{first: end, end: offset, origin: end &^ (stackAlignment - 1)})
		}
	}
	for _, described := range variables {
		if described.Offset >= end {
			fillTo(described.Offset)
			end = described.Offset + described.Type.Size
			s.slots = append(s.slots, &slot{first: described.Offset, end: end, origin: described.Offset, described: &described})
		}
	}
	fillTo(v.Size)
	l.stacks[v] = s
	return s
}

func (l *lowerer) stackAddress(s *stack, offset int) *ir.Expr {
	i, _ := slices.BinarySearchFunc(s.slots, offset, func(at *slot, offset int) int { return cmp.Compare(at.end-1, offset) })
	at := s.slots[min(i, len(s.slots)-1)]
	if at.object == nil {
		model := pointer.Object{Name: "a variable of " + l.name, Space: pointer.Private, Size: at.end - at.origin}
		if v := at.described; v != nil {
			model.Name, model.Elem = cmp.Or(v.Name, model.Name), v.Type.Element().Layout()
			if l.isShown(v) {
				model.Func = l.name
			}
		}
		at.object = l.add(model)
	}
	return at.object.Address(offset - at.origin)
}

// isShown reports whether a trace is to tell of a variable.
func (l *lowerer) isShown(v *debug.Variable) bool {
	return l.options.Shown && v.Name != "" && v.Type != nil && !v.Type.HoldsPointer() && !l.file(v.File).isLibrary
}
