package dtype

import "unsafe"

// Number is a scalar with its kind.
type Number struct {
	Kind Kind
	Bits uint64
}

// Float64 returns the nearest float64.
func (n Number) Float64() float64 { return n.Kind.Float(n.Bits) }

// String returns the shortest text that reads back as the number.
func (n Number) String() string { return n.Kind.Format(n.Bits) }

// AppendNumbers appends the scalars of the value at p.
//
//go:norace
func (l *Layout) AppendNumbers(list []Number, p unsafe.Pointer) []Number {
	for i := range l.Scalars {
		s := &l.Scalars[i]
		list = append(list, Number{s.Kind, s.Kind.Load(unsafe.Add(p, s.Offset))})
	}
	return list
}
