// Package sched decides which work-item runs next, and carries out what
// work-items do together: barriers, collectives and atomics.
//
// A launch has a few workers, and each runs one work-group at a time. The
// scheduler cannot run kernel code: an [Engine] asks its worker for the next
// work-item, runs it until it returns or has to wait, and asks again. It does
// not judge memory accesses either: it shows them to an [Observer].
package sched

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/finding"
	"github.com/gridemu/gridemu/internal/memory"
)

const (
	// DefaultMaxSteps is the default of Config.MaxSteps.
	DefaultMaxSteps = 1 << 25
	// DefaultMaxIterations is the default of Config.MaxIterations.
	DefaultMaxIterations = 1 << 32
	// maxErrors is the number of occurrences of errors that ends a launch.
	maxErrors = 1 << 16
)

// Engine runs the work-items of one worker.
type Engine interface {
	// Run runs each work-item that Worker.Next returns.
	Run()
	// Where returns the call path, innermost first and never empty, of a
	// work-item that is running, waiting, or about to start.
	Where(it *Item) []finding.Position
}

// Config is a launch to run.
type Config struct {
	Range    grid.NDRange     // valid, and with its defaults filled in
	Buffers  []*memory.Region // the buffer arguments
	Observer Observer         // may be nil
	Seed     uint64           // 0 for the reference's own schedule
	MaxSteps int              // that a work-group may take without progress
	// MaxIterations limits the loop iterations in one turn of a work-item, if the engine can count them.
	MaxIterations int
}

// Launch is what the workers of one run share.
type Launch struct {
	Config
	// Stopping is set when all work must cease, and stays set after the run.
	Stopping atomic.Bool

	groups  grid.WorkDimensions
	order   order
	stopped chan struct{} // closed when Stopping is set

	// Only the worker whose turn it is touches these.
	findings  finding.Set
	abandoned bool // some work-group was given up

	mu           sync.Mutex
	interruption *interruption
}

// interruption is where the lowest work-group was when the launch stopped.
type interruption struct {
	group int
	text  string
}

// NewLaunch prepares one run.
func NewLaunch(c Config) *Launch {
	return &Launch{Config: c, groups: c.Range.NumGroups(), stopped: make(chan struct{})}
}

// Run runs every work-group, and returns what was found. The error is ctx's,
// with the place where it stopped the kernel.
func (l *Launch) Run(ctx context.Context, newEngine func(*Worker) Engine) ([]finding.Finding, error) {
	defer l.Stop()
	if ctx.Done() != nil {
		defer context.AfterFunc(ctx, l.Stop)()
	}
	if ctx.Err() != nil {
		l.Stop()
	}

	groups := volume(l.groups)
	workers := min(runtime.GOMAXPROCS(0), groups)
	if l.Seed == 0 {
		l.order = newAscending(groups, volume(l.Range.Local), workers, l.stopped)
	} else {
		workers = min(residentGroups, groups)
		l.order = newInterleaved(groups, workers, l.Seed, l.stopped)
	}
	work := func(id int) (err error) {
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("a bug in gridemu: %v\n%s", value, debug.Stack())
				l.Stop()
			}
		}()
		w := newWorker(l, id)
		w.Engine = newEngine(w)
		w.Engine.Run()
		return nil
	}
	var others errgroup.Group
	for id := 1; id < workers; id++ {
		others.Go(func() error { return work(id) })
	}
	if err := errors.Join(work(0), others.Wait()); err != nil {
		return nil, err
	}

	findings := l.findings.Findings
	if l.interruption == nil {
		return findings, nil
	}
	for i := range findings {
		findings[i].AtLeast = true
	}
	if ctx.Err() == nil {
		return findings, nil
	}
	return findings, fmt.Errorf("%s: %w", l.interruption.text, context.Cause(ctx))
}

// Stop makes every worker give up its work-group and take no other.
func (l *Launch) Stop() {
	if !l.Stopping.Swap(true) {
		close(l.stopped)
	}
}

// interrupted notes that the launch stopped while w had work left, at it.
func (w *Worker) interrupted(it *Item) {
	l := w.Launch
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.interruption == nil || w.group < l.interruption.group {
		l.interruption = &interruption{w.group, fmt.Sprintf("%v: stopped %v", w.Engine.Where(it)[0], it)}
	}
}

// Report records an error of the running work-item, which may go on. A finding
// with no site is given the work-item's.
func (w *Worker) Report(f finding.Finding) {
	if f.Sites == nil {
		f.Sites = []finding.Site{w.site(w.Current)}
	}
	if !w.AwaitTurn() {
		return
	}
	l := w.Launch
	if l.findings.Add(f); l.findings.Occurrences >= maxErrors {
		l.Stop()
		w.interrupted(w.Current)
	}
}

// Fail records an error that ends the running work-item. The others run until
// they next wait, and then the work-group is given up, since what it would do
// without this one is only a consequence.
func (w *Worker) Fail(f finding.Finding) {
	if w.Current.State == Failed || w.Abandoning {
		return
	}
	w.Report(f)
	w.Current.State = Failed
	w.failed = true
}

// Panic fails the running work-item with a panic's message.
func (w *Worker) Panic(message string) {
	w.Fail(finding.Finding{Kind: finding.Panic, Message: fmt.Sprintf("%v: %s", w.Current, message)})
}

// MayRun reports whether the running work-item may go on.
func (w *Worker) MayRun() bool {
	return w.Current.State != Failed && !w.Abandoning && !w.Launch.Stopping.Load()
}

// Interrupt ends the running work-item because the launch is stopping.
func (w *Worker) Interrupt() {
	if w.Current.State == Failed || w.Abandoning {
		return
	}
	w.interrupted(w.Current)
	w.Current.State = Failed
	w.failed = true
	w.queue = nil
}

func (w *Worker) site(it *Item) finding.Site {
	path := w.Engine.Where(it)
	return finding.Site{
		Position: path[0],
		Callers:  slices.Clip(path[1:]),
		Global:   it.globalID(),
		Local:    [3]int(it.Local[:]),
		Group:    [3]int(w.GroupID[:]),
	}
}

func volume(d grid.WorkDimensions) int { return d.X * d.Y * d.Z }
