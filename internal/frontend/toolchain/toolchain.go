// Package toolchain compiles a user's CUDA C++ to PTX, with no GPU.
//
// An optimiser hides bugs and invents others, and a build for a debugger rounds
// differently. So each file is built twice: once to be checked, and once for its results.
package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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

const installation = `Set CUDA_HOME to a CUDA toolkit, or put its nvcc on the path. This installs one, beside your system's g++:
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
	return nil, fmt.Errorf("%w. %s", ErrNoCompiler, installation)
}

// Build returns the builds of a file. They are kept until it, a header, or the compiler changes.
func Build(r Request) (*Builds, error) {
	if _, err := os.Stat(r.File); err != nil {
		return nil, err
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
	b := new(Builds)
	checked := make(chan error)
	go func() {
		var err error
		b.Checking, _, err = c.Compile(source, append([]string{"-G"}, options...))
		checked <- err
	}()
	b.Result, files, err = c.Compile(source, append([]string{"-lineinfo"}, options...))
	if other := <-checked; err == nil {
		err = other
	}
	for _, path := range files {
		if !c.Owns(path) {
			b.Sources = append(b.Sources, path)
		}
	}
	return b, files, err
}

var (
	instanceName = lazy.Regexp(`^[A-Za-z_][\w:]*<[\w:<>,*&.()+\- ]*>$`)
	macro        = lazy.Regexp(`^-D([A-Za-z_]\w*(?:\([\w, .]*\))?)(=[^\r\n]*)?$`)
)

// unit returns the source that stands for a request, and the options that are left. Macros and the file's
// name go in the source, where no shell reads them: nvcc passes its options through one.
func (r Request) unit() (source string, options []string, err error) {
	var text strings.Builder
	for _, option := range Joined(r.Options) {
		if parts := macro().FindStringSubmatch(option); parts != nil && !strings.HasSuffix(option, `\`) {
			value, isGiven := strings.CutPrefix(parts[2], "=")
			if !isGiven {
				value = "1"
			}
			fmt.Fprintf(&text, "#define %s %s\n", parts[1], value)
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
		return "", nil, fmt.Errorf("C++ cannot include %q, since its name has a quotation mark or a line break", path)
	}
	address := "0"
	if r.Instance != "" {
		if !instanceName().MatchString(r.Instance) {
			return "", nil, fmt.Errorf("%q is not the name of a kernel, such as saxpy or norm<float, 4>", r.Instance)
		}
		address = r.Instance
	}
	fmt.Fprintf(&text, "#include \"%s\"\n#line 1 \"the kernel's name\"\n__device__ void *%s = (void *)%s;\n", path, Marker, address)
	return text.String(), options, nil
}

// Joined returns options with each -D and -I joined to its value.
func Joined(options []string) (list []string) {
	for i := 0; i < len(options); i++ {
		option := options[i]
		if (option == "-D" || option == "-I") && i+1 < len(options) {
			i++
			option += options[i]
		}
		list = append(list, option)
	}
	return list
}

var harmless = lazy.Regexp(`^(-[DIU].+|-O\d|-w|--?(std|arch|fmad|ftz|prec-div|prec-sqrt|maxrregcount)=[\w+]+|--?(use_fast_math|(expt-)?extended-lambda|expt-relaxed-constexpr|restrict))$`)

// Unsafe returns the first option that may do more than change how a file is compiled, such as run a program; or "".
func Unsafe(options []string) string {
	for _, option := range Joined(options) {
		if !harmless().MatchString(option) {
			return option
		}
	}
	return ""
}
