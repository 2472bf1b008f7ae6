// Package toolchain compiles a user's CUDA C++ to PTX, with no GPU.
//
// An optimiser hides bugs and invents others, and a build for a debugger rounds
// differently. So each file is built twice: once to be checked, and once for its results.
package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gridemu/gridemu/internal/base/lazy"
)

// Request is a file to build.
type Request struct {
	File string
	// Instance, unless it is empty, is a kernel to make from a template, as in "sum<float, 4>".
	Instance string
	// Options are the compiler's, one to a string.
	Options []string
}

// Builds is the PTX of a file.
type Builds struct {
	Checking, Result string
	Sources          []string // the user's files that it was made from
}

// Marker is a variable of each build. If there is an Instance, it has that kernel's address.
const Marker = "gridemu_instance"

// Compiler makes PTX for an H100.
type Compiler interface {
	// Identity returns a text that changes when the compiler does. If it is empty, builds are not kept.
	Identity() string
	// Compile returns the PTX of some source, and the files that it read.
	// Its error has the compiler's own messages.
	Compile(source string, options []string) (ptx string, files []string, err error)
	// Owns reports whether a file comes with the compiler or the system.
	Owns(path string) bool
}

// Fallback returns the compiler to use where there is no nvcc, or nil. Package cuda sets it to find NVRTC.
var Fallback = func() Compiler { return nil }

// ErrNoCompiler is the error where there is none.
var ErrNoCompiler = errors.New("CUDA C++ needs NVIDIA's compiler, though no GPU")

// Installation says how to get nvcc.
const Installation = `Set CUDA_HOME to a CUDA toolkit, or put its nvcc on the path. This installs one, beside your system's g++:
	micromamba create -y -p ~/cuda -c conda-forge cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev cuda-cccl && export CUDA_HOME=~/cuda
NVIDIA has none for macOS. A .ptx file needs no compiler.`

// Find returns nvcc, or else the fallback.
func Find() (Compiler, error) {
	if c := findNVCC(); c != nil {
		return c, nil
	}
	if c := Fallback(); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("%w. %s", ErrNoCompiler, Installation)
}

// Build returns the builds of a file. They are kept until it, a header, or the compiler changes.
func Build(r Request) (*Builds, error) {
	if info, err := os.Stat(r.File); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", r.File)
	}
	source, options, err := r.unit()
	if err != nil {
		return nil, err
	}
	c, err := Find()
	if err != nil {
		return nil, err
	}
	slot := slotFor(c, source, options)
	if builds := slot.load(); builds != nil {
		return builds, nil
	}
	builds, files, err := compileBoth(c, source, options)
	if err != nil {
		return nil, fmt.Errorf("%s does not compile:\n%w", r.File, err)
	}
	slot.save(builds, files)
	return builds, nil
}

func compileBoth(c Compiler, source string, options []string) (_ *Builds, files []string, err error) {
	var (
		b             Builds
		checkingFiles []string
		checkingErr   error
		checking      sync.WaitGroup
	)
	checking.Go(func() {
		b.Checking, checkingFiles, checkingErr = c.Compile(source, append([]string{"-G"}, options...))
	})
	b.Result, files, err = c.Compile(source, append([]string{"-lineinfo"}, options...))
	checking.Wait()
	files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, checkingFiles))))
	b.Sources = slices.DeleteFunc(slices.Clone(files), c.Owns)
	return &b, files, cmp.Or(err, checkingErr)
}

var (
	instanceName = lazy.Regexp(`^[A-Za-z_][\w:]*<[\w:<>,*&.()+\- ]*>$`)
	macro        = lazy.Regexp(`^-D([A-Za-z_]\w*(?:\([\w, .]*\))?)(=|=[^\r\n]*[^\r\n\\])?$`)
	removal      = lazy.Regexp(`^-U([A-Za-z_]\w*)$`)
)

// unit returns the source that stands for a request, and the options that are left. Macros and the file's
// name go in the source, where no shell reads them: nvcc passes its options through one.
func (r Request) unit() (source string, options []string, err error) {
	var text strings.Builder
	for _, option := range Joined(r.Options) {
		if parts := macro().FindStringSubmatch(option); parts != nil {
			value, isGiven := strings.CutPrefix(parts[2], "=")
			if !isGiven {
				value = "1"
			}
			fmt.Fprintf(&text, "#define %s %s\n", parts[1], value)
			continue
		}
		if parts := removal().FindStringSubmatch(option); parts != nil {
			fmt.Fprintf(&text, "#undef %s\n", parts[1])
			continue
		}
		if folder, ok := strings.CutPrefix(option, "-I"); ok {
			if folder, err = filepath.Abs(folder); err != nil {
				return "", nil, err
			}
			option = "-I" + filepath.ToSlash(folder)
		}
		if strings.ContainsAny(option, "$`\"\\\r\n") {
			return "", nil, fmt.Errorf("the option %q has a character that nvcc would pass to a shell", option)
		}
		options = append(options, option)
	}
	path, err := filepath.Abs(r.File)
	if err != nil {
		return "", nil, err
	}
	if path = filepath.ToSlash(path); strings.ContainsAny(path, "\"\r\n") {
		return "", nil, fmt.Errorf("%q cannot be compiled, since its name has a quotation mark or a line break", path)
	}
	address := "0"
	if r.Instance != "" {
		if !instanceName().MatchString(r.Instance) {
			return "", nil, fmt.Errorf("%q is not the name of a kernel, such as saxpy or norm<float, 4>", r.Instance)
		}
		address = "&" + r.Instance
	}
	fmt.Fprintf(&text, "#include \"%s\"\n#line 1 \"the kernel's name\"\n__device__ auto %s = %s;\n", path, Marker, address)
	return text.String(), options, nil
}

// Joined returns options with each -D, -U and -I joined to its value.
func Joined(options []string) (list []string) {
	for i := 0; i < len(options); i++ {
		option := options[i]
		if (option == "-D" || option == "-U" || option == "-I") && i+1 < len(options) {
			i++
			option += options[i]
		}
		list = append(list, option)
	}
	return list
}

var harmless = lazy.Regexp(`^(-I.+|-O\d|-w|--?(std|arch|fmad|ftz|prec-div|prec-sqrt|maxrregcount)=[\w+]+|--?(use_fast_math|(expt-)?extended-lambda|expt-relaxed-constexpr|restrict))$`)

// Unsafe returns the first option that may do more than change how a file is compiled, such as run a program; or "".
func Unsafe(options []string) string {
	for _, option := range Joined(options) {
		if !harmless().MatchString(option) && !macro().MatchString(option) && !removal().MatchString(option) {
			return option
		}
	}
	return ""
}
