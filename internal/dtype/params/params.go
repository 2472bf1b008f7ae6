// Package params lists the parameters in a kernel's struct of arguments.
package params

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Param is a buffer or a plain value among a kernel's arguments.
type Param struct {
	Name     string
	Type     reflect.Type // of the value, or of a buffer's elements
	IsBuffer bool
	Layout   *dtype.Layout // of Type
	Offset   uintptr       // in the struct of arguments

	// These are for a kernel in another language.
	IsUntyped bool     // the source does not give the type, so Type is only a guess
	Initial   *Initial // nil unless it is a variable of the module
}

// Initial is what a buffer holds if it is not given: data, and then zeros up to a size in bytes.
type Initial struct {
	Data []byte
	Size int
}

// Tag is the first field of an emu.Buffer[T], by which it is known. It takes no space.
type Tag[T any] = [0]struct {
	Mark Mark
	Elem *T
}

// Mark is found only in a Tag.
type Mark struct{}

// BufferType returns a type that stands for an emu.Buffer of elem.
func BufferType(elem reflect.Type) reflect.Type {
	tag := reflect.StructOf([]reflect.StructField{{Name: "Mark", Type: reflect.TypeFor[Mark]()}, {Name: "Elem", Type: reflect.PointerTo(elem)}})
	return reflect.StructOf([]reflect.StructField{{Name: "Tag", Type: reflect.ArrayOf(0, tag)}, {Name: "Ref", Type: reflect.TypeFor[[4]uintptr]()}})
}

// Of returns the parameters in a struct of arguments, or says why t cannot be one.
func Of(t reflect.Type) ([]Param, error) {
	if t.Kind() != reflect.Struct || ElemOf(t) != nil {
		return nil, fmt.Errorf("a kernel's arguments must be a struct of buffers and plain values, not %v", t)
	}
	return appendFields(nil, t, "", 0)
}

func appendFields(params []Param, t reflect.Type, prefix string, offset uintptr) (_ []Param, err error) {
	for f := range t.Fields() {
		switch {
		case f.Name == "_":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && ElemOf(f.Type) == nil:
			params, err = appendFields(params, f.Type, prefix, offset+f.Offset)
		case f.IsExported():
			params, err = appendParams(params, f.Type, prefix+f.Name, offset+f.Offset)
		default:
			err = fmt.Errorf("argument %s%s must be exported", prefix, f.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	return params, nil
}

func appendParams(params []Param, t reflect.Type, name string, offset uintptr) (_ []Param, err error) {
	p := Param{Name: name, Type: t, Offset: offset}
	switch elem := ElemOf(t); {
	case elem != nil:
		p.Type, p.IsBuffer = elem, true
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Pointer:
		return nil, fmt.Errorf("argument %s is a %v, which a device cannot follow: make it an emu.Buffer, and pass emu.BufferOf(slice)", name, t)
	case t.Kind() == reflect.Struct && holdsBuffer(t):
		return appendFields(params, t, name+".", offset)
	case holdsBuffer(t):
		for i := 0; i < t.Len() && err == nil; i++ {
			params, err = appendParams(params, t.Elem(), fmt.Sprintf("%s[%d]", name, i), offset+uintptr(i)*t.Elem().Size())
		}
		return params, err
	case t.Size() == 0:
		return params, nil
	}
	if p.Layout, err = dtype.LayoutOf(p.Type); err != nil {
		return nil, fmt.Errorf("argument %s: %w", name, err)
	}
	return append(params, p), nil
}

// ElemOf returns T if t is emu.Buffer[T], and otherwise nil.
func ElemOf(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct || t.NumField() == 0 || t.Field(0).Type.Kind() != reflect.Array {
		return nil
	}
	tag := t.Field(0).Type.Elem()
	if tag.Kind() != reflect.Struct || tag.NumField() == 0 || tag.Field(0).Type != reflect.TypeFor[Mark]() {
		return nil
	}
	return tag.Field(1).Type.Elem()
}

func holdsBuffer(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return holdsBuffer(t.Elem())
	}
	return t.Kind() == reflect.Struct && (ElemOf(t) != nil ||
		slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsBuffer(f.Type) }))
}
