package driver

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/digest"
	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/csource"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/vendors"
)

// twin is a hand-written kernel, as it was when the executor was opened.
type twin struct {
	vendors.Twin
	code    Code
	sources map[string]string // the hash of each of its files
	image   *launch.Image     // nil unless it is the job's own kernel, which is not Go
}

// twins are those of a build.
type twins struct {
	list      []*twin
	generated []string // the kernels that are meant to have no twin
}

func loadTwins(build vendors.Build, device Device) (twins, error) {
	if build.Math != vendors.Exact && build.Math != vendors.Default && build.Math != vendors.Fast {
		return twins{}, fmt.Errorf("there is no math %q: choose exact, default or fast", build.Math)
	}
	all := twins{generated: build.Generated}
	for _, t := range build.Twins {
		if slices.ContainsFunc(all.list, func(other *twin) bool { return other.For == t.For }) {
			return twins{}, fmt.Errorf("the twin %s would never run, since an earlier one is for %s too", t.Entry, cmp.Or(t.For, "any kernel"))
		}
		loaded, err := loadTwin(t, device)
		if err != nil {
			return twins{}, err
		}
		all.list = append(all.list, loaded)
	}
	return all, nil
}

var (
	entryName    = lazy.Regexp(`^[A-Za-z_][\w:]*(<[\w:<>,*\- ]*>)?$`)
	externShared = lazy.Regexp(`\bextern\s+(volatile\s+|__align__\(\d+\)\s+)*__shared__|__shared__\s+extern\b`)
)

func loadTwin(t vendors.Twin, device Device) (*twin, error) {
	other := ".cu"
	if device.isCUDA() {
		other = ".cl"
	}
	switch {
	case filepath.Ext(t.File) == other:
		return nil, fmt.Errorf("%s cannot run %s: a .cl file needs opencl, and a .cu file needs cuda", device.Executor, t.File)
	case !entryName().MatchString(t.Entry):
		return nil, fmt.Errorf("%q is not the name of a kernel, such as saxpy or norm<float, 4>", t.Entry)
	case slices.ContainsFunc(t.LocalBytes, func(n int) bool { return n < 0 || n > device.LocalBytes }):
		return nil, fmt.Errorf("the sizes of local memory are %v, but must be from 0 to the device's %s", t.LocalBytes, words.Bytes(device.LocalBytes))
	}
	loaded, options := &twin{Twin: t, sources: map[string]string{}}, slices.Clone(device.Options)
	if t.Source == "" {
		texts, err := csource.Read(t.File, options)
		if err != nil {
			return nil, err
		}
		t.Source = string(texts[t.File])
		options = append(options, "-I"+filepath.Dir(t.File))
		for path, text := range texts {
			loaded.sources[path] = digest.Of(text)
		}
	}
	// Drivers cache by the text alone, and would miss a change in a header.
	stamp := digest.Of([]byte(fmt.Sprint(slices.Sorted(maps.Values(loaded.sources)))))
	name := strings.Map(func(r rune) rune {
		if r < ' ' || r == '"' || r == '\\' {
			return '_'
		}
		return r
	}, filepath.Base(cmp.Or(t.File, "twin")))
	source := fmt.Sprintf("// %s\n#line 1 \"%s\"\n%s\n", stamp, name, strings.TrimPrefix(t.Source, "\uFEFF"))
	loaded.code = Code{Source: source, Entry: t.Entry, Options: options, File: name}
	return loaded, nil
}

// name returns the twin's file, if it has one, and its entry.
func (t *twin) name() string {
	if t.File == "" {
		return t.Entry
	}
	return t.File + ":" + t.Entry
}

// twinFor returns the twin that names a kernel, or else the one for any, or nil.
func (all twins) twinFor(k *emu.Kernel) *twin {
	if slices.Contains(all.generated, k.Name) {
		return nil
	}
	for _, name := range []string{k.Name, ""} {
		if i := slices.IndexFunc(all.list, func(t *twin) bool { return t.For == name }); i >= 0 {
			return all.list[i]
		}
	}
	return nil
}

