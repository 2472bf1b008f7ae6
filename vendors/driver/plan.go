package driver

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/codegen/cgen"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/vendors"
)

// dispatch is one job on its way through an executor.
type dispatch struct {
	*Executor
	ranges.Launch
	job    *emu.Job
	report *emu.Report
	blank  []bool // for each argument: nothing has written it

	twin    *twin
	program *cgen.Program // unless there is a twin
	code    Code
	spans   []memory.Span

	// These belong to the thread until it has finished.
	allocated map[int][]Memory
	log       []uint64
	findings  []emu.Finding // of a twin
	elapsed   time.Duration
}

type launchKey struct {
	kernel  *ir.Kernel
	launch  string
	overlap bool
}

func newDispatch(e *Executor, job *emu.Job, report *emu.Report) *dispatch {
	l := &dispatch{Executor: e, job: job, report: report}
	var buffers [][]byte
	for _, a := range job.Args {
		l.blank = append(l.blank, launch.IsUnwritten(a))
		if l.Args, buffers = append(l.Args, a.Bytes()), append(buffers, nil); a.IsBuffer {
			buffers[len(buffers)-1] = a.Bytes()
		} else {
			l.Args[len(l.Args)-1] = slices.Clone(a.Bytes())
		}
	}
	l.spans = memory.Spans(buffers)
	return l
}

// plan chooses the range and the code.
func (l *dispatch) plan() error {
	if l.twin = l.codeFor(l.job.Kernel); l.twin != nil {
		l.code = l.twin.code
		l.report.Origin.Twin = l.twin.name()
		l.report.Origin.Sources = l.twin.sources
		if f := launch.ForeignOf(l.job.Kernel); l.twin.image != nil {
			l.report.Origin.Math, l.report.Origin.Options = cmp.Or(f.Math, string(vendors.Default)), strings.Join(f.Options, " ")
		}
		return l.admit(l.job.Range)
	}
	l.report.Fallback = l.missingTwin(l.job.Kernel)
	k, err := launch.IR(l.job.Kernel)
	if err != nil {
		return err
	}
	l.report.Caveat = k.Caveat
	l.report.Origin.Options = strings.Join(slices.Concat(l.device.Safeguards, l.device.Options), " ")
	r := l.job.Range
	if r.Local == (grid.WorkDimensions{}) {
		r.Local = l.defaultGroup(k)
	}
	if err := l.admit(r); err != nil {
		return err
	}
	overlap := memory.AnyOverlap(l.Args)
	l.program, err = l.programs.Get(launchKey{k, l.Key(k), overlap}, func() (*cgen.Program, error) {
		split := r.Offset != [3]int{}
		for axis := range 3 {
			split = split || len(l.runs(axis, l.device.MaxGroups[axis])) > 1
		}
		return cgen.Generate(k, l.target, &cgen.Launch{Launch: l.Launch, Overlap: overlap, Pieces: split})
	})
	if err != nil {
		return Unsupported("%v", err)
	}
	if n := l.program.LocalBytes + l.program.ScratchBytes; n > l.device.LocalBytes {
		return Unsupported("it needs %d bytes of local memory, but the device has %d", n, l.device.LocalBytes)
	}
	if n := l.program.ParamBytes(); l.device.ParamBytes > 0 && n > l.device.ParamBytes {
		return Unsupported("its parameters take %d bytes, but the device's limit is %d: pass some in an array or a buffer", n, l.device.ParamBytes)
	}
	l.code = Code{Source: l.program.Source, Entry: l.program.Entry, Standard: l.program.Standard, Options: slices.Concat(l.device.Safeguards, l.device.Options)}
	return nil
}

func (l *dispatch) limits() emu.Limits {
	return emu.Limits{GroupSize: l.device.MaxGroupSize, Local: l.device.MaxLocal}
}

func (l *dispatch) admit(r grid.NDRange) error {
	l.Range = r.WithDefaults()
	l.report.Range = l.Range
	_, r.Local = l.Range.Group([3]int{})
	if err := l.limits().Admit(r); err != nil {
		return Unsupported("%v", err)
	}
	return nil
}

// defaultGroup returns the adapter's size of work-group. But a kernel that can
// tell the size gets the reference's if it fits, and so the reference's results.
func (l *dispatch) defaultGroup(k *ir.Kernel) grid.WorkDimensions {
	r := l.job.Range.WithDefaults()
	if k.SeesGroups() && l.limits().Admit(r) == nil {
		return r.Local
	}
	const referenceSize = 256
	local, global := [3]int{1, 1, 1}, r.Global.Axes()
	for n := range bits.Len(uint(l.adapter.OptimalWorkGroupSize(l.device.Device, referenceSize))) - 1 {
		if axis := n % r.Global.Dimensions(); 2*local[axis] <= l.device.MaxLocal[axis] {
			local[axis] *= 2
		}
	}
	return grid.Create3D(min(local[0], global[0]), min(local[1], global[1]), min(local[2], global[2]))
}

// run is consecutive work-groups of one size, along an axis.
type run struct{ first, groups, local int }

// runs cuts an axis into runs of at most the given number of work-groups.
func (l *dispatch) runs(axis, most int) (list []run) {
	global, local := l.Range.Global.Axes()[axis], l.Range.Local.Axes()[axis]
	whole := global / local
	for first := 0; first < whole; first += most {
		list = append(list, run{first, min(most, whole-first), local})
	}
	if global%local > 0 {
		list = append(list, run{whole, 1, global % local})
	}
	return list
}

// piece is a part of a launch that a device can run as it is.
type piece struct {
	Shape
	first [3]int // work-group
}

// pieces returns the launch's pieces. If work-groups may wait on lower ones, those are never in a later piece.
func (l *dispatch) pieces() (list []piece) {
	var runs [3][]run
	isCut := false
	for axis, most := range l.device.MaxGroups {
		if isCut && l.program.Ordered {
			most = 1
		}
		runs[axis] = l.runs(axis, most)
		isCut = isCut || len(runs[axis]) > 1
	}
	for _, z := range runs[2] {
		for _, y := range runs[1] {
			for _, x := range runs[0] {
				shape := Shape{Groups: [3]int{x.groups, y.groups, z.groups}, Local: [3]int{x.local, y.local, z.local}, Axes: 3}
				list = append(list, piece{shape, [3]int{x.first, y.first, z.first}})
			}
		}
	}
	return list
}
