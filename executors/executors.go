// Package executors opens an executor by the text that emurun's --executor takes.
package executors

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/simd"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/cuda"
	"github.com/gridemu/gridemu/vendors/driver"
	"github.com/gridemu/gridemu/vendors/opencl"
)

// Family is the executors whose texts begin with one name.
type Family struct {
	Name string
	// Open is given what follows the name and a colon. Its executor may be an io.Closer.
	Open func(text string, options ...vendors.Option) (emu.Executor, error)
	// Find lists the members that this machine has. If it is nil, there is one, and Name opens it.
	Find func() ([]Found, error)
}

// Found is an executor that this machine has.
type Found struct {
	Name     string            // for [Open]
	Platform *vendors.Platform // nil unless it has a driver
	Device   *vendors.Device
	Unusable error // why it cannot run kernels, if it cannot
}

var registry = struct {
	sync.Mutex
	families []Family
}{families: []Family{
	{Name: "reference", Open: openReference},
	builtIn("native", emu.Reference{Native: true}),
	{Name: "simd", Open: func(text string, options ...vendors.Option) (emu.Executor, error) {
		return builtIn("simd", simd.Executor{AVX2: text == "avx2"}).Open(strings.TrimPrefix(text, "avx2"), options...)
	}},
	{"opencl", openOpenCL, func() ([]Found, error) {
		platforms, err := opencl.Platforms()
		return members("opencl", platforms...), err
	}},
	{"cuda", openCUDA, findCUDA},
}}

func builtIn(name string, e emu.Executor) Family {
	return Family{Name: name, Open: func(text string, options ...vendors.Option) (emu.Executor, error) {
		if text != "" {
			return nil, fmt.Errorf("%s takes nothing after its name", name)
		} else if len(options) > 0 {
			return nil, fmt.Errorf("%s compiles no C: twins, build options and math are for opencl and cuda", name)
		}
		return e, nil
	}}
}

func openReference(text string, options ...vendors.Option) (emu.Executor, error) {
	if text == "" && len(options) > 0 {
		return driver.Emulate(vendors.BuildOf(options...))
	}
	return builtIn("reference", emu.Reference{}).Open(text)
}

func openOpenCL(text string, options ...vendors.Option) (emu.Executor, error) {
	return opencl.Open(text, options...)
}

func openCUDA(text string, options ...vendors.Option) (emu.Executor, error) {
	n, err := strconv.Atoi(text)
	if err != nil && text != "" {
		return nil, fmt.Errorf("cuda takes the number of a GPU, as in cuda:0, not %q", text)
	}
	return cuda.Open(n, options...)
}

func findCUDA() ([]Found, error) {
	platform, err := cuda.Platform()
	gpus := members("cuda", platform)
	for n := range gpus {
		gpus[n].Unusable = cuda.Ready(n)
	}
	return gpus, err
}

func members(family string, platforms ...vendors.Platform) (list []Found) {
	for _, p := range platforms {
		for _, d := range p.Devices {
			f := Found{Name: fmt.Sprint(family, ":", len(list)), Platform: &p, Device: &d}
			if !d.Usable {
				f.Unusable = errors.New(d.WhyUnusable)
			}
			list = append(list, f)
		}
	}
	return list
}

// Register adds a family, in place of any with its name.
func Register(f Family) {
	registry.Lock()
	defer registry.Unlock()
	registry.families = append(slices.DeleteFunc(slices.Clone(registry.families), func(g Family) bool { return g.Name == f.Name }), f)
}

func families() []Family {
	registry.Lock()
	defer registry.Unlock()
	return registry.families
}

// Open returns the executor that text names: reference, native, simd[:avx2],
// opencl[:TEXT], cuda[:N], or one that was registered. Pass it to [Close] when done. If there is
// no such device, the error wraps [vendors.ErrNoDevice] and says what to install.
func Open(text string, options ...vendors.Option) (emu.Executor, error) {
	name, rest, _ := strings.Cut(text, ":")
	var names []string
	for _, f := range families() {
		if names = append(names, f.Name); !strings.EqualFold(f.Name, name) {
			continue
		}
		e, err := f.Open(rest, options...)
		if err != nil {
			return nil, err
		}
		return e, nil
	}
	return nil, fmt.Errorf("there is no executor %q: %s", text, words.Choose(name, names))
}

// Close frees what an executor holds, if it has a Close method.
func Close(e emu.Executor) error {
	if closer, ok := e.(interface{ Close() error }); ok {
		return closer.Close()
	}
	return nil
}

// Find returns the executors that this machine has. Its error joins the reasons why others are missing.
func Find() (found []Found, missing error) {
	for _, f := range families() {
		list, err := []Found{{Name: f.Name}}, error(nil)
		if f.Find != nil {
			list, err = f.Find()
		}
		if found = append(found, list...); err != nil {
			missing = errors.Join(missing, fmt.Errorf("%s: %w", f.Name, err))
		}
	}
	return found, missing
}
