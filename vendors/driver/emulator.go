package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/vendors"
)

// Emulator is an [emu.Executor] that runs twins in CUDA C++ on the checked reference. It needs a compiler, but no driver.
type Emulator struct {
	emu.Reference
	twins
	build vendors.Build
}

// Emulate returns an executor for a build that has twins.
func Emulate(build vendors.Build) (*Emulator, error) {
	if len(build.Twins) == 0 {
		return nil, errors.New("reference compiles only twins: without one, build options and math are for opencl and cuda")
	}
	for _, t := range build.Twins {
		if t.Source != "" {
			return nil, fmt.Errorf("reference reads a twin from its File, but %s has a Source", t.Entry)
		}
	}
	device := Device{Executor: "reference", Dialect: Dialect{Language: emu.CUDA}, Options: build.Options}
	device.LocalBytes = 227 << 10 // an H100's
	all, err := loadTwins(build, device)
	return &Emulator{twins: all, build: build}, err
}

func (*Emulator) String() string { return "reference" }

// Run implements [emu.Executor].
func (e *Emulator) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	t := e.twinFor(job.Kernel)
	if t == nil {
		report, err := e.Reference.Run(ctx, job)
		report.Fallback = strings.Replace(e.missingTwin(job.Kernel), "Generated code", "The kernel itself", 1)
		return report, err
	}
	report := new(emu.Report)
	theirs, err := e.adapt(t, job)
	if err == nil {
		report, err = e.Reference.Run(ctx, theirs)
	}
	report.Executor = e.String()
	report.Origin = emu.Origin{Math: string(e.build.Math), Options: strings.Join(e.build.Options, " "), Twin: t.name(), Sources: t.sources}
	return report, err
}

// adapt returns a job that runs a twin on another job's buffers.
func (e *Emulator) adapt(t *twin, job *emu.Job) (*emu.Job, error) {
	if err := job.Validate(); err != nil {
		return nil, err
	}
	given := ranges.Launch{Range: job.Range.WithDefaults()}
	for _, a := range job.Args {
		given.Args = append(given.Args, a.Peek())
	}
	build := emu.Build{Options: e.build.Options, Math: string(e.build.Math), LocalBytes: t.LocalBytes, Types: map[string]string{}}
	if build.LocalBytes == nil {
		build.LocalBytes = localArrays(job.Kernel, &given)
	}
	build.LocalBytes = total(build.LocalBytes)
	k, err := build.Load(t.File, t.Entry)
	if err != nil {
		return nil, err
	}
	values, _, err := t.bind(signatureOf(k), job.Kernel, given.Args)
	if err != nil {
		return nil, err
	}
	// A pointer to vectors, or to void, gets the buffer's own elements, since each is written or not by itself.
	for i, a := range job.Args {
		if p := k.Params[i]; a.IsBuffer && p.Type.Size() != a.Type.Size() {
			layout, _ := dtype.LayoutOf(a.Type) // every parameter has one
			if len(layout.Scalars) > 1 {
				return nil, fmt.Errorf("%s is a buffer of %v, so on the reference %s must take a pointer to a struct of that size", a.Name, a.Type, t.Entry)
			}
			build.Types[p.Name] = "[]" + layout.Scalars[0].Kind.String()
		}
	}
	if len(build.Types) > 0 {
		if k, err = build.Load(t.File, t.Entry); err != nil {
			return nil, err
		}
	}
	theirs := new(*job)
	theirs.Kernel, theirs.Args = k, nil
	for i, p := range k.Params {
		a, isVariable := p.Default()
		switch {
		case isVariable:
		case p.IsBuffer:
			a = job.Args[i]
			a.Param = p
		default:
			a = p.NewArg(1)
			copy(a.Bytes(), values[i].Value)
		}
		theirs.Args = append(theirs.Args, a)
	}
	return theirs, nil
}

// total returns sizes as one, if there are any.
func total(sizes []int) []int {
	if len(sizes) == 0 {
		return nil
	}
	sum := 0
	for _, size := range sizes {
		sum += size
	}
	return []int{sum}
}

// signatureOf returns a kernel's parameters, which come before the variables of its module.
func signatureOf(k *emu.Kernel) (signature []Param) {
	for _, p := range k.Params {
		if _, isVariable := p.Default(); isVariable {
			break
		}
		c := Param{Declaration: fmt.Sprintf("%v %s", p.Type, p.Name), Pointer: p.IsBuffer}
		if p.IsBuffer {
			c.Declaration = fmt.Sprintf("%v* %s", p.Type, p.Name)
		}
		if layout, _ := dtype.LayoutOf(p.Type); !p.Untyped {
			c.Size = layout.Size
			if kind, ok := soleKind(layout); ok {
				c.Scalar = kind.String()
			}
		}
		signature = append(signature, c)
	}
	return signature
}

// soleKind returns the kind that all of a layout's scalars have.
func soleKind(l *dtype.Layout) (dtype.Kind, bool) {
	for _, s := range l.Scalars {
		if s.Kind != l.Scalars[0].Kind {
			return 0, false
		}
	}
	return l.Scalars[0].Kind, true
}
