package sched

import (
	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
)

// Narrator is a [Listener] that is also told what the running work-item does that
// no check needs. Compiled Go does not tell of assignments, branches and prints.
type Narrator interface {
	Listener
	// Arrive is called when it reaches a barrier.
	Arrive()
	// Collective is called when it goes on after one.
	Collective(op ir.CollectiveOp, sent, got []dtype.Number)
	// Assign is called after it sets a variable that the user named, or an element of one.
	Assign(v *ir.Var, index int, value dtype.Number)
	// Branch is called with the value of a condition.
	Branch(holds bool)
	Print(text string)
	// Found is called with each occurrence of a finding that the scheduler or an engine makes.
	Found(f *finding.Finding)
}

// Narration is a run for narrators.
type Narration struct {
	Narrator   func(*Worker) Narrator
	Sequential bool // as in [Config]
	OfCosts    bool // it is to count what a GPU would do, and so wants optimised code
	Brief      bool // there is no need to tell of assignments, branches, barriers and collectives
}

// Iterator is an [Engine] that can tell a [Narrator] the iterations of loops apart.
type Iterator interface {
	// Iteration returns a hash of those that the running work-item is in.
	Iteration() uint64
}

// Arrive implements [Narrator].
func (NopListener) Arrive() {}

// Collective implements [Narrator].
func (NopListener) Collective(ir.CollectiveOp, []dtype.Number, []dtype.Number) {}

// Assign implements [Narrator].
func (NopListener) Assign(*ir.Var, int, dtype.Number) {}

// Branch implements [Narrator].
func (NopListener) Branch(bool) {}

// Print implements [Narrator].
func (NopListener) Print(string) {}

// Found implements [Narrator].
func (NopListener) Found(*finding.Finding) {}
