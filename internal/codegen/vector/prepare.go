package vector

import (
	"math/bits"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/pass"
	"github.com/gridemu/gridemu/internal/ir/uniform"
)

// prepared is a kernel with no calls, returns or panics, whose only waits are
// barriers that a whole work-group reaches; and what is known of it.
type prepared struct {
	*pass.Lowered
	*uniform.Analysis
	Launch
	Program Program
	aliases ir.Aliases
	weight  int
	writes  map[*ir.Var]int

	plan
	orders map[*ir.Atomic]order
	mixed  map[int]bool // the memories in which atomics of two families may meet
}

// These limit the weight of a kernel, and its statements within one another.
const (
	maxWeight = 200_000
	maxDepth  = 1000
)

func depthOf(body []ir.Stmt) (depth int) {
	for _, s := range body {
		depth = max(depth, 1)
		for inner := range ir.Bodies(s) {
			depth = max(depth, 1+depthOf(inner))
		}
	}
	return depth
}

func prepare(k *ir.Kernel, launch Launch) (_ *prepared, err error) {
	p := &prepared{Launch: launch}
	p.Lowered, err = pass.Lower(k, pass.Target{
		Has:         []ir.Op{ir.ConvertInRange},
		Estimates:   true,
		Plan:        p.admit,
		Width:       launch.Range.SubGroup,
		Launch:      &p.Launch.Launch,
		Overlap:     launch.Overlap,
		Specializes: true,
	})
	if err != nil {
		return nil, err
	}
	p.Analysis = p.Uniform
	p.aliases = ir.AliasesOf(p.Kernel)
	p.planOrders()
	p.planRegions()
	p.weight = ir.Weight(p.Body)
	p.writes = ir.UsageOf(&p.Func).Writes
	return p, nil
}

// admit refuses what is not worth compiling, and decides how the launch is shared among runners.
func (p *prepared) admit(k *ir.Kernel) error {
	if ir.Weight(k.Body) > maxWeight || depthOf(k.Body) > maxDepth {
		return Refusal{k.Site, "the kernel is too long to be worth compiling"}
	}
	for s := range ir.Every[*ir.Print](k.Body) {
		return Refusal{s.Site, "it prints"}
	}
	if s := k.GridBarrier(); s != nil {
		return Refusal{s.Site, "it has a grid barrier"}
	}
	p.Lowered = &pass.Lowered{Kernel: k, Uses: k.Uses()}
	p.aliases = ir.AliasesOf(k)
	p.Program.Uses = k.ByParam(p.Uses)
	p.planMemories()
	p.Program.rereads = p.rereads()
	if !k.SeesGroups() && len(p.orders) == 0 {
		p.Range.Local = rows(p.Range.Global)
	}
	p.Program.Groups = p.Range.NumGroups().Axes()
	return nil
}

// rows returns work-groups that go along the rows of a launch, and are enough to share among cores.
func rows(global grid.WorkDimensions) grid.WorkDimensions {
	items, _ := global.TotalWorkItems()
	size := min(max(1<<bits.Len(uint(items/128)), 64), 8192)
	x := min(size, global.X)
	return grid.Create2D(x, min(1<<(bits.Len(uint(size/x))-1), global.Y))
}
