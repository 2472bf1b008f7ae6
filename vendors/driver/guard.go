package driver

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/data/bind"
	"github.com/gridemu/gridemu/internal/data/poison"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
)

// The limits on the bytes in one guard.
const (
	leastGuard = 16 << 10
	mostGuard  = 16 << 20
)

// guarded is a span of a twin's buffers on the device, between two guards of poison.
type guarded struct {
	memory.Span
	memory        Memory
	before, after []byte
}

// betweenGuards puts the buffers on the device, calls launch with a pointer for each, and brings the results back.
func (l *dispatch) betweenGuards(h *host, launch func(buffers []Arg) error) error {
	var spans []*guarded
	buffers := make([]Arg, len(l.Args))
	for _, span := range l.allSpans() {
		g, err := l.guard(h, span)
		if err != nil {
			return err
		}
		spans = append(spans, g)
		for _, p := range span.Parts {
			buffers[p.Index] = g.arg(p)
		}
	}
	if err := launch(buffers); err != nil {
		return err
	}
	uses := bind.Uses(l.job.Kernel)
	for _, g := range spans {
		if err := l.collect(h, g, uses); err != nil {
			return err
		}
	}
	return nil
}

// guard puts a span on the device.
func (l *dispatch) guard(h *host, span memory.Span) (*guarded, error) {
	first := span.Parts[0].Index
	width := l.guardWidth(first)
	skew := 0
	if slices.ContainsFunc(span.Parts, func(p memory.Part) bool { return p.Offset != 0 }) {
		if !l.device.isCUDA() {
			return nil, Unsupported("OpenCL cannot give a twin buffers that overlap in part")
		}
		skew = span.Skew()
	}
	layout, err := dtype.LayoutOf(l.job.Kernel.Params[first].Type)
	if err != nil {
		return nil, err
	}
	// Each guard has its own pattern, so that a copy from one to another shows.
	before := guardPattern(layout, 2*first, width+skew)
	g := &guarded{
		Span:   span,
		before: before[len(before)-width-skew:],
		after:  guardPattern(layout, 2*first+1, width)[:width],
	}
	if g.memory, err = l.allocate(g.end() + len(g.after)); err != nil {
		return nil, err
	}
	if err := l.driver.Write(g.memory, 0, g.before); err != nil {
		return nil, err
	}
	if err := l.driver.Write(g.memory, g.end(), g.after); err != nil || len(span.Bytes) == 0 {
		return g, err
	}
	return g, h.access(func() error { return l.driver.Write(g.memory, len(g.before), span.Bytes) })
}

// end returns the offset of the guard after the span.
func (g *guarded) end() int { return len(g.before) + len(g.Bytes) }

// arg returns the pointer to one of the span's parts.
func (g *guarded) arg(p memory.Part) Arg {
	offset := len(g.before) + p.Offset
	return Arg{Memory: g.memory, Offset: offset, Size: g.end() + len(g.after) - offset}
}

// guardWidth returns the bytes in each guard of an argument. There is room for the work-items
// that have no element, and for one more layer of work-groups, at four elements for each.
func (l *dispatch) guardWidth(arg int) int {
	size := int(l.job.Kernel.Params[arg].Type.Size())
	items, _ := l.Range.Global.TotalWorkItems()
	layer := items / l.Range.NumGroups().Axes()[l.Range.Global.Dimensions()-1]
	excess := max(items-len(l.Args[arg])/size, 0)
	wanted := 4 * size * (min(excess, mostGuard) + min(layer, mostGuard))
	room := (l.device.MaxBufferBytes - len(l.Args[arg])) / 4
	width := max(leastGuard, min(wanted, mostGuard, room))
	unit := max(leastGuard, l.device.Alignment)
	return (width + unit - 1) / unit * unit
}

// guardPattern returns whole elements of poison, in at least size bytes. Floats are NaNs, so
// that a twin that reads past a buffer spoils its results.
func guardPattern(layout *dtype.Layout, seed, size int) []byte {
	const period = 61 // elements
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	block := memory.Allocate(layout.Size * min(period, 1+size/layout.Size))
	for i := range block {
		block[i] = byte(0x81 + random.IntN(0x7E)) // far from the commonest results
	}
	for element := range slices.Chunk(block, layout.Size) {
		for _, s := range layout.Scalars {
			if s.Kind.IsFloat() {
				s.Kind.Store(unsafe.Pointer(&element[s.Offset]), poison.NaN(s.Kind, random.Uint64()))
			}
		}
	}
	return bytes.Repeat(block, 1+size/len(block))
}

// collect copies back a span's results, and notes where the twin wrote but must not.
// Inputs come last, so that what was written through another name is not blamed on them.
func (l *dispatch) collect(h *host, g *guarded, uses []ir.Use) error {
	for _, p := range g.Parts {
		if data := l.Args[p.Index]; !isInput(uses[p.Index]) && len(data) > 0 {
			if err := h.access(func() error { return l.driver.Read(g.memory, g.arg(p).Offset, data) }); err != nil {
				return err
			}
		}
	}
	last := slices.MaxFunc(g.Parts, func(a, b memory.Part) int {
		return a.Offset + len(l.Args[a.Index]) - b.Offset - len(l.Args[b.Index])
	})
	zones := []zone{
		{g.Parts[0], 0, g.before, "before the start of"},
		{last, g.end(), g.after, "past the end of"},
	}
	for _, p := range g.Parts {
		if isInput(uses[p.Index]) {
			zones = append(zones, zone{p, g.arg(p).Offset, l.Args[p.Index], "to the input"})
		}
	}
	for _, z := range zones {
		if err := h.access(func() error { return l.inspect(g, z) }); err != nil {
			return err
		}
	}
	return nil
}

// isInput reports whether the Go kernel only reads a buffer. One that it does not touch may be a twin's scratch memory.
func isInput(u ir.Use) bool { return u.Loads && !u.Writes() }

// zone is a part of an allocation that a twin must leave as it is.
type zone struct {
	part   memory.Part // the buffer that it is in, or next to
	offset int
	want   []byte
	where  string
}

// inspect adds a finding if a zone has changed.
func (l *dispatch) inspect(g *guarded, z zone) error {
	if len(z.want) == 0 {
		return nil
	}
	got := make([]byte, len(z.want))
	if err := l.driver.Read(g.memory, z.offset, got); err != nil || bytes.Equal(got, z.want) {
		return err
	}
	param := l.job.Kernel.Params[z.part.Index]
	size := int(param.Type.Size())
	f := emu.Finding{Kind: emu.OutOfBounds, Severity: emu.SeverityError, Count: 1, Groups: 1, Buffer: param.Name, Sites: []emu.Site{}}
	start := z.offset - g.arg(z.part).Offset
	changed, latest := 0, 0
	for i := range got {
		element := floorDivide(start+i, size)
		if got[i] == z.want[i] || changed > 0 && element == latest {
			continue
		}
		if changed == 0 {
			f.Index = element
		}
		changed++
		latest = element
	}
	f.Message = fmt.Sprintf("the twin %s wrote %s %s %s, which has %s",
		l.twin.name(), words.Count(changed, "element"), z.where, param.Name, words.Number(len(l.Args[z.part.Index])/size))
	l.findings = append(l.findings, f)
	return nil
}

func floorDivide(a, b int) int {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}
