package cgen

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// Log describes the 64-bit words in which a kernel reports. A header has three
// 32-bit counters: failed work-items, prints and started work-groups. Records of
// one size follow: the first failure's, and then one for each print. A record is
// the number of an event, a global id and the event's scalars.
type Log struct {
	events  []event
	scalars int // the most scalars of any event
	prints  bool
}

// event is a check or a print.
type event struct {
	site     *ir.Site
	describe func(scalars []uint64) finding.Finding
}

const (
	headerWords = 2
	maxPrints   = 1 << 16
)

// Words returns the size of the log.
func (l *Log) Words() int {
	if l.prints {
		return headerWords + (1+maxPrints)*(4+l.scalars)
	}
	return headerWords + 4 + l.scalars
}

// HasFailed reports whether a check failed.
func (*Log) HasFailed(log []uint64) bool { return uint32(log[0]) != 0 }

// Read writes what the kernel printed, in order of work-item, and returns its failure if it had one.
func (l *Log) Read(log []uint64, r grid.NDRange, output io.Writer) []finding.Finding {
	records := slices.Collect(slices.Chunk(log[headerWords:], 4+l.scalars))
	printed := int(log[0] >> 32)
	prints := records[1:][:min(printed, len(records)-1)]
	slices.SortStableFunc(prints, func(a, b []uint64) int {
		x, y := siteOf(a, r), siteOf(b, r)
		return cmp.Or(backward(x.Group, y.Group), backward(x.Local, y.Local))
	})
	for _, record := range prints {
		fmt.Fprint(output, l.events[record[0]].describe(record[4:]).Message)
	}
	if printed > len(prints) {
		fmt.Fprintf(output, "... and %s, past a device's limit of %s\n", words.Count(printed-len(prints), "more print"), words.Number(maxPrints))
	}
	if !l.HasFailed(log) {
		return nil
	}
	e, site := l.events[records[0][0]], siteOf(records[0], r)
	f, path := e.describe(records[0][4:]), e.site.Path()
	site.Position, site.Callers = path[0], path[1:]
	f.Severity, f.Count, f.Groups, f.AtLeast, f.Sites = finding.Error, 1, 1, true, []finding.Site{site}
	f.Message = "work-item " + r.Format(site.Global) + f.Message
	return []finding.Finding{f}
}

func backward(a, b [3]int) int { return cmp.Or(a[2]-b[2], a[1]-b[1], a[0]-b[0]) }

func siteOf(record []uint64, r grid.NDRange) (s finding.Site) {
	for axis, local := range r.Local.Axes() {
		s.Global[axis] = int(record[1+axis])
		s.Group[axis], s.Local[axis] = (s.Global[axis]-r.Offset[axis])/local, (s.Global[axis]-r.Offset[axis])%local
	}
	return s
}

// event adds an event, and returns the first two arguments of a helper that reports it.
func (g *generator) event(site *ir.Site, scalars int, describe func([]uint64) finding.Finding) string {
	g.events, g.scalars = append(g.events, event{site, describe}), max(g.scalars, scalars)
	g.takesItem[g.Func] = true
	return fmt.Sprint("gx, ", len(g.events)-1)
}

// badIndex is the event of an index and a length.
func (g *generator) badIndex(site *ir.Site, name string, local bool) string {
	return g.event(site, 2, func(x []uint64) finding.Finding {
		return finding.Finding{
			Kind: finding.OutOfBounds, Buffer: name, Local: local, Index: int(x[0]),
			Message: fmt.Sprintf(" uses index %d, but there are %s", int(x[0]), words.Count(int(x[1]), "element")),
		}
	})
}

// misaligned is the event of an offset in bytes and the number of its memory.
func (g *generator) misaligned(site *ir.Site, alignment int) string {
	memories := g.kernel.Memories
	return g.event(site, 2, func(x []uint64) finding.Finding {
		m := memories[x[1]]
		region := memory.Region{Name: m.Name, Local: m.IsLocal(), Elem: m.Elem}
		return region.Misaligned("", int(x[0]), alignment)
	})
}

func (g *generator) panics(site *ir.Site, scalars int, message func([]uint64) string) string {
	return g.event(site, scalars, func(x []uint64) finding.Finding {
		return finding.Finding{Kind: finding.Panic, Message: ": " + message(x)}
	})
}

func (g *generator) panic(s *ir.Panic) {
	event := g.event(s.Site, len(s.Values), func(x []uint64) finding.Finding {
		return finding.Finding{Kind: s.Kind(), Message: ": " + s.Message.Format(x)}
	})
	g.report(g.call("fail", data{}, event), s.Values)
	if s.Leaves != nil {
		g.jump(ir.End(s.Leaves))
	} else {
		g.leave(nil)
	}
}

func (g *generator) print(s *ir.Print) {
	g.prints = true
	event := g.event(s.Site, len(s.Values), func(x []uint64) finding.Finding { return finding.Finding{Message: s.Message.Format(x)} })
	g.report(g.call("print", data{Bits: maxPrints}, event), s.Values)
}

// report prints a call that returns room in the log, or null, and puts values there.
func (g *generator) report(call string, values []*ir.Expr) {
	if len(values) == 0 {
		g.line("%s;", call)
		return
	}
	var scalars strings.Builder
	for i, arg := range values {
		x := g.expr(arg).text
		if arg.Kind.IsFloat() {
			x = g.call("raw", g.typed(arg.Kind), x)
		}
		fmt.Fprintf(&scalars, " gx_to[%d] = %s;", i, x)
	}
	g.line("{ %su64 *gx_to = %s; if (gx_to) {%s } }", g.space(false), call, &scalars)
}
