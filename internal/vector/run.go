package vector

import (
	"errors"
	"math/bits"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/machine"
	"github.com/gridemu/gridemu/internal/prove"
)

// ErrStopped is the error of code that met what only the reference can report, or run.
var ErrStopped = errors.New("a check failed")

// Fuel is about how many instructions code runs before it returns to Go: well under a millisecond's worth.
const Fuel = 1 << 19

// Runner runs work-groups on one goroutine.
type Runner struct {
	*Program
	frame unsafe.Pointer
}

// NewRunner returns a runner, which may serve one launch after another.
func (p *Program) NewRunner() *Runner {
	memory := unsafe.Pointer(unsafe.SliceData(make([]byte, p.frameSize+256)))
	r := &Runner{p, unsafe.Add(memory, -uintptr(memory)%64)}
	for m, at := range p.locals {
		*r.word(p.bases.Plus(8 * m)) = int(uintptr(r.at(at)))
	}
	r.fill(ir.Constant, nil)
	return r
}

func (r *Runner) at(a machine.Address) unsafe.Pointer { return unsafe.Add(r.frame, a.Disp) }
func (r *Runner) word(a machine.Address) *int         { return (*int)(r.at(a)) }

func sized(bytes int) dtype.Kind {
	if bytes == 8 {
		return dtype.Uint64
	}
	return dtype.Uint32
}

func (r *Runner) fill(storage ir.Storage, launch *prove.Launch) {
	for _, in := range r.inputs {
		for i := 0; in.Storage == storage && i < len(in.Data); i++ {
			x := in.Data[i]
			if storage == ir.Argument {
				x = launch.Scalar(in.Var, i)
			}
			for n := range in.repeats {
				sized(in.size).Store(r.at(in.at.Plus((i*in.repeats+n)*in.size)), x)
			}
		}
	}
}

// Bind gives the runner a launch's arguments, which the caller must keep alive, and its first fuel.
func (r *Runner) Bind(args [][]byte, fuel int) {
	r.fill(ir.Argument, &prove.Launch{Args: args})
	m := 1
	for i, p := range r.kernel.Params {
		if p.IsBuffer {
			*r.word(r.bases.Plus(8 * m)) = int(uintptr(unsafe.Pointer(unsafe.SliceData(args[i]))))
			m++
		}
	}
	*r.word(machine.Address{Disp: machine.FuelAt}) = fuel
}

// Run runs the work-groups with linear ids from first to before end. Each time
// that the fuel runs out it calls pause, with how often that has happened in the
// same work-group, and stops if that gives an error.
func (r *Runner) Run(first, end int, pause func(times int) error) error {
	request, fuel := r.word(machine.Address{Disp: machine.RequestAt}), r.word(machine.Address{Disp: machine.FuelAt})
	ids := (*[4]int)(r.at(r.groups))
	for first < end {
		x, row := first%r.Groups[0], first/r.Groups[0]
		*ids = [4]int{x, row % r.Groups[1], row / r.Groups[1], min(r.Groups[0], x+end-first)}
		first += ids[3] - x
		for entry, times := 0, 0; ; entry = r.resume {
			*request = outOfFuel
			if r.code.Call(entry, r.frame); *request == failed {
				return ErrStopped
			} else if *request >= firstCall {
				r.serve(r.calls[*request-firstCall])
			}
			if *fuel < 0 {
				if times++; ids[0] != x {
					x, times = ids[0], 1
				}
				*fuel = Fuel
				if err := pause(times); err != nil {
					return err
				}
			}
			if *request == finished {
				break
			}
		}
	}
	return nil
}

func (r *Runner) serve(c call) {
	for left := uint64(*r.word(r.lanes)); left != 0; left &= left - 1 {
		lane := bits.TrailingZeros64(left)
		x := sized(c.operand).Load(r.at(r.operands[0].Plus(lane * c.operand)))
		sized(c.result).Store(r.at(r.operands[3].Plus(lane*c.result)), c.apply(x, 0, 0))
	}
}
