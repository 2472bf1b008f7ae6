package main

import (
	"fmt"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/kernels"
)

// kernelFlag names a kernel, for every command that takes one.
type kernelFlag struct {
	Kernel string `arg:"" completion-predictor:"kernel" help:"A library kernel's name, file.go:Func, file.cu:name or file.ptx:name."`
}

// inFile matches a file, with or without a kernel's name. The path may have colons of its own, as on Windows.
var inFile = lazy.Regexp(`(?s)^(.+\.(?:go|cuh?|ptx))(?::([^/\\]*))?$`)

// isForeign reports whether a kernel's name is that of a file which is not Go.
func isForeign(kernel string) bool {
	parts := inFile().FindStringSubmatch(kernel)
	return parts != nil && !strings.HasSuffix(parts[1], ".go")
}

// find returns the kernel, and its entry if it is the library's. The build is for one that is not Go.
func (f *kernelFlag) find(build emu.Build) (*emu.Kernel, *kernels.Entry, error) {
	if parts := inFile().FindStringSubmatch(f.Kernel); parts != nil {
		load := emu.LoadKernel
		if isForeign(f.Kernel) {
			load = build.Load
		}
		kernel, err := load(parts[1], parts[2])
		return kernel, nil, err
	}
	var names []string
	for _, entry := range kernels.Library() {
		if words.Fold(entry.Name) == words.Fold(f.Kernel) {
			return entry.Kernel(), &entry, nil
		}
		names = append(names, entry.Name)
	}
	return nil, nil, fmt.Errorf("there is no kernel %q in the library (name your own as file.go:Func): %s", f.Kernel, words.Choose(f.Kernel, names))
}

// findIfNamed returns the kernel that an optional flag names, or nil.
func findIfNamed(name string, build emu.Build) (*emu.Kernel, error) {
	if name == "" {
		return nil, nil
	}
	kernel, _, err := (&kernelFlag{name}).find(build)
	return kernel, err
}
