package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/cache"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/vendors"
)

// Emulator is an [emu.Executor] that runs twins in CUDA C++ on the checked reference.
// It needs a compiler, but no driver. It must be closed.
type Emulator struct {
	emu.Reference
	twins
	build  vendors.Build
	folder string           // has a file for each twin that came as text
	files  map[*twin]string // to load
	loaded *cache.Cache[twinKey, *emu.Kernel]
}

type twinKey struct {
	*twin
	sharedBytes string
}

// Emulate returns an executor for a build that has twins.
func Emulate(build vendors.Build) (*Emulator, error) {
	if len(build.Twins) == 0 {
		return nil, errors.New("reference compiles only twins: without one, build options and math are for opencl and cuda")
	}
	device := Device{Executor: "reference", Dialect: Dialect{Language: emu.CUDA}, Options: build.Options}
	device.LocalBytes = 227 << 10 // an H100's
	all, err := loadTwins(build, device)
	if err != nil {
		return nil, err
	}
	e := &Emulator{twins: all, build: build, files: map[*twin]string{}, loaded: cache.New[twinKey, *emu.Kernel](64, nil)}
	if e.folder, err = os.MkdirTemp("", "gridemu"); err != nil {
		return nil, err
	}
	for i, t := range all.list {
		if e.files[t] = t.File; t.Source != "" {
			e.files[t] = filepath.Join(e.folder, fmt.Sprintf("twin%d.cu", i+1))
			err = errors.Join(err, os.WriteFile(e.files[t], []byte(t.Source), 0o600))
		}
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close removes the executor's files.
func (e *Emulator) Close() error { return os.RemoveAll(e.folder) }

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
	build := emu.Build{Options: e.build.Options, Math: string(e.build.Math), LocalBytes: t.LocalBytes}
	if build.LocalBytes == nil {
		build.LocalBytes = localArrays(job.Kernel, &given)
	}
	build.LocalBytes = total(build.LocalBytes)
	k, err := e.loaded.Get(twinKey{t, fmt.Sprint(build.LocalBytes)}, func() (*emu.Kernel, error) { return build.Load(e.files[t], t.Entry) })
	if err != nil {
		return nil, err
	}
	if _, _, err := t.bind(signatureOf(k), job.Kernel, given.Args); err != nil {
		return nil, err
	}
	renamed := new(*job)
	renamed.Args = slices.Clone(job.Args)
	for i := range renamed.Args {
		renamed.Args[i].Name = k.Params[i].Name
	}
	return renamed.For(k)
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
