package driver

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/codegen/cgen"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

// run is the part of a launch that is on the driver's thread.
func (l *dispatch) run(h *host) (err error) {
	compiled := false
	l.allocated = map[int][]Memory{}
	defer func() {
		if err = errors.Join(err, l.keep(l.allocated)); compiled { // some drivers compile at the first launch
			dynamic.RestoreSignals()
		}
	}()
	kernel, err := l.kernels.Get(l.code.Entry+"\n"+l.code.Source, func() (Kernel, error) {
		compiled = true
		defer dynamic.RestoreSignals()
		return l.driver.Compile(l.code)
	})
	if err != nil {
		return err
	}
	switch {
	case l.twin == nil:
		return l.runProgram(h, kernel)
	case l.twin.image != nil:
		return l.runImage(h, kernel)
	}
	return l.runTwin(h, kernel)
}

func (l *dispatch) runProgram(h *host, kernel Kernel) error {
	p, uses := l.program, l.program.Uses
	buffers, err := l.upload(h, uses)
	if err != nil {
		return err
	}
	args, log := make([]Arg, len(p.Params)), Memory(0)
	for i, param := range p.Params {
		switch param.Role {
		case cgen.Buffer:
			args[i].Memory = buffers[param.Index].Memory
		case cgen.Offset:
			args[i] = value(param.Kind, buffers[param.Index].Offset)
		case cgen.Length:
			args[i] = value(param.Kind, len(l.Args[param.Index])/int(l.job.Kernel.Params[param.Index].Type.Size()))
		case cgen.Scalar:
			args[i] = value(param.Kind, l.Scalar(param.Var, 0))
		case cgen.Table:
			args[i].Memory, err = l.table(param.Var)
		case cgen.Logbook:
			if log, err = l.allocate(8 * p.Words()); err == nil {
				args[i].Memory, err = log, l.driver.Clear(log, 16)
			}
		default:
		}
		if err != nil {
			return err
		}
	}
	if err := l.launchPieces(h, kernel, args); err != nil {
		return err
	}
	if log != 0 {
		l.log = make([]uint64, p.Words())
		if err := l.driver.Read(log, 0, unsafe.Slice((*byte)(unsafe.Pointer(&l.log[0])), 8*len(l.log))); err != nil || p.HasFailed(l.log) {
			return err
		}
	}
	return l.download(h, buffers, uses)
}

func (l *dispatch) launchPieces(h *host, kernel Kernel, args []Arg) error {
	r, started := l.Range, 0
	for _, p := range l.pieces() {
		origin, _ := r.Group(p.first)
		geometry := [...][3]int{
			cgen.FirstGroup: p.first, cgen.Origin: origin, cgen.GlobalSize: r.Global.Axes(),
			cgen.NumGroups: r.NumGroups().Axes(), cgen.GlobalOffset: r.Offset, cgen.Started: {started},
		}
		for i, param := range l.program.Params {
			if param.Role >= cgen.FirstGroup {
				args[i] = value(param.Kind, geometry[param.Role][param.Index])
			}
		}
		if l.program.Dynamic {
			p.SharedBytes = l.program.LocalBytes
		}
		if err := l.launchOne(h, kernel, p.Shape, args); err != nil {
			return err
		}
		started += p.Groups[0] * p.Groups[1] * p.Groups[2]
	}
	return nil
}

func (l *dispatch) launchOne(h *host, kernel Kernel, shape Shape, args []Arg) error {
	if err := h.access(func() error { return nil }); err != nil {
		return err
	}
	elapsed, err := kernel.Launch(shape, args)
	l.elapsed += elapsed
	return err
}

func value[T int | uint64](k dtype.Kind, x T) Arg {
	return Arg{Value: binary.LittleEndian.AppendUint64(nil, uint64(x))[:k.Size()]}
}

// table puts a constant array, or one among the plain arguments, on the device.
func (l *dispatch) table(v *ir.Var) (Memory, error) {
	var data []byte
	for i, x := range v.Data {
		if v.Storage == ir.Argument {
			x = l.Scalar(v, i)
		}
		data = append(data, value(v.Kind, x).Value...)
	}
	m, err := l.allocate(len(data))
	if err != nil {
		return 0, err
	}
	return m, l.driver.Write(m, 0, data)
}

