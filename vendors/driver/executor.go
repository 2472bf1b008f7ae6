package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/cache"
	"github.com/gridemu/gridemu/internal/codegen/cgen"
	"github.com/gridemu/gridemu/internal/data/poison"
	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

// Executor is an [emu.Executor] that runs jobs on one device, one at a time. It is safe for concurrent use.
type Executor struct {
	twins
	device   Device
	adapter  vendors.Adapter
	target   cgen.Target
	math     vendors.Math
	programs *cache.Cache[launchKey, *cgen.Program]
	thread   *thread
	close    func() error

	// These belong to the thread.
	driver  Driver
	kernels *cache.Cache[string, Kernel]
	spare   map[int][]Memory // the last launch's small allocations, by size
}

// Open starts an executor for a build, which [vendors.BuildOf] makes. It calls connect once, on the thread
// of all later calls to the driver. The executor must be closed.
func Open(device Device, build vendors.Build, connect func() (Driver, error)) (*Executor, error) {
	if err := device.validate(); err != nil {
		return nil, err
	}
	all, err := loadTwins(build, device)
	if err != nil {
		return nil, err
	}
	adapter := vendors.AdapterFor(device.Platform)
	e := &Executor{
		device:   device,
		adapter:  adapter,
		target:   device.target(adapter, build.Math),
		math:     build.Math,
		twins:    all,
		programs: cache.New[launchKey, *cgen.Program](256, nil),
		kernels:  cache.New[string](64, Kernel.Release),
	}
	e.thread = startThread(cmp.Or(device.Exclusive, new(sync.Mutex)))
	err = e.thread.do(context.Background(), func(*host) (err error) {
		defer dynamic.RestoreSignals()
		e.driver, err = connect()
		return err
	})
	if err != nil {
		return nil, errors.Join(err, e.thread.stop(func() error { return nil }))
	}
	e.close = sync.OnceValue(func() error {
		return e.thread.stop(func() error { return errors.Join(e.keep(nil), e.kernels.Clear(), e.driver.Close()) })
	})
	return e, nil
}

// Close frees all that the executor holds on the device.
func (e *Executor) Close() error { return e.close() }

// Device returns the device that the executor runs on.
func (e *Executor) Device() vendors.Device { return e.device.Device }

func (e *Executor) String() string { return e.device.Executor }

// Run implements [emu.Executor]. The report's Elapsed is the device's own time for the kernel.
// A twin that leaves poison in an element is launched again, to see whether it wrote that; Elapsed is for one launch.
//
// A device cannot be interrupted. If ctx ends, Run returns and leaves the job's
// buffers alone from then on, but later jobs wait until that kernel has ended.
func (e *Executor) Run(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	if err := job.Validate(); err != nil {
		return e.newReport(), err
	}
	if e.codeFor(job.Kernel) == nil {
		return e.launch(ctx, job)
	}
	var first *emu.Report
	_, err := poison.Run(job, func(poisoned *emu.Job) error {
		report, err := e.launch(ctx, poisoned)
		if first == nil || err != nil {
			first = report
		}
		return err
	})
	return first, err
}

func (e *Executor) newReport() *emu.Report {
	d := &e.device
	return &emu.Report{Executor: d.Executor, Origin: emu.Origin{
		Device:  d.Name,
		Driver:  strings.TrimSpace(d.Platform.Name + " " + d.Driver),
		Options: strings.Join(d.Options, " "),
		Math:    string(e.math),
	}}
}

// launch runs a job once, with its buffers as they are.
func (e *Executor) launch(ctx context.Context, job *emu.Job) (*emu.Report, error) {
	report := e.newReport()
	l := newDispatch(e, job, report)
	err := l.plan()
	if err == nil {
		err = e.thread.do(ctx, l.run)
	}
	if err != nil {
		return report, fmt.Errorf("%s: %w", e.device.Executor, err)
	}
	report.Elapsed = l.elapsed
	report.Findings = l.findings
	if l.log != nil {
		report.Findings = l.program.Read(l.log, report.Range, cmp.Or[io.Writer](job.Output, os.Stdout))
	}
	return report, report.Err()
}
