package emu

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"runtime"

	"github.com/gridemu/gridemu/internal/base/bug"
	"github.com/gridemu/gridemu/internal/codegen/cgen"
	"github.com/gridemu/gridemu/internal/frontend/golang"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/launch"
)

// RegisterSource gives a program the source of its kernels, without which they run
// only under go test and go run. Call it from each package that has a kernel or
// that a kernel uses, before any launch:
//
//	//go:embed *.go
//	var source embed.FS
//
//	func init() { emu.RegisterSource(source) }
//
// The root of fsys is the caller's folder. It may hold packages beneath that too.
func RegisterSource(fsys fs.FS) {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	gosrc.Register(gosrc.SymbolOf(frame), fsys)
}

// LoadKernel translates the kernel with the given name, such as "Sum" or
// "Norm[fp16.Half]", in a Go file. It needs no Go toolchain. The name may be
// empty if the file has only one kernel.
//
// The file may also be CUDA C++, with a name such as "sum" or "norm<float, 4>", or PTX. [Build] has the options for those.
func LoadKernel(file, name string) (*Kernel, error) {
	if isForeign(file) {
		return Build{}.Load(file, name)
	}
	translated, err := translate(func() (*gosrc.Program, error) { return gosrc.FromFile(file, name) }, nil)
	if _, refused := errors.AsType[golang.Refusals](err); refused {
		return nil, fmt.Errorf("the kernel cannot be translated:\n%w", err)
	} else if err != nil {
		return nil, err
	}
	return newKernel(translated.Name, translated.Params, func() (*ir.Kernel, error) { return translated, nil }), nil
}

// translate returns the IR of the kernel that load finds. Under go test it is verified.
func translate(load func() (*gosrc.Program, error), args reflect.Type) (k *ir.Kernel, err error) {
	defer bug.Catch(&err, "translator")
	program, err := load()
	if err != nil {
		return nil, err
	}
	k, err = golang.Translate(program, args)
	if err != nil {
		return nil, errors.Join(append([]error{err}, program.Missing...)...)
	}
	if gosrc.ThisBuild().IsTest() {
		err = ir.Verify(k)
	}
	return k, err
}

// Language is a form that a kernel can be translated to.
type Language string

// The languages.
const (
	IR     Language = "ir" // gridemu's own typed form, as text for people
	OpenCL Language = "opencl"
	CUDA   Language = "cuda"
)

// Source returns the kernel in another language. The first lines of OpenCL C or
// CUDA C say how to launch it. If the kernel cannot be translated, the error wraps
// [ErrUnsupported] and gives each reason.
func (k *Kernel) Source(language Language) (string, error) {
	translated, err := launch.IR(k)
	switch {
	case err != nil:
		return "", err
	case language == IR:
		return translated.String(), nil
	case language != OpenCL && language != CUDA:
		return "", fmt.Errorf("emu: there is no language %q", language)
	}
	target := cgen.Target{Lockstep: true}
	if language == CUDA {
		target = cgen.Target{CUDA: true, Warp: 32}
	}
	program, err := cgen.Generate(translated, target, nil)
	if err != nil {
		return "", fmt.Errorf("%s is %w: %w", k.Name, ErrUnsupported, err)
	}
	return program.Source, nil
}
