// Package follow says where a bad value came from: one that is undefined, a NaN, or an
// index that wrapped. It is used only in a replay, after a launch has shown a sign of one.
//
// Every value has a [Mark]. The engine keeps those of variables, and tells a
// [Follower] of each operation, which returns the mark of the result.
package follow

import (
	"fmt"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// Mark is what is known of a value's past. In the zero Mark nothing is amiss.
type Mark struct {
	undefined uint64  // the bits that are, extended as the value's own
	origin    *origin // of those
	fault     *origin // the operation that made it a NaN, or that wrapped
}

// Value is a scalar with its mark.
type Value struct {
	dtype.Number
	Mark
}

// origin is where a bad value arose.
type origin struct {
	finding.Finding // its kind, and any element that was read
	site            *ir.Site
	item            int // in the work-group, which no mark outlives
	// tell says what happened, given the work-item and the line.
	tell func(who *sched.Item, where finding.Position) string
}

// Replay is what the workers of one replay share. Only the one whose turn it is touches it.
type Replay struct {
	stored   bytes                 // of global memory
	firstUse map[*ir.Site]*ir.Site // by origin
	nans     int
}

// Follower follows the values of one worker.
type Follower struct {
	*Replay
	// Site is where the running work-item is.
	Site *ir.Site

	w      *sched.Worker
	group  int // the worker's Started, when the next two were last emptied
	locals map[*sched.View][]cell
	sent   [][]Mark
	wrap   *origin // of the last index
}

// Follower returns the follower of a worker. It adds its remarks to the worker's findings.
func (r *Replay) Follower(w *sched.Worker) *Follower {
	f := &Follower{Replay: r, w: w, locals: map[*sched.View][]cell{}}
	w.OnIndex = f.remark
	return f
}

// At says that the running work-item is at a site.
func (f *Follower) At(site *ir.Site) {
	f.Site = site
	if f.group == f.w.Started {
		return
	}
	f.group = f.w.Started
	f.sent = f.sent[:0]
	for _, cells := range f.locals {
		clear(cells)
	}
}

func (f *Follower) newOrigin(like finding.Finding, tell func(*sched.Item, finding.Position) string) *origin {
	return &origin{Finding: like, site: f.Site, item: f.w.Current.Index, tell: tell}
}

func (f *Follower) story(o *origin) string { return o.tell(f.w.Item(o.item), o.site.Path()[0]) }

func (f *Follower) place(item int, site *ir.Site) finding.Site {
	return f.w.Launch.Site(f.w.Group, item, site.Path())
}

// Unset returns the mark of an [ir.Undefined].
func (f *Follower) Unset(e *ir.Expr) Mark {
	tell := func(who *sched.Item, where finding.Position) string {
		if e.Name == ir.InFlight {
			return fmt.Sprintf("%v starts an asynchronous copy at %v, whose target is read before it is waited for", who, where)
		}
		return fmt.Sprintf("%v reads %s at %v before it is set", who, e.Name, where)
	}
	return Mark{undefined: allOf(e.Kind), origin: f.newOrigin(finding.Finding{Kind: finding.Uninitialized}, tell)}
}

// Use is something that only a defined value may do.
type Use string

// The uses, other than an index and a store.
const (
	Branch     Use = "decides a branch"
	Divisor    Use = "is a divisor"
	Length     Use = "is the length of a local array"
	Collective Use = "steers a collective"
	Print      Use = "is printed"
)

// Use reports a value that is undefined. Further uses of what came from one place are the same bug.
func (f *Follower) Use(m Mark, use Use) {
	if m.undefined == 0 || !f.w.AwaitTurn() {
		return
	}
	o, user := m.origin, f.w.Current
	if first := f.firstUse[o.site]; first != nil && first != f.Site {
		return
	}
	found := o.Finding
	found.Sites = []finding.Site{f.place(user.Index, f.Site), f.place(o.item, o.site)}
	if !f.w.Launch.Policy.Admit(&found) {
		return
	}
	if f.firstUse == nil {
		f.firstUse = map[*ir.Site]*ir.Site{}
	}
	f.firstUse[o.site] = f.Site
	found.Message = fmt.Sprintf("%s; the value %s", f.story(o), use)
	if o.item != user.Index {
		found.Message += fmt.Sprintf(" in %v", user)
	}
	f.w.Report(found)
}

// Index is told of what an access or a slice is about to be located by.
func (f *Follower) Index(values []Value) {
	f.wrap = nil
	for _, v := range values {
		f.Use(v.Mark, "is used as an index")
		if f.wrap == nil && v.fault != nil && v.fault.Kind == finding.OutOfBounds {
			f.wrap = v.fault
		}
	}
}

func (f *Follower) remark() string {
	if f.wrap == nil {
		return ""
	}
	return "; " + f.story(f.wrap)
}

// maxNaNs is the stores of NaNs that end a replay which looks for nothing else.
const maxNaNs = 1 << 10

// reached reports a NaN that the kernel made, and now puts in an element of a buffer.
func (f *Follower) reached(o *origin, element finding.Finding) {
	w := f.w
	element.Kind = finding.NaN
	element.Sites = []finding.Site{f.place(o.item, o.site), f.place(w.Current.Index, f.Site)}
	if !w.Launch.Policy.Admit(&element) || !w.AwaitTurn() {
		return
	}
	element.Message = fmt.Sprintf("%s, which is stored at %v", f.story(o), element.Sites[1].Position)
	w.Report(element)
	f.nans++
	if f.nans == maxNaNs && !w.Launch.Following.Undefined {
		w.StopLaunch()
	}
}

// Send returns a ticket that a shuffle carries beside its values.
func (f *Follower) Send(values []Value) (ticket uint64) {
	var marks []Mark
	for i, v := range values {
		if v.Mark == (Mark{}) {
			continue
		}
		if marks == nil {
			marks = make([]Mark, len(values))
		}
		marks[i] = v.Mark
	}
	if marks == nil {
		return 0
	}
	f.sent = append(f.sent, marks)
	return uint64(len(f.sent))
}

// Receive returns the mark of one of a shuffle's results, given the ticket that came with it.
func (f *Follower) Receive(ticket uint64, result int, k dtype.Kind) Mark {
	if absent := f.w.Exchange(f.w.Current).Absent; absent != nil {
		tell := func(_ *sched.Item, where finding.Position) string { return fmt.Sprintf("at %v, %s", where, absent()) }
		return Mark{undefined: allOf(k), origin: f.newOrigin(finding.Finding{Kind: finding.SubGroup}, tell)}
	}
	if ticket == 0 {
		return Mark{}
	}
	return f.sent[ticket-1][result]
}
