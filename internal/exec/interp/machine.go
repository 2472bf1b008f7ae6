package interp

import (
	"context"
	"io"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/follow"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/inexact/reorder"
)

// Bind returns what runs a launch, and notes in c what is known of the kernel.
// args has the address of each parameter's value. What the kernel prints goes
// to output, from the first run only.
func (p *Program) Bind(args []unsafe.Pointer, output io.Writer, c *sched.Config) sched.Runner {
	c.Sequential = c.Sequential || p.prints
	c.Undefined = func() {}
	c.Wraps, c.GroupFences = p.wraps, p.hasGroupFence
	buffers := c.Buffers
	for number := range p.kernel.In(ir.GlobalSpace) {
		buffers[0].ReadOnly = !p.uses[number].Writes()
		buffers[0].Grain = p.grains[number]
		buffers = buffers[1:]
	}
	run := p.runner(args, output)
	return func(ctx context.Context, c sched.Config) ([]finding.Finding, error) {
		if c.Following == nil {
			return run(ctx, c)
		}
		followed, err := p.forReplay()
		if err != nil {
			return nil, err
		}
		return followed.runner(args, io.Discard)(ctx, c)
	}
}

func (p *Program) runner(args []unsafe.Pointer, output io.Writer) sched.Runner {
	constants, tables := slices.Clone(p.constants), p.tables
	if slices.ContainsFunc(p.inputs, func(in input) bool { return in.inTables }) {
		tables = slices.Clone(tables)
	}
	for _, in := range p.inputs {
		if x := in.kind.Load(unsafe.Add(args[in.param], in.offset)); in.inTables {
			tables[in.index] = x
		} else {
			constants[in.index] = x
		}
	}
	slices.Reverse(constants)
	return func(ctx context.Context, c sched.Config) ([]finding.Finding, error) {
		defer func() { output = io.Discard }()
		var totals reorder.Totals
		if plan := p.kernel.SumPlan; plan != nil {
			totals = reorder.Totals{}
			defer totals.Settle(*plan)
		}
		var replay *follow.Replay
		if c.Following != nil {
			replay = new(follow.Replay)
		}
		return sched.NewLaunch(c).Run(ctx, func(w *sched.Worker) sched.Engine {
			m := &machine{Program: p, w: w, totals: totals, output: output, presets: constants, tables: tables, firstFuel: min(maxFuel, c.Limits.Iterations)}
			if replay != nil {
				m.follower = replay.Follower(w)
			}
			return m
		})
	}
}

// machine is the engine of one worker.
type machine struct {
	*Program
	w       *sched.Worker
	output  io.Writer
	presets []uint64 // the registers below 0
	tables  []uint64
	arrays  []array // by the number of the memory

	lastAtomic sched.AtomicAccess // is here so that none is allocated

	// These are for a kernel with a SumPlan.
	sums   reorder.Sums
	sumsOf int // the worker's Started, when the sums were last reset
	totals reorder.Totals

	// These are for a followed program.
	follower *follow.Follower
	marks    []follow.Mark  // one for each register of each frame
	followed []follow.Value // the operands of the last step

	first    frame // the first work-item's
	stride   int   // from one frame to the next; 0 if no work-item waits
	at       *instr
	operands []uint64       // of a statement that is done slowly
	numbers  []dtype.Number // of one that is told

	fuel, firstFuel int         // loop iterations until the next refuel: now, and just after one
	spent           int         // loop iterations in this turn, as of the last refuel
	cycle           sched.Cycle // in this turn
	state           []uint64    // room for the next one in that cycle
}

// array is a memory as the instructions use it.
type array struct {
	base      unsafe.Pointer
	len, size int
	watcher   sched.Watcher
	view      *sched.View
	group     int // for a local one, the worker's Started when it was last asked for
	kind      dtype.Kind
}

func (a *array) set(v *sched.View) {
	a.base, a.len, a.watcher, a.view = v.Base, v.Len, v.Watcher, v
	a.kind, a.size = v.Elem.Scalars[0].Kind, v.Elem.Size
}

// resumeAt is the register that says where a work-item waits, as an offset in the code.
const resumeAt reg = 0

// Run implements [sched.Engine].
func (m *machine) Run() {
	w := m.w
	m.arrays = make([]array, len(m.kernel.Memories))
	buffers := w.Buffers
	for number := range m.kernel.In(ir.GlobalSpace) {
		m.arrays[number].set(buffers[0])
		buffers = buffers[1:]
	}

	size, count := len(m.presets)+m.frameSize, 1
	if m.waits {
		m.stride, count = size*regSize, w.Capacity()
	}
	if m.follower != nil {
		m.marks = make([]follow.Mark, m.frameSize*count)
	}
	const apart = 16 // registers, which keeps other workers' off these cache lines
	frames, _ := m.frames.Get().(*[]uint64)
	if frames == nil || len(*frames) < size*count+2*apart {
		frames = new(make([]uint64, size*count+2*apart))
	}
	defer m.frames.Put(frames)
	for i := range count {
		copy((*frames)[apart+i*size:], m.presets)
	}
	m.first = frame{unsafe.Pointer(&(*frames)[apart+len(m.presets)])}

	for it := w.Next(); it != nil; it = w.Next() {
		if !w.Abandoning {
			m.runPass(it)
		}
		m.at = nil
	}
}

func (m *machine) frameOf(it *sched.Item) frame {
	return frame{unsafe.Add(m.first.zero, it.Index*m.stride)}
}

func (m *machine) offsetOf(in *instr) int {
	return int(uintptr(unsafe.Pointer(in)) - uintptr(unsafe.Pointer(unsafe.SliceData(m.code))))
}

func (m *machine) noteOf(in *instr) *note { return &m.notes[m.offsetOf(in)/instrSize] }

// noteAt returns the note of where a work-item runs or waits, or nil if it has yet to start.
func (m *machine) noteAt(it *sched.Item) *note {
	switch {
	case it == m.w.Current && m.at != nil:
		return m.noteOf(m.at)
	case it.State != sched.Running && it.State != sched.Failed:
		return &m.notes[m.frameOf(it).int(resumeAt)/instrSize]
	}
	return nil
}

// Where implements [sched.Engine].
func (m *machine) Where(it *sched.Item) []finding.Position {
	if n := m.noteAt(it); n != nil {
		return n.site.Path()
	}
	return m.kernel.Site.Path()
}

// Place implements [sched.Engine].
func (m *machine) Place() uint64 { return uint64(m.offsetOf(m.at)) }

// IsVolatile implements [sched.Classifier].
func (m *machine) IsVolatile() bool {
	a := m.noteOf(m.at).access
	return a != nil && a.Class == ir.VolatileAccess
}