// missingTwin returns the fallback of a kernel that has no twin, or "" if it is meant to have none.
func (all twins) missingTwin(k *emu.Kernel) string {
	if len(all.list) == 0 || slices.Contains(all.generated, k.Name) {
		return ""
	}
	var names []string
	for _, t := range all.list {
		names = append(names, t.For)
	}
	return fmt.Sprintf("Generated code ran in place of a twin: Twin.For names %s, but not %s. If that is meant, name it in vendors.WithGenerated.",
		words.List(names, "and"), k.Name)
}

// SourceFiles returns the files of the executor's twins, with the headers that they include.
// Package conformance never records over the files of an executor that has this method.
func (all twins) SourceFiles() (paths []string) {
	for _, t := range all.list {
		paths = append(paths, slices.Sorted(maps.Keys(t.sources))...)
	}
	return paths
}

func (l *dispatch) runTwin(h *host, kernel Kernel) error {
	signature, err := kernel.Signature()
	if err != nil {
		return err
	}
	shape, err := l.twinShape()
	if err != nil {
		return err
	}
	args, fields, err := l.twin.bind(signature, l.job.Kernel, l.Args)
	if err != nil {
		return err
	}
	if shape.SharedBytes, err = l.sizeLocals(signature, args); err != nil {
		return err
	}
	return l.betweenGuards(h, func(buffers []Arg) error {
		for i, b := range buffers {
			if b.Memory != 0 {
				args[fields[i]] = b
			}
		}
		return l.launchOne(h, kernel, shape, args)
	})
}

func (l *dispatch) twinShape() (Shape, error) {
	r := l.Range
	s := Shape{Groups: r.NumGroups().Axes(), Local: r.Local.Axes(), Offset: r.Offset, Axes: max(r.Global.Dimensions(), r.Local.Dimensions())}
	for axis, global := range r.Global.Axes() {
		switch {
		case global%s.Local[axis] != 0:
			return s, Unsupported("a twin needs whole work-groups, but %v does not divide %v", r.Local, r.Global)
		case s.Groups[axis] > l.device.MaxGroups[axis]:
			return s, Unsupported("it has %v work-groups, but the device's limit is %v", r.NumGroups(), l.device.MaxGroups)
		case s.Offset[axis] != 0 && l.device.isCUDA():
			return s, Unsupported("CUDA has no offset to give a twin")
		case s.Offset[axis] != 0:
			s.Axes = max(s.Axes, axis+1)
		}
	}
	return s, nil
}

// bind checks the values of a kernel's arguments against a signature. It returns the plain ones
// in their places, and the place of every argument.
func (t *twin) bind(signature []Param, k *emu.Kernel, values [][]byte) (args []Arg, places []int, err error) {
	var theirs, ours []string
	for at, p := range signature {
		if !p.Local {
			places, theirs = append(places, at), append(theirs, p.Declaration)
		}
	}
	for _, p := range k.Params {
		ours = append(ours, p.Name)
	}
	if len(theirs) != len(ours) {
		return nil, nil, fmt.Errorf("%s takes %s (%s), but %s has %d (%s)", t.Entry, words.Count(len(theirs), "argument"),
			strings.Join(theirs, ", "), k.Name, len(ours), strings.Join(ours, ", "))
	}
	args = make([]Arg, len(signature))
	for i, p := range k.Params {
		c, err := resolve(signature[places[i]])
		if err != nil {
			return nil, nil, err
		}
		what := p.Type.String()
		layout, _ := dtype.LayoutOf(p.Type)
		fits := p.IsBuffer == c.Pointer
		switch kind := layout.Scalars[0].Kind; {
		case p.IsBuffer:
			fits, what = fits && pointsTo(c, layout), "a buffer of "+what
		case fits && len(layout.Scalars) == 1 && isWhole(kind) && isWhole(c.Kind) && c.Size == c.Kind.Size():
			x := kind.Load(unsafe.Pointer(&values[i][0]))
			converted, ok := c.Kind.Exactly(kind, x)
			if !ok {
				return nil, nil, fmt.Errorf("%s is %s, which does not fit %s's %s", p.Name, kind.Format(x), t.Entry, c.Declaration)
			}
			args[places[i]] = value(c.Kind, converted)
		default:
			fits, args[places[i]].Value = fits && c.Size == layout.Size && isAlike(c, layout), values[i]
		}
		if !fits {
			return nil, nil, fmt.Errorf("%s is %s, but %s takes %s in its place", p.Name, what, t.Entry, c.Declaration)
		}
	}
	return args, places, nil
}

