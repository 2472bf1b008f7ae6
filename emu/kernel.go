package emu

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/dtype/params"
	"github.com/gridemu/gridemu/internal/exec/native"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/launch"
)

// Kernel is a kernel without its Go types.
type Kernel struct {
	Name   string
	Params []Param // in the order of the fields; not to be changed

	native func(args []Arg) native.Kernel // nil if it was never compiled
	*translations
}

// translations is embedded for package launch, under a name that hides it from users.
type translations = launch.Translations

// Param is one field of a kernel's arguments. A struct or array that holds
// buffers gives one for each of its parts, named like "A.Data" or "Rows[1]".
type Param struct {
	Name     string
	Type     reflect.Type // of the value, or of a buffer's elements
	IsBuffer bool
	// Untyped is set if the source does not say what it holds, as with a void * or in bare PTX. See [Build.Types].
	Untyped bool

	initial *params.Initial
	layout  *dtype.Layout
	field   uintptr // its offset in the arguments
}

// KernelOf returns the untyped form of a kernel, or says why A cannot be a kernel's arguments.
func KernelOf[A any](kernel func(*Item, A)) (*Kernel, error) {
	if kernel == nil {
		return nil, errors.New("emu: the kernel is nil")
	}
	key := compiledKey{reflect.ValueOf(kernel).Pointer(), reflect.TypeFor[A]()}
	shared, err := key.kernel()
	if err != nil {
		return nil, err
	}
	k := *shared
	k.native = func(args []Arg) native.Kernel {
		return native.Kernel{Entry: key.entry, Bind: func(buffers []native.Ref) func(*sched.Item) {
			a := new(A)
			fill(unsafe.Pointer(a), args, buffers)
			return func(it *sched.Item) { kernel((*Item)(unsafe.Pointer(it)), *a) }
		}}
	}
	return &k, nil
}

// compiledKey is a compiled kernel, but for what it captures.
type compiledKey struct {
	entry uintptr
	args  reflect.Type
}

var compiled sync.Map // compiledKey to *Kernel, with no native function

func (key compiledKey) kernel() (*Kernel, error) {
	if k, ok := compiled.Load(key); ok {
		return k.(*Kernel), nil
	}
	list, err := params.Of(key.args)
	if err != nil {
		return nil, fmt.Errorf("emu: %w", err)
	}
	symbol := gosrc.SymbolAt(key.entry)
	k, _ := compiled.LoadOrStore(key, newKernel(strings.TrimSuffix(symbol.Name, "[...]"), list, func() (*ir.Kernel, error) {
		return translate(func() (*gosrc.Program, error) { return gosrc.FromBinary(symbol, key.args) }, key.args)
	}))
	return k.(*Kernel), nil
}

func newKernel(name string, list []params.Param, translation func() (*ir.Kernel, error)) *Kernel {
	k := &Kernel{Name: name}
	k.translations = launch.NewTranslations(func() (*ir.Kernel, error) {
		translated, err := translation()
		if err != nil {
			return nil, fmt.Errorf("%s is %w, since it cannot be translated:\n%w", name, ErrUnsupported, err)
		}
		return translated, nil
	})
	for _, p := range list {
		k.Params = append(k.Params, Param{p.Name, p.Type, p.IsBuffer, p.IsUntyped, p.Initial, p.Layout, p.Offset})
	}
	return k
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
