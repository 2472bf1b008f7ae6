package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/data/bind"
)

// launchFlags describe a launch, for every command that makes one.
type launchFlags struct {
	kernelFlag

	Global   grid.WorkDimensions `group:"Range" placeholder:"48x48" xor:"size" help:"Work-items on each axis. A library kernel covers its data by default."`
	Local    grid.WorkDimensions `group:"Range" placeholder:"16x16" xor:"group" help:"Work-items in a work-group."`
	Grid     grid.WorkDimensions `group:"Range" placeholder:"3x3" xor:"size" help:"Work-groups on each axis, as in CUDA."`
	Block    grid.WorkDimensions `group:"Range" placeholder:"16x16" xor:"group" help:"CUDA's name for --local."`
	Offset   []int               `group:"Range" placeholder:"X,Y,Z" help:"Added to every global id."`
	SubGroup int                 `group:"Range" placeholder:"32" help:"Width of a sub-group: a power of two up to 64."`

	In    []string `group:"Data" placeholder:"FILE" sep:"none" help:"Arguments by name, from a .npz, .safetensors or .csv file."`
	Arg   []string `group:"Data" placeholder:"NAME=VALUE" sep:"none" help:"One argument: 1000, 1,2,3, x.npy, x.csv, x.bin, all.safetensors:x, random:4096, zeros:4096, iota:4096 or empty:4096."`
	Lossy bool     `group:"Data" help:"Round numbers that their argument's type cannot hold exactly."`
	Size  int      `group:"Data" placeholder:"N" help:"The size of the example that a library kernel runs when given no data."`

	Executor   string         `completion-predictor:"executor" group:"Execution" placeholder:"NAME" help:"reference, native, simd, opencl[:TEXT] or cuda[:N]. By default the reference, or for check, all devices."`
	Seed       uint64         `group:"Execution" placeholder:"N" xor:"order" help:"Pick another legal schedule."`
	Reverse    bool           `group:"Execution" xor:"order" help:"Run work-groups and work-items from last to first."`
	Arithmetic emu.Arithmetic `group:"Execution" placeholder:"nvcc" help:"Make the reference inexact: nvcc, contract, flush and more, with commas between."`
	Timeout    time.Duration  `group:"Execution" placeholder:"10s" help:"Stop after this long."`

	checkFlags
	buildFlags
}

// launch is a job that is ready to run.
type launch struct {
	job      *emu.Job
	data     *bind.Data
	executor emu.Executor
}

func (f *launchFlags) prepare(out console) (*launch, error) {
	kernel, entry, err := f.find(f.build())
	if err != nil {
		return nil, err
	}
	l := &launch{job: &emu.Job{Kernel: kernel}}
	if l.data, err = bind.For(l.job.Kernel); err != nil {
		return nil, err
	}
	l.data.Retypes = true
	if l.data.Lossy = f.Lossy; entry != nil && len(f.In)+len(f.Arg) == 0 {
		l.job, err = entry.Example(cmp.Or(f.Size, entry.Small))
	} else if l.job.Args, err = f.args(l.data); err == nil && entry != nil {
		l.job.Range = entry.Cover(l.data.Int)
	}
	if err != nil {
		return nil, err
	}
	if entry == nil {
		l.job.Kernel = l.data.Kernel()
	}
	if l.job.Range, err = f.ndRange(l.job.Range); err != nil {
		return nil, err
	}
	l.job.Settings = f.settings()
	l.job.Output, l.job.Progress = out.prints(), out.meter.set
	return l, l.job.Validate()
}

func (f *launchFlags) args(data *bind.Data) ([]emu.Arg, error) {
	if f.Size != 0 {
		return nil, errors.New("--size is for a library kernel's example, and cannot go with --in or --arg")
	}
	for _, path := range f.In {
		if err := data.Load(path); err != nil {
			return nil, err
		}
	}
	for _, arg := range f.Arg {
		if err := data.Set(arg); err != nil {
			return nil, fmt.Errorf("--arg: %w", err)
		}
	}
	return data.Args()
}

// ndRange returns r with what the flags change in it.
func (f *launchFlags) ndRange(r grid.NDRange) (_ grid.NDRange, err error) {
	r.Global, r.Local = cmp.Or(f.Global, r.Global), cmp.Or(f.Local, f.Block, r.Local)
	if cmp.Or(f.Grid, r.Global) == (grid.WorkDimensions{}) {
		return r, errors.New("the launch has no size: give --global, or --grid and --block")
	}
	if f.Grid != (grid.WorkDimensions{}) {
		if r, err = grid.Blocks(f.Grid, r.Local); err != nil {
			return r, err
		}
	}
	if copy(r.Offset[:], f.Offset) < len(f.Offset) {
		return r, fmt.Errorf("--offset has %d axes, but there are only three", len(f.Offset))
	}
	r.SubGroup = f.SubGroup
	return r, nil
}

// limit applies --timeout.
func (f *launchFlags) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if f.Timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, f.Timeout, fmt.Errorf("--timeout %v has passed", f.Timeout))
}

// expected loads results for the launch. It reads every file even after an error, so that all are known as inputs.
func (l *launch) expected(sources []string) (list []*arrays.Array, failure error) {
	for _, source := range sources {
		more, err := l.data.Expected(source)
		list = append(list, bind.Export[arrays.Array](more...)...)
		failure = cmp.Or(failure, err)
	}
	return list, failure
}

// fits says why expected results could not be compared with the launch's, before it runs.
func (l *launch) fits(expected []*arrays.Array, sources []string, options []conformance.Option) error {
	if sources == nil {
		return nil
	}
	written := l.job.Clone()
	for _, a := range written.Args {
		a.Bytes()
	}
	if _, _, err := conformance.Diff(written, expected, options...); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(sources, ", "), err)
	}
	return nil
}
