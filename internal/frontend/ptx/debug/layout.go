package debug

import (
	"fmt"
	"go/token"
	"reflect"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Layout returns that of a Go type with the same bytes and names. A pointer is its 64 bits, and what
// Go cannot say is an array of unsigned integers. It is nil for void, and for a type with no size.
func (t *Type) Layout() *dtype.Layout {
	if t == nil || t.Size == 0 {
		return nil
	}
	if t.Size > dtype.MaxScalars {
		return dtype.Uint8.Layout()
	}
	layout, err := dtype.LayoutOf(t.goType())
	if err != nil {
		return nil
	}
	return layout
}

// Element returns t, or if that is an array, the type of its elements.
func (t *Type) Element() *Type {
	if t != nil && t.IsArray {
		return t.Elem()
	}
	return t
}

// HoldsPointer reports whether t is a pointer, or has one within it.
func (t *Type) HoldsPointer() bool { return t.IsPointer || t.hasPointer }

func (t *Type) goType() reflect.Type {
	switch {
	case t.Kind != 0:
		return t.Kind.GoType()
	case t.IsPointer:
		return dtype.Uint64.GoType()
	case t.IsArray:
		return reflect.ArrayOf(t.Size/t.Elem().Size, t.Elem().goType())
	case len(t.Fields) > 0:
		if s := t.goStruct(); s != nil {
			return s
		}
	}
	word := dtype.Uint8
	if t.Size%4 == 0 {
		word = dtype.Uint32
	}
	return reflect.ArrayOf(t.Size/word.Size(), word.GoType())
}

// goStruct returns nil if Go would put some field later than C does.
func (t *Type) goStruct() reflect.Type {
	var fields []reflect.StructField
	taken := map[string]bool{}
	end, alignment := 0, 1
	add := func(name string, field reflect.Type) {
		f := reflect.StructField{Name: name, Type: field}
		if !token.IsExported(name) {
			f.PkgPath = "c"
		}
		fields = append(fields, f)
	}
	padTo := func(offset, unit int) {
		if (end+unit-1)/unit*unit < offset {
			add("_", reflect.ArrayOf(offset-end, dtype.Uint8.GoType()))
		}
	}
	for i, f := range t.Fields {
		field := f.Type.goType()
		if f.Offset%field.Align() != 0 {
			return nil
		}
		padTo(f.Offset, field.Align())
		name := f.Name
		if taken[name] || !token.IsIdentifier(name) && !token.IsKeyword(name) {
			name = fmt.Sprint("field", i, "_")
		}
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		add(name, field)
		end, alignment = f.Offset+f.Type.Size, max(alignment, field.Align())
	}
	if t.Size%alignment != 0 {
		return nil
	}
	padTo(t.Size, alignment)
	return reflect.StructOf(fields)
}
