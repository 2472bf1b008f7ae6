package emu

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/native"
	"github.com/gridemu/gridemu/internal/sched"
)

// Kernel is a kernel without its Go types.
type Kernel struct {
	Name   string
	Params []Param // in the order of the fields; not to be changed

	native func(args []Arg) native.Kernel
}

// Param is one field of a kernel's arguments. A struct or array that holds
// buffers gives one for each of its parts, named like "A.Data" or "Rows[1]".
type Param struct {
	Name     string
	Type     reflect.Type // of the value, or of a buffer's elements
	IsBuffer bool

	layout *dtype.Layout
	field  uintptr // its offset in the arguments
}

// KernelOf returns the untyped form of a kernel, or says why A cannot be a kernel's arguments.
func KernelOf[A any](kernel func(*Item, A)) (*Kernel, error) {
	if kernel == nil {
		return nil, errors.New("emu: the kernel is nil")
	}
	params, err := paramsOf(reflect.TypeFor[A]())
	if err != nil {
		return nil, fmt.Errorf("emu: %w", err)
	}
	entry := reflect.ValueOf(kernel).Pointer()
	_, name, _ := strings.Cut(path.Base(runtime.FuncForPC(entry).Name()), ".")
	return &Kernel{Name: name, Params: params, native: func(args []Arg) native.Kernel {
		return native.Kernel{Entry: entry, Bind: func(buffers []native.Ref) func(*sched.Item) {
			a := new(A)
			fill(unsafe.Pointer(a), args, buffers)
			return func(it *sched.Item) { kernel((*Item)(unsafe.Pointer(it)), *a) }
		}}
	}}, nil
}

// fill writes the plain values of args, and buffers, into a struct of arguments.
func fill(dst unsafe.Pointer, args []Arg, buffers []native.Ref) {
	for _, a := range args {
		field := unsafe.Add(dst, a.field)
		if a.IsBuffer {
			*(*native.Ref)(field), buffers = buffers[0], buffers[1:]
		} else {
			copy(unsafe.Slice((*byte)(field), a.layout.Size), a.Bytes())
		}
	}
}

var paramLists sync.Map // reflect.Type to []Param

func paramsOf(t reflect.Type) ([]Param, error) {
	if params, ok := paramLists.Load(t); ok {
		return params.([]Param), nil
	}
	if t.Kind() != reflect.Struct || elemOf(t) != nil {
		return nil, fmt.Errorf("a kernel's arguments must be a struct of buffers and plain values, not %v", t)
	}
	params, err := appendFields(nil, t, "", 0)
	if err == nil {
		paramLists.Store(t, params)
	}
	return params, err
}

func appendFields(params []Param, t reflect.Type, prefix string, offset uintptr) (_ []Param, err error) {
	for f := range t.Fields() {
		switch {
		case f.Name == "_":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && elemOf(f.Type) == nil:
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
	p := Param{Name: name, Type: t, field: offset}
	switch elem := elemOf(t); {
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
	if p.layout, err = dtype.LayoutOf(p.Type); err != nil {
		return nil, fmt.Errorf("argument %s: %w", name, err)
	}
	return append(params, p), nil
}

// elemOf returns T if t is Buffer[T], and otherwise nil.
func elemOf(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct || t.NumField() != 2 || t.Field(1).Type != reflect.TypeFor[native.Ref]() {
		return nil
	}
	return t.Field(0).Type.Elem().Elem()
}

func holdsBuffer(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return holdsBuffer(t.Elem())
	}
	return t.Kind() == reflect.Struct && (elemOf(t) != nil ||
		slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsBuffer(f.Type) }))
}
