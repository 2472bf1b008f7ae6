package golang

import (
	"fmt"
	"go/types"
	"math"
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// intrinsic translates a call of a function whose source is not used. A method's receiver is its first argument.
type intrinsic func(l *lowerer, f *callee, args []value) value

var intrinsics = map[string]intrinsic{}

func init() {
	for names, op := range map[string]ir.Op{
		"emu.Item.GlobalID": ir.GlobalID, "emu.Item.LocalID": ir.LocalID, "emu.Item.GroupID": ir.GroupID,
		"emu.Item.GlobalSize": ir.GlobalSize, "emu.Item.LocalSize": ir.LocalSize, "emu.Item.NumGroups": ir.NumGroups,
		"emu.Item.GlobalOffset": ir.GlobalOffset, "emu.Item.LocalIndex": ir.LocalIndex, "emu.Item.SubGroupSize": ir.SubGroupSize,

		"math.Abs ckmath.Abs": ir.Abs, "math.Sqrt ckmath.Sqrt ckmath.Sqrt64": ir.Sqrt, "math.FMA ckmath.FMA ckmath.FMA64": ir.FMA,
		"math.Floor ckmath.Floor": ir.Floor, "math.Ceil ckmath.Ceil": ir.Ceil, "math.Trunc ckmath.Trunc": ir.Trunc,
		"math.RoundToEven ckmath.Rint": ir.Rint, "ckmath.FMin": ir.FMin, "ckmath.FMax": ir.FMax,
		"fp16.FromFloat32": ir.ToHalf, "fp16.Half.Float32": ir.FromHalf,
		"bits.mulHigh": ir.MulHigh, "bits.leadingZeros": ir.LeadingZeros, "bits.onesCount": ir.OnesCount,
	} {
		define(names, operation(op))
	}
	define("math.Float32bits math.Float64bits math.Float32frombits math.Float64frombits", cast(ir.Bitcast))
	define("ckmath.Saturate", cast(ir.Convert))

	for name, style := range map[string]style{"": likePrint, "ln": likePrintln, "f": likePrintf} {
		define("fmt.Print"+name, printer(style))
		define("fmt.Sprint"+name, formatter(style))
	}
	define("fmt.Errorf", formatter(likePrintf))
	define("errors.New", formatter(likePrint))

	for _, op := range ir.AtomicOps() {
		define("emu.Atomic"+op.String(), atomic(op))
	}
	for _, op := range ir.CollectiveOps() {
		if op.IsShuffle() {
			define(fmt.Sprintf("emu.%v emu.%[1]vSync", op), shuffle(op))
		} else {
			define(fmt.Sprintf("emu.Item.%v emu.Item.%[1]vSync", op), vote(op))
		}
	}
	define("emu.Item.Barrier emu.Item.GridBarrier", (*lowerer).barrier)
	define("emu.Item.Fence", (*lowerer).fence)
	define("emu.Item.LaneID emu.Item.SubGroupID emu.Item.NumSubGroups", (*lowerer).subGroupQuery)

	define("emu.Local", (*lowerer).local)
	define("emu.Buffer.At", (*lowerer).load)
	define("emu.Buffer.Set", (*lowerer).store)
	define("emu.Buffer.Slice", (*lowerer).subBuffer)
	define("emu.View", (*lowerer).view)
	define("emu.Field", (*lowerer).field)
	define("emu.Buffer.Len", func(l *lowerer, _ *callee, args []value) value { return scalarValue(intType, l.buffer(args[0]).Length) })
	define("emu.Buffer.Data emu.BufferOf emu.NewBuffer", func(l *lowerer, f *callee, _ []value) value {
		l.refuse("%s is for the host: a kernel uses At and Set on its arguments and on emu.Local's arrays", f.object.Name())
		return value{}
	})
}

func define(names string, f intrinsic) {
	for name := range strings.FieldsSeq(names) {
		intrinsics[name] = f
	}
}

// intrinsic returns the translation of f, if that is not its source.
func (l *lowerer) intrinsic(f *callee) intrinsic {
	if f.object == nil || !l.isInLibrary(f.object.Pos()) {
		return nil
	}
	return intrinsics[l.baseName(f)]
}

func (l *lowerer) resultType(f *callee) types.Type {
	return l.concrete(f.Signature.Results().At(0).Type(), f.typeArgs)
}

func operation(op ir.Op) intrinsic {
	return func(l *lowerer, f *callee, args []value) value {
		var operands []*ir.Expr
		for _, arg := range args {
			if !arg.hasStatic() {
				operands = append(operands, arg.scalar())
			}
		}
		return scalarValue(l.resultType(f), l.op(op, operands...))
	}
}

// cast has no site, so that it gives no warning.
func cast(op ir.Op) intrinsic {
	return func(l *lowerer, f *callee, args []value) value {
		return scalarValue(l.resultType(f), ir.Cast(op, nil, kindOf(l.resultType(f)), args[0].scalar()))
	}
}

func (l *lowerer) barrier(f *callee, _ []value) value {
	l.emit(&ir.Barrier{Grid: f.object.Name() == "GridBarrier"})
	return tuple()
}

func (l *lowerer) fence(*callee, []value) value {
	l.emit(&ir.Fence{Scope: ir.DeviceScope})
	return tuple()
}

func (l *lowerer) subGroupQuery(f *callee, _ []value) value {
	index, width, one := l.op(ir.LocalIndex), l.op(ir.SubGroupSize), ir.Int(1)
	switch f.object.Name() {
	case "LaneID":
		return scalarValue(intType, l.op(ir.And, index, l.op(ir.Sub, width, one)))
	case "SubGroupID":
		return scalarValue(intType, l.op(ir.Div, index, width))
	}
	size := one
	for axis := range 3 {
		size = l.op(ir.Mul, l.op(ir.LocalSize, ir.Int(axis)), size)
	}
	return scalarValue(intType, l.op(ir.Div, l.op(ir.Add, size, l.op(ir.Sub, width, one)), width))
}

// collective starts one, and returns the arguments that follow the work-item and any mask.
func (l *lowerer) collective(op ir.CollectiveOp, f *callee, args []value) (*ir.Collective, []value) {
	if !strings.HasSuffix(f.object.Name(), "Sync") {
		return &ir.Collective{Op: op, Mask: ir.NewConst(dtype.Uint64, math.MaxUint64)}, args[1:]
	}
	return &ir.Collective{Op: op, Mask: l.settle(args[1]).scalar(), ByMask: true}, args[2:]
}

// vote is for a sub-group's barrier too, which has no predicate.
func vote(op ir.CollectiveOp) intrinsic {
	return func(l *lowerer, f *callee, args []value) value {
		s, args := l.collective(op, f, args)
		l.emit(s)
		if !op.IsVote() {
			return tuple()
		}
		s.Predicate = args[0].scalar()
		s.Results = []*ir.Var{ir.NewTemp(op.Result())}
		return scalarValue(l.resultType(f), s.Results[0].Read())
	}
}

func shuffle(op ir.CollectiveOp) intrinsic {
	return func(l *lowerer, f *callee, args []value) value {
		s, args := l.collective(op, f, args)
		v := args[0]
		l.layoutOf(v.typ)
		s.Sent = l.scalars(l.settle(v))
		s.Lane = args[1].scalar()
		s.Width = l.op(ir.SubGroupSize)
		if s.ByMask {
			s.Width = args[2].scalar()
		}
		l.emit(s)
		result := l.allocate(v.typ, "", true)
		for _, to := range l.scalars(result) {
			got := &ir.Var{Kind: to.Kind, Half: to.Var.Half, Temp: true}
			s.Results = append(s.Results, got)
			l.emit(ir.Set(nil, to, got.Read()))
		}
		return result
	}
}
