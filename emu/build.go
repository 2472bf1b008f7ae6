package emu

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/dtype/params"
	"github.com/gridemu/gridemu/internal/frontend/ptx"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/launch"
)

// Build says how to load a kernel that is in CUDA C++ or PTX. The zero Build is what nvcc does by default.
type Build struct {
	// Options are the compiler's, such as "-DTILE=16" or "-Iinclude", one to a string.
	Options []string
	// Math is "default" or empty; "exact", which fuses nothing; or "fast", for nvcc's fast math.
	Math string
	// LocalBytes has the size of dynamic shared memory, if the kernel uses any.
	LocalBytes []int
	// Types may have one for any buffer, and any parameter that is [Param.Untyped], by name: "int32", say, or for a buffer "[]float32".
	Types map[string]string
}

// ErrNoCompiler is the error of loading a .cu file where NVIDIA's compiler is not installed.
var ErrNoCompiler = toolchain.ErrNoCompiler

var mathOptions = map[string][]string{"default": nil, "exact": {"--fmad=false"}, "fast": {"--use_fast_math"}}

// isForeign reports whether a file's name says that it is not Go.
func isForeign(file string) bool {
	return slices.Contains([]string{".cu", ".cuh", ".ptx"}, filepath.Ext(file))
}

// Load is [LoadKernel] for a file that is not Go.
func (b Build) Load(file, name string) (*Kernel, error) {
	if !isForeign(file) {
		return nil, fmt.Errorf("%s is not a .cu or a .ptx file", file)
	}
	f := &launch.Foreign{File: file, Name: name, Recipe: launch.Recipe(b)}
	checking, result, err := b.modules(f)
	if err != nil {
		return nil, err
	}
	signature, err := b.signature(checking, f)
	if err != nil {
		return nil, err
	}
	f.MaxThreads, f.RequiredThreads, f.IsOptimised = signature.MaxThreads, signature.RequiredThreads, !checking.Debug
	translator := func(m *ptx.Module, options ptx.Options) func() (*ir.Kernel, error) {
		options.SharedBytes = slices.Max(append([]int{0}, b.LocalBytes...))
		return func() (*ir.Kernel, error) { return m.Translate(signature, options) }
	}
	hasTwo := result != checking
	var list []params.Param
	for _, p := range signature.Params {
		list = append(list, p.Param)
	}
	k := newKernel(signature.Name, list, translator(result, ptx.Options{Trusted: hasTwo}))
	f.Of(k.translations)
	f.Checking = launch.NewTranslations(translator(checking, ptx.Options{Mode: pointer.Checked}))
	f.Shown = launch.NewTranslations(translator(checking, ptx.Options{Mode: pointer.Checked, Shown: true}))
	if hasTwo {
		f.Lenient = launch.NewTranslations(translator(result, ptx.Options{Mode: pointer.Lenient, Trusted: true}))
	}
	if _, err := launch.IR(f.Checking); err != nil {
		return nil, fmt.Errorf("%s is %w:\n%w", k.Name, ErrUnsupported, err)
	}
	translated, err := launch.IR(k)
	if err != nil {
		return nil, err
	}
	for s := range ir.Every[*ir.Local](translated.Body) {
		if s.Length.Is(0) && len(b.LocalBytes) == 0 {
			const advice = "give the launch's bytes of that, with --local-bytes or Build.LocalBytes"
			return nil, fmt.Errorf("%s has %s in dynamic shared memory: %s", k.Name, translated.Memories[s.Memory].Name, advice)
		}
	}
	f.Image = result.Image(signature)
	return k, nil
}

// modules returns the two builds of a file, which for PTX are the same, and notes their sources.
func (b Build) modules(f *launch.Foreign) (checking, result *ptx.Module, err error) {
	options, ok := mathOptions[cmp.Or(b.Math, "default")]
	if !ok {
		return nil, nil, fmt.Errorf("there is no math %q: choose exact, default or fast", b.Math)
	}
	if filepath.Ext(f.File) == ".ptx" {
		if len(options)+len(b.Options) > 0 {
			return nil, nil, fmt.Errorf("%s is compiled already, so it takes no math and no options for a compiler", f.File)
		}
		f.Sources = []string{f.File}
		checking, err = readPTX(f.File)
		return checking, checking, err
	}
	request := toolchain.Request{File: f.File, Options: slices.Concat(options, b.Options)}
	if strings.Contains(f.Name, "<") {
		request.Instance = f.Name
	}
	builds, err := toolchain.Build(request)
	if err != nil {
		return nil, nil, err
	}
	f.Sources = builds.Sources
	if checking, err = ptx.Parse(f.File+"'s PTX", builds.Checking); err == nil {
		result, err = ptx.Parse(f.File+"'s PTX", builds.Result)
	}
	return checking, result, err
}

func readPTX(file string) (*ptx.Module, error) {
	if info, err := os.Stat(file); err == nil && info.Size() > syntax.MaxBytes {
		return nil, fmt.Errorf("%s is over the limit of %s", file, words.Bytes(syntax.MaxBytes))
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return ptx.Parse(file, string(text))
}

func (b Build) signature(m *ptx.Module, f *launch.Foreign) (*ptx.Signature, error) {
	symbol, err := m.Find(f.File, cmp.Or(m.PointsTo(toolchain.Marker), f.Name))
	if err != nil {
		return nil, err
	}
	s, err := m.Signature(symbol)
	if err != nil {
		return nil, err
	}
	if len(b.LocalBytes) > 1 || len(b.LocalBytes) == 1 && b.LocalBytes[0] < 0 {
		return nil, fmt.Errorf("dynamic shared memory has one size, which is not negative, and not %v", b.LocalBytes)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Types)) {
		elem, isBuffer := strings.CutPrefix(b.Types[name], "[]")
		k, err := dtype.KindNamed(elem)
		if err == nil {
			err = s.Retype(name, k, isBuffer)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}
