// Package sched decides which work-item runs next, and carries out what
// work-items do together: barriers, collectives and atomics.
//
// A launch has a few workers, and each runs one work-group at a time. The
// scheduler cannot run kernel code: an [Engine] asks its worker for the next
// work-item, runs it until it returns or has to wait, and asks again. It does
// not judge memory accesses either: it shows them to an [Observer].
package sched

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/base/bug"
	"github.com/gridemu/gridemu/internal/exec/dispatch"
	"github.com/gridemu/gridemu/internal/exec/triage"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// Engine runs the work-items of one worker.
type Engine interface {
	// Run runs each work-item that Worker.Next returns.
	Run()
	// Where returns the call path, innermost first and never empty, of a
	// work-item that is running, waiting, or about to start.
	Where(it *Item) []finding.Position
	// Place returns a number for where the running work-item is, much faster than Where.
	Place() uint64
}

// Config is a launch to run.
type Config struct {
	Range          grid.NDRange          // valid, and with its defaults filled in
	Buffers        []*memory.Region      // the buffer arguments
	Observer       Observer              // may be nil
	Narration      *Narration            // unless it is nil, the listeners are its narrators
	Seed           uint64                // 0 for the reference's own schedule
	Sequential     bool                  // work-groups do not overlap in time, as with any seed
	Progress       func(done, total int) // is told of work-groups, by any worker; may be nil
	Limits         dispatch.Limits
	Policy         triage.Policy
	LocalBytes     int  // the user's limit on a work-group's, or 0
	LocalIDs       bool // findings name a work-item by its local id, as CUDA does
	GroupFences    bool // some fence has the work-group's scope
	ExcuseReturned bool // barriers and collectives do not wait for a work-item that has returned

	// Source returns the kernel's IR, for an observer that needs it. It may be nil.
	Source func() (*ir.Kernel, error)
	// Undefined is set for an engine that can follow values. An undefined one is
	// then no error where it arises, and any worker calls this instead.
	Undefined func()
	Wraps     bool       // the kernel computes with 32-bit integers
	Following *Following // unless it is nil, the run is a replay that follows values
}

// Following is what a replay looks for, beyond NaNs and indices that wrapped.
type Following struct {
	Undefined bool // the replay must then be sequential
}

// Runner runs a launch on some engine, as [Launch.Run] does.
type Runner func(context.Context, Config) ([]finding.Finding, error)

// Launch is what the workers of one run share.
type Launch struct {
	Config
	// Stopping is set when all work must cease, and stays set after the run.
	Stopping atomic.Bool

	Workers int // how many run at a time

	newEngine func(*Worker) Engine
	gridBarrier
	groups  grid.WorkDimensions
	order   order
	stopped chan struct{} // closed when Stopping is set

	// Only the worker whose turn it is touches these.
	findings  triage.Set
	changes   int  // counts the global atomics that changed memory
	abandoned bool // some work-group was given up

	mu           sync.Mutex
	interruption *interruption
	failure      error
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

	l.newEngine = newEngine
	l.Workers = dispatch.Workers(volume(l.groups), l.Sequential)
	if l.Seed != 0 {
		l.Workers = min(residentGroups, volume(l.groups))
	}
	l.beginPhase()
	work := func(id int) { l.work(id, post{seat: id}) }
	var helpers dispatch.Helpers
	helpers.Start(l.Workers, work)
	work(0)
	helpers.Wait()
	l.added.Wait()
	if l.failure != nil {
		return nil, l.failure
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

// beginPhase makes the order in which work-groups run to their end, or to a grid barrier.
func (l *Launch) beginPhase() {
	switch groups := volume(l.groups); l.Seed {
	case 0:
		l.order = newAscending(groups, volume(l.Range.Local), l.Workers, l.stopped)
	case Reverse:
		l.order = newDescending(groups, l.Workers, l.stopped)
	default:
		l.order = newInterleaved(groups, l.Workers, l.Seed, l.stopped)
	}
	l.seated = l.Workers
}

// work runs one worker to its end.
func (l *Launch) work(id int, p post) {
	if err := l.runWorker(id, p); err != nil {
		l.Stop()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failure = cmp.Or(l.failure, err)
	}
}

func (l *Launch) runWorker(id int, p post) (err error) {
	defer bug.Catch(&err, "scheduler or engine")
	w := newWorker(l, id, p)
	w.Engine = l.newEngine(w)
	w.Engine.Run()
	w.releaseItems()
	return w.Err
}

// EndedEarly reports whether a launch that has run left work undone.
func (l *Launch) EndedEarly() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.interruption != nil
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
	if l.interruption == nil || w.Group < l.interruption.group {
		l.interruption = &interruption{w.Group, fmt.Sprintf("%v: stopped %v", w.Engine.Where(it)[0], it)}
	}
}

// NameOf returns what findings call a work-item, given its ids.
func (l *Launch) NameOf(global, local [3]int) string {
	if l.LocalIDs {
		return "work-item " + l.Range.Format(local)
	}
	return "work-item " + l.Range.Format(global)
}

func volume(d grid.WorkDimensions) int { return d.X * d.Y * d.Z }
