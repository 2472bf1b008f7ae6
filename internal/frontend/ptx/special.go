package ptx

import (
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/ir"
)

// WarpSize is the width of a sub-group in a kernel that comes from PTX.
const WarpSize = 32

// multiprocessors is how many an H100 has.
const multiprocessors = 132

// queries has the special registers that have an axis. Each block is a cluster of its own.
var queries = map[string]ir.Op{
	"%tid":        ir.LocalID,
	"%ntid":       ir.LocalSize,
	"%ctaid":      ir.GroupID,
	"%nctaid":     ir.NumGroups,
	"%clusterid":  ir.GroupID,
	"%nclusterid": ir.NumGroups,
}

// constants has the special registers that never change.
var constants = map[string]int{
	"WARP_SZ":           WarpSize,
	"%nwarpid":          64,
	"%nsmid":            multiprocessors,
	"%gridid":           1,
	"%cluster_ctarank":  0,
	"%cluster_nctarank": 1,
	"%envreg1":          pointer.Workspace >> 32,
	"%envreg2":          0,
}

func lane() *ir.Expr { return as(dtype.Int32, with(ir.And, op(ir.LocalIndex), WarpSize-1)) }

// lanesBelow returns the mask of those below the thread's own lane plus some.
func lanesBelow(plus int) *ir.Expr {
	return with(ir.Sub, op(ir.Shl, constant(dtype.Int32, 1<<plus), as(dtype.Uint64, lane())), 1)
}

// special returns the value of a special register.
func (l *lowerer) special(name string) *ir.Expr {
	family, suffix, _ := strings.Cut(name, ".")
	if axis := strings.Index("xyz", suffix); queries[family] != 0 && len(suffix) == 1 && axis >= 0 {
		return as(dtype.Int32, op(queries[family], ir.Int(axis)))
	}
	if n, ok := constants[name]; ok {
		return constant(dtype.Int32, n)
	}
	switch name {
	case "%laneid":
		return lane()
	case "%warpid":
		return as(dtype.Int32, with(ir.Div, op(ir.LocalIndex), WarpSize))
	case "%lanemask_eq":
		return op(ir.Xor, lanesBelow(0), lanesBelow(1))
	case "%lanemask_lt":
		return lanesBelow(0)
	case "%lanemask_le":
		return lanesBelow(1)
	case "%lanemask_ge":
		return op(ir.Not, lanesBelow(0))
	case "%lanemask_gt":
		return op(ir.Not, lanesBelow(1))
	case "%dynamic_smem_size":
		return constant(dtype.Int32, l.options.SharedBytes)
	case "%reserved_smem_offset_1":
		return l.reserved().Address(0)
	case "%clock", "%clock64", "%globaltimer":
		return l.clock()
	}
	if f := l.Module.Function(name); f != nil {
		return ir.Int(l.functionAddress(f))
	}
	refuse("the operand "+name, "")
	return nil
}

// Reserved names the shared memory that the driver sets aside for cooperative groups.
// That library counts on more of the hardware than PTX promises, so a finding about it is no user's.
const Reserved = "(reserved)"

func (l *lowerer) reserved() *pointer.Object {
	if l.globals[Reserved] == nil {
		l.globals[Reserved] = l.add(pointer.Object{Name: Reserved, Space: pointer.Shared, Size: 1024})
	}
	return l.globals[Reserved]
}

// clock returns a time that goes on each time that a thread looks, so that a loop which waits for it ends.
func (l *lowerer) clock() *ir.Expr {
	const tick = 1000
	if l.time == nil {
		l.time = ir.NewTemp(dtype.Int64)
		l.start.Set(l.time, ir.Int(0))
	}
	l.approximates("a clock")
	l.Set(l.time, with(ir.Add, l.time.Read(), tick))
	return l.time.Read()
}

// approximates notes something that the current instruction gives other bits for than an H100 does.
func (l *lowerer) approximates(what string) {
	if l.program.Caveat == "" {
		l.program.Caveat = "the results may not be an H100's, since " + l.Site.Path()[0].String() + " uses " + what
	}
}