// allSpans returns the spans of the buffers, with one for each that is empty.
func (l *dispatch) allSpans() []memory.Span {
	spans := slices.Clone(l.spans)
	for i, p := range l.job.Kernel.Params {
		if p.IsBuffer && len(l.Args[i]) == 0 {
			spans = append(spans, memory.Span{Parts: []memory.Part{{Index: i}}})
		}
	}
	return spans
}

// upload puts the buffers that the kernel uses on the device, and returns where
// each is. Those that overlap share an allocation. Even an empty one has room for
// an element, which is where a bad index leads.
func (l *dispatch) upload(h *host, uses []ir.Use) ([]Arg, error) {
	buffers, params := make([]Arg, len(uses)), l.job.Kernel.Params
	for _, span := range l.allSpans() {
		if !slices.ContainsFunc(span.Parts, func(p memory.Part) bool { return uses[p.Index] != ir.Use{} }) {
			continue
		}
		first := span.Parts[0].Index
		skew, err := l.skew(span)
		if err != nil {
			return nil, err
		}
		size := max(skew+len(span.Bytes), int(params[first].Type.Size()))
		for _, p := range span.Parts {
			size = max(size, skew+p.Offset+l.program.Demands[p.Index].Room)
		}
		size = (size + 3) &^ 3 // a 16-bit atomic swaps a whole word
		m, err := l.allocate(size)
		switch {
		case err != nil:
		case len(span.Bytes) == 0 || len(span.Parts) == 1 && l.blank[first]:
			err = l.driver.Clear(m, size)
		default:
			err = h.access(func() error { return l.driver.Write(m, skew, span.Bytes) })
		}
		if err != nil {
			return nil, err
		}
		for _, p := range span.Parts {
			buffers[p.Index] = Arg{Memory: m, Offset: skew + p.Offset}
		}
	}
	return buffers, nil
}

// skew returns how far into its allocation a span must begin, for each part to suit its widest access.
func (l *dispatch) skew(span memory.Span) (int, error) {
	const widest = 8
	for skew := range widest {
		isMisaligned := func(p memory.Part) bool { return (skew+p.Offset)%max(l.program.Demands[p.Index].Align, 1) != 0 }
		if !slices.ContainsFunc(span.Parts, isMisaligned) {
			return skew, nil
		}
	}
	name := l.job.Kernel.Params[span.Parts[0].Index].Name
	return 0, Unsupported("%s and the buffers that overlap it cannot all be aligned for the views and atomics on them", name)
}

func (l *dispatch) download(h *host, buffers []Arg, uses []ir.Use) error {
	for i, b := range buffers {
		if uses[i].Writes() && len(l.Args[i]) > 0 {
			if err := h.access(func() error { return l.driver.Read(b.Memory, b.Offset, l.Args[i]) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// allocate returns memory that lasts until the end of the launch.
func (l *dispatch) allocate(size int) (m Memory, err error) {
	if size > l.device.MaxBufferBytes {
		return 0, Unsupported("a buffer has %s bytes, but the device's limit is %s", words.Number(size), words.Bytes(l.device.MaxBufferBytes))
	}
	unit := l.adapter.RecommendedBufferAlignment(l.device.Device)
	size = (size + unit - 1) / unit * unit
	if spare := l.spare[size]; len(spare) > 0 {
		m, l.spare[size] = spare[0], spare[1:]
	} else if m, err = l.driver.Allocate(size); err != nil {
		return 0, err
	}
	l.allocated[size] = append(l.allocated[size], m)
	return m, nil
}

// keep makes a launch's small allocations the spare ones, and frees all others.
func (e *Executor) keep(allocated map[int][]Memory) (err error) {
	const small = 16 << 20
	free := func(list []Memory) {
		for _, m := range list {
			err = errors.Join(err, e.driver.Free(m))
		}
	}
	for _, list := range e.spare {
		free(list)
	}
	for size, list := range allocated {
		if size > small {
			free(list)
			delete(allocated, size)
		}
	}
	e.spare = allocated
	return err
}
