package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/driver"
)

// compilerFlags say how C is compiled: a kernel's own, or else what a device runs.
type compilerFlags struct {
	Define       []string     `group:"Compiling" short:"D" placeholder:"NAME=VALUE" sep:"none" help:"A macro for the compiler."`
	Include      []string     `group:"Compiling" short:"I" placeholder:"DIR" sep:"none" help:"A folder of headers."`
	BuildOptions string       `group:"Compiling" placeholder:"OPTIONS" help:"More options for the compiler, as in --build-options='-cl-mad-enable'."`
	Math         vendors.Math `group:"Compiling" enum:",exact,default,fast" default:"" placeholder:"exact" help:"exact; the compiler's default, as it is for a .cu kernel; or the vendor's fast math."`
	LocalBytes   []int        `group:"Compiling" placeholder:"N" help:"The size of dynamic shared memory, or those of a twin's __local parameters."`
}

func (f *compilerFlags) build() emu.Build {
	return emu.Build{Options: f.compilerOptions(), Math: string(f.Math), LocalBytes: f.LocalBytes}
}

// buildFlags say what code a device runs, and how it is compiled.
type buildFlags struct {
	Source string `group:"Compiling" placeholder:"FILE.cl:name" help:"A hand-written twin, in a .cl or .cu file, to run in place of generated code."`
	compilerFlags
}

// inSource matches file.cl and file.cu, with or without :name.
var inSource = lazy.Regexp(`(?s)^(.+\.(cl|cu))(?::([^/\\]*))?$`)

// options returns the flags for a driver. A twin is named after the kernel by default.
func (f *buildFlags) options(kernel string) (options []vendors.Option, err error) {
	if f.Math != vendors.Exact && f.Math != "" {
		options = append(options, vendors.WithMath(f.Math))
	}
	if words := f.compilerOptions(); len(words) > 0 {
		options = append(options, vendors.WithOptions(words...))
	}
	if parts := inSource().FindStringSubmatch(f.Source); parts != nil {
		options = append(options, vendors.WithTwin(vendors.Twin{File: parts[1], Entry: cmp.Or(parts[3], kernel), LocalBytes: f.LocalBytes}))
	} else if f.Source != "" {
		return nil, fmt.Errorf("--source takes FILE.cl:name or FILE.cu:name, not %q", f.Source)
	} else if f.LocalBytes != nil {
		return nil, errors.New("--local-bytes is for a twin, which --source names")
	}
	return options, nil
}

func (f *compilerFlags) compilerOptions() (words []string) {
	for _, macro := range f.Define {
		words = append(words, "-D"+macro)
	}
	for _, folder := range f.Include {
		words = append(words, "-I"+folder)
	}
	return append(words, strings.Fields(f.BuildOptions)...)
}

// family returns the executor that can run the twin, if there is one.
func (f *buildFlags) family() string {
	if parts := inSource().FindStringSubmatch(f.Source); parts != nil {
		return map[string]string{"cl": "opencl", "cu": "cuda"}[parts[2]]
	}
	return ""
}

// deviceFlags returns the flags for the executor's compiler, which has none if they are for the kernel itself.
func (f *launchFlags) deviceFlags() *buildFlags {
	if isForeign(f.Kernel) && f.Source == "" {
		return new(buildFlags)
	}
	return &f.buildFlags
}

// open returns an executor, which the caller closes.
func (f *launchFlags) open(text string, arithmetic emu.Arithmetic) (emu.Executor, error) {
	options, err := f.deviceFlags().options(f.Kernel[strings.LastIndex(f.Kernel, ":")+1:])
	if err != nil {
		return nil, err
	}
	executor, err := executors.Open(text, options...)
	if reference, ok := executor.(emu.Reference); ok {
		return f.schedule(reference, arithmetic), nil
	} else if emulator, ok := executor.(*driver.Emulator); ok {
		emulator.Reference = f.schedule(emulator.Reference, arithmetic)
		return emulator, nil
	} else if err == nil && f.Reverse {
		return nil, errors.Join(fmt.Errorf("--reverse is for the reference, not for %s", text), executors.Close(executor))
	} else if err == nil && (f.Seed != 0 || arithmetic != emu.Arithmetic{}) {
		return nil, errors.Join(fmt.Errorf("--seed and --arithmetic are for the reference, not for %s", text), executors.Close(executor))
	}
	return executor, err
}

// schedule returns a reference with the order and the arithmetic that the flags ask for.
func (f *launchFlags) schedule(r emu.Reference, arithmetic emu.Arithmetic) emu.Reference {
	r.Seed, r.Arithmetic = f.Seed, arithmetic
	if f.Reverse {
		r.Seed = emu.Reverse
	}
	return r
}
