package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/base/digest"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/data/bind"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/kernels"
)

// Recording is a launch and a device's results, as [Record] saved them.
type Recording struct {
	Job     *emu.Job
	Results []*arrays.Array
	Options []Option // the tolerances and arithmetic that it was checked with

	path   string
	header header
	left   map[string][]bool // the unwritten scalars of results, by name
}

// Open reads a recording. If kernel is nil, it is loaded from where it was.
func Open(path string, kernel *emu.Kernel) (*Recording, error) {
	list, err := arrays.Load(path)
	if err != nil {
		return nil, err
	}
	r := &Recording{Results: renamed(list, outPrefix, ""), path: path}
	if err := r.read(list, kernel); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r *Recording) locate(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.path), path)
}

// loadKernel loads the one in the recording's file. A recording is data, so it cannot make the compiler run a program.
func (r *Recording) loadKernel() (*emu.Kernel, error) {
	h := &r.header
	if h.Build == nil {
		return emu.LoadKernel(r.locate(h.File), h.Kernel)
	}
	build := emu.Build(*h.Build)
	if option := toolchain.Unsafe(build.Options); option != "" {
		return nil, fmt.Errorf("its kernel was built with %q, which is not taken from a file: name the kernel, and give its options", option)
	}
	build.Options = withFolders(build.Options, r.locate)
	return build.Load(r.locate(h.File), h.Kernel)
}

func (r *Recording) readHeader(list []*arrays.Array) error {
	h, i := &r.header, slices.IndexFunc(list, func(a *arrays.Array) bool { return a.Name == headerName })
	if i < 0 {
		return errors.New("it is not a recording, which check --record makes")
	}
	if err := json.Unmarshal(list[i].Data, h); h.Version > formatVersion {
		return fmt.Errorf("it has version %d of the format, and this gridemu reads up to %d", h.Version, formatVersion)
	} else if err != nil {
		return fmt.Errorf("its header is damaged: %w", err)
	}
	return nil
}

func (r *Recording) read(list []*arrays.Array, kernel *emu.Kernel) (err error) {
	if err := r.readHeader(list); err != nil {
		return err
	}
	h := &r.header
	if kernel == nil && h.File != "" {
		kernel, err = r.loadKernel()
	} else if i := slices.IndexFunc(kernels.Library(), func(e kernels.Entry) bool { return e.Name == h.Kernel }); kernel == nil && i >= 0 {
		kernel = kernels.Library()[i].Kernel()
	}
	if kernel == nil {
		return cmp.Or(err, fmt.Errorf("the library has no kernel %s", h.Kernel))
	}
	size := func(n [3]int) grid.WorkDimensions { return grid.Create3D(n[0], n[1], n[2]) }
	r.Job = &emu.Job{
		Kernel: kernel, Range: grid.NDRange{Global: size(h.Global), Local: size(h.Local), Offset: h.Offset, SubGroup: h.SubGroup},
		Settings: emu.Settings{Allowed: h.Allowed, ExcuseReturned: h.ExcuseReturned, NoCheck: h.NoCheck, MaxSteps: h.MaxSteps},
	}
	r.Options = h.options()
	if r.Job.Args, err = arrays.Args(kernel, renamed(list, inPrefix, "")...); err != nil {
		return err
	}
	if r.left, err = readMarks(list, leftPrefix); err != nil {
		return err
	}
	for _, a := range r.Results {
		if flags, ok := r.left[a.Name]; ok && len(flags) != a.Len() {
			return fmt.Errorf("it is damaged: %s%s does not fit its results", leftPrefix, a.Name)
		}
	}
	blank, err := readMarks(list, blankPrefix)
	if err != nil {
		return err
	}
	if err := r.place(blank); err != nil {
		return err
	}
	return r.Job.Validate()
}

// readMarks returns the arrays of bools whose names have a prefix, by the rest of the name.
func readMarks(list []*arrays.Array, prefix string) (map[string][]bool, error) {
	marks := map[string][]bool{}
	for _, a := range renamed(list, prefix, "") {
		flags, err := arrays.Data[bool](a)
		if err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
		marks[a.Name] = flags
	}
	return marks, nil
}

