package dtype

import (
	"fmt"
	"reflect"
	"slices"
	"sort"
	"sync"
	"unsafe"
)

// MaxScalars limits the scalars in one element or plain argument.
const MaxScalars = 1 << 16

// Layout is how a plain value lies in memory.
type Layout struct {
	Type      reflect.Type
	Size      int
	Scalars   []Scalar // in order of address
	HasFloats bool     // some scalar is a float32 or float64
}

// Scalar is one number inside a plain value.
type Scalar struct {
	Kind   Kind
	Offset int
	Field  string // the struct fields that lead to it, as in ".Pos.X"
}

var layouts sync.Map // reflect.Type to *Layout

// LayoutOf returns the layout of t, or says why t is not a plain type.
func LayoutOf(t reflect.Type) (*Layout, error) {
	if l, ok := layouts.Load(t); ok {
		return l.(*Layout), nil
	}
	l := &Layout{Type: t, Size: int(t.Size())}
	if err := l.add(t, 0, ""); err != nil {
		return nil, err
	}
	if l.Size == 0 {
		return nil, fmt.Errorf("%v holds no data", t)
	}
	shared, _ := layouts.LoadOrStore(t, l)
	return shared.(*Layout), nil
}

// Layout returns the layout of one scalar.
func (k Kind) Layout() *Layout {
	l, _ := LayoutOf(k.GoType())
	return l
}

// kindOf returns the kind of a scalar type, or of a type defined from one, and otherwise 0.
func kindOf(t reflect.Type) Kind {
	switch t.Kind() {
	case reflect.Int:
		return Int64
	case reflect.Uint:
		return Uint64
	default:
		return find(func(k Kind) bool { return t.Kind() == k.GoType().Kind() && t.ConvertibleTo(k.GoType()) })
	}
}

func (l *Layout) add(t reflect.Type, offset int, field string) error {
	switch kind := kindOf(t); {
	case len(l.Scalars) == MaxScalars:
		return fmt.Errorf("%v holds more than %d numbers", l.Type, MaxScalars)
	case kind != 0:
		l.Scalars = append(l.Scalars, Scalar{kind, offset, field})
		l.HasFloats = l.HasFloats || kind.IsFloat() && kind.IsBasic()
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), offset+i*int(t.Elem().Size()), field); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if err := l.add(f.Type, offset+int(f.Offset), field+"."+f.Name); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("%v is not a number, a bool, or an array or struct of them", t)
	}
	return nil
}

// Equal reports whether the values at p and q have the same scalars.
func (l *Layout) Equal(p, q unsafe.Pointer) bool {
	for _, s := range l.Scalars {
		if !s.Kind.Equal(s.Kind.Load(unsafe.Add(p, s.Offset)), s.Kind.Load(unsafe.Add(q, s.Offset))) {
			return false
		}
	}
	return true
}

// ScalarAt returns the scalar that a byte of the value belongs to, unless that is padding.
func (l *Layout) ScalarAt(offset int) (_ Scalar, found bool) {
	i := sort.Search(len(l.Scalars), func(i int) bool { return l.Scalars[i].Offset > offset }) - 1
	if i < 0 || offset >= l.Scalars[i].Offset+l.Scalars[i].Kind.Size() {
		return Scalar{}, false
	}
	return l.Scalars[i], true
}

// IsLike reports whether two layouts have the same size, and the same kinds in the same places.
func (l *Layout) IsLike(other *Layout) bool {
	return l.Size == other.Size && slices.EqualFunc(l.Scalars, other.Scalars, func(x, y Scalar) bool {
		return x.Kind == y.Kind && x.Offset == y.Offset
	})
}