// typedParam is a parameter whose Scalar has been looked up. Its Kind is 0 if it has none.
type typedParam struct {
	Param
	Kind dtype.Kind
}

func resolve(p Param) (typedParam, error) {
	if p.Scalar == "" {
		return typedParam{Param: p}, nil
	}
	kind, err := dtype.KindNamed(p.Scalar)
	if err != nil {
		return typedParam{}, fmt.Errorf("the driver's description of %s is wrong: %w", p.Declaration, err)
	}
	return typedParam{p, kind}, nil
}

func isWhole(k dtype.Kind) bool { return k == dtype.Bool || k.IsInteger() }

// isAlike reports whether C's scalars hold Go's. C keeps 16-bit floats in shorts too.
func isAlike(c typedParam, l *dtype.Layout) bool {
	return c.Kind == 0 || !slices.ContainsFunc(l.Scalars, func(s dtype.Scalar) bool {
		return s.Kind != c.Kind && (s.Kind.Size() != c.Kind.Size() || !isWhole(c.Kind) || !isWhole(s.Kind.Storage()))
	})
}

// pointsTo reports whether a pointer suits a buffer: it is to an element, or to a
// scalar of one, or to a vector of elements.
func pointsTo(c typedParam, l *dtype.Layout) bool {
	return isAlike(c, l) && (c.Size == 0 || c.Size == l.Size || c.Kind != 0 && c.Size == c.Kind.Size() || len(l.Scalars) == 1 && c.Size%l.Size == 0)
}

// sizeLocals sizes the __local parameters, or returns the size of CUDA's dynamic shared memory.
func (l *dispatch) sizeLocals(signature []Param, args []Arg) (shared int, err error) {
	var places []int
	for at, p := range signature {
		if p.Local {
			places = append(places, at)
		}
	}
	sizes, isShared := l.twin.LocalBytes, l.device.isCUDA()
	if sizes == nil && (places != nil || isShared && externShared().MatchString(l.code.Source)) {
		if sizes = localArrays(l.job.Kernel, &l.Launch); sizes == nil {
			return 0, fmt.Errorf("%s needs the size of its local memory: give it with --local-bytes, or in Twin.LocalBytes", l.twin.Entry)
		}
	}
	if !isShared && len(sizes) != len(places) {
		return 0, fmt.Errorf("%s has %s, but there are %s: give them with --local-bytes, or in Twin.LocalBytes",
			l.twin.Entry, words.Count(len(places), "__local parameter"), words.Count(len(sizes), "size"))
	}
	for i, size := range sizes {
		if shared += size; !isShared {
			args[places[i]].LocalBytes = max(size, 1)
		}
	}
	if shared > l.device.LocalBytes {
		return 0, Unsupported("it needs %d bytes of local memory, but the device has %d", shared, l.device.LocalBytes)
	}
	return shared, nil
}

// localArrays returns the sizes of the Go kernel's local arrays, if they are known.
func localArrays(kernel *emu.Kernel, l *ranges.Launch) (sizes []int) {
	k, err := launch.IR(kernel)
	if err != nil {
		return nil
	}
	k = ir.Inline(k, nil)
	facts := ranges.Analyze(k, l)
	for m, memory := range k.In(ir.LocalSpace) {
		n := facts.Length(m)
		if !n.IsOne() || n.Lo < 0 || n.Lo > 1<<32 {
			return nil
		}
		sizes = append(sizes, int(n.Lo)*memory.Elem.Size)
	}
	return sizes
}