// place makes the job's buffers overlap, and their elements unwritten, as they were.
func (r *Recording) place(blank map[string][]bool) error {
	given := slices.Clone(r.Job.Args)
	for i, a := range given {
		if a.IsBuffer && slices.Contains(r.header.Unwritten, a.Name) {
			blank[a.Name] = slices.Repeat([]bool{true}, a.Len())
		}
		if flags, ok := blank[a.Name]; ok && len(flags) != a.Len() {
			return fmt.Errorf("it is damaged: %s%s does not fit its buffer", blankPrefix, a.Name)
		} else if ok {
			r.Job.Args[i] = a.NewArg(a.Len())
		}
	}
	for _, starts := range r.header.Overlaps {
		if err := r.overlap(starts, blank); err != nil {
			return err
		}
	}
	for i, a := range r.Job.Args {
		copy(a.Peek(), given[i].Peek())
		flags := blank[a.Name]
		for element := range a.Unwritten() {
			if flags == nil || !flags[element] {
				launch.MarkWritten(a, element)
			}
		}
	}
	return nil
}

// overlap moves buffers into one memory, which holds nothing yet. Buffers with unwritten
// elements are slices of one buffer, and share its record of writes.
func (r *Recording) overlap(starts map[string]int, blank map[string][]bool) (err error) {
	var members []*emu.Arg
	size, first := 8, math.MaxInt
	isTracked := false
	for i, a := range r.Job.Args {
		if start, ok := starts[a.Name]; ok {
			members = append(members, &r.Job.Args[i])
			size += len(a.Peek())
			first = min(first, start)
			isTracked = isTracked || blank[a.Name] != nil
		}
	}
	if members == nil {
		return nil
	}
	unit := int(members[0].Type.Size())
	shared := members[0].NewArg(size/unit + 1)
	for _, a := range members {
		start := starts[a.Name]
		switch {
		case start < 0 || start > size-len(a.Peek()) || isTracked && (start-first)%unit != 0:
			return fmt.Errorf("its header is damaged: %s cannot begin at byte %d", a.Name, start)
		case isTracked && a.Type == shared.Type:
			*a, err = bind.Pass(shared.Slice((start-first)/unit, a.Len()), a.Param)
		case isTracked:
			return fmt.Errorf("its header is damaged: %s cannot share unwritten elements with %s", a.Name, shared.Name)
		default:
			*a, err = a.ArgOf(shared.Peek()[start:][:len(a.Peek())])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// evidence returns the recorded results.
func (r *Recording) evidence() (evidence, error) {
	results, err := bind.Import(r.Results...)
	got := evidence{arrays: results}
	if r.header.Tracked {
		got.left = func(result bind.Result) []bool { return r.left[result.Name] }
	}
	return got, err
}

// outcome returns what the recording says of its executor.
func (r *Recording) outcome() Outcome {
	h := r.header
	o := outcomeOf(&emu.Report{Executor: h.Executor, Origin: h.Origin, Fallback: h.Fallback})
	if o.Ran == "" && len(h.Sources) > 0 { // an early recording names only a twin's files
		o.Ran = "a twin from " + words.List(slices.Sorted(maps.Keys(h.Sources)), "and")
	}
	o.Executor = "recorded " + h.Executor
	o.Error = h.Error
	return o
}

// Replay compares the recorded results with the reference's now, with no device.
// It fails if a hand-written file that the device ran has changed since.
func (r *Recording) Replay(ctx context.Context, options ...Option) (*Result, error) {
	got, err := r.evidence()
	if err != nil {
		return nil, err
	}
	noRecord := []Option{Record("")} // a replay has no new results
	c, err := start(ctx, r.Job, slices.Concat(r.Options, options, noRecord))
	if err != nil {
		return nil, err
	}
	c.locate = r.locate
	o := r.outcome()
	for _, path := range slices.Sorted(maps.Keys(o.Sources)) {
		if text, err := os.ReadFile(r.locate(path)); err != nil {
			o.Error = fmt.Sprintf("its source cannot be checked: %v", err)
		} else if digest.Of(text) != o.Sources[path] {
			o.Error = fmt.Sprintf("%s has changed since %s was recorded: record it again", r.locate(path), r.path)
		}
	}
	if o.Error != "" {
		o.Status = Failed
		c.add(o)
	} else if c.OK {
		err = c.judge(ctx, o, got)
	}
	return c.conclude(err)
}

// Replay fails the test unless a recording still matches the kernel.
func Replay[A any](t T, path string, kernel func(*emu.Item, A), options ...Option) {
	t.Helper()
	k, err := emu.KernelOf(kernel)
	var (
		recording *Recording
		result    *Result
	)
	if err == nil {
		recording, err = Open(path, k)
	}
	if err == nil {
		result, err = recording.Replay(t.Context(), options...)
	}
	expect(t, result, err)
}
