package ptx

import (
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
)

// block is instructions that run one after another: from first to below end. Only the last may branch.
type block struct {
	first, end int
	// next has the targets of a branch, and then where control falls through to, if it can.
	next, previous []*block

	order     int // in reverse postorder, from 1
	dominator *block
	shortcut  *block // a dominator that may be further up, so that any is reached in few steps
	depth     int    // how many dominators it has
	weight    int    // of the instructions that it dominates

	isHeader bool
	height   int    // of the loops within the one that it heads
	loop     *block // the header of the innermost loop that it is in; for a header, the one around its own
	// These are emitted after the block, in order, and reached by jumps. Exits come after the loop that it heads.
	merges, exits []*block
	isPlaced      bool // it is one of those
}

// graph is the blocks of a function that can be reached, in reverse postorder.
type graph []*block

// The limits on a function's branches.
const (
	maxLoopDepth = 200
	maxCases     = 1 << 14 // in all its branches through tables
)

// faultAt returns an error that names something which is not supported.
func faultAt(in *syntax.Instruction, format string, args ...any) error {
	return fmt.Errorf("at line %d of the PTX, %s", in.Line, fmt.Sprintf(format, args...))
}

func newGraph(body *syntax.Body) (graph, error) {
	entry, err := cutIntoBlocks(body.Instructions)
	if err != nil {
		return nil, err
	}
	g := inOrder(entry)
	g.findDominators()
	if err := g.findLoops(body.Instructions); err != nil {
		return nil, err
	}
	g.place()
	return g, nil
}

// targetsOf returns the labels that an instruction branches to. Any of them may be nil.
func targetsOf(in *syntax.Instruction) []*syntax.Label {
	var last syntax.Operand
	if len(in.Operands) > 0 {
		last = in.Operands[len(in.Operands)-1]
	}
	switch {
	case in.Opcode == "brx" && last.Label != nil && len(last.Label.Targets) > 0:
		return last.Label.Targets
	case in.Opcode == "bra" || in.Opcode == "brx":
		return []*syntax.Label{last.Label}
	}
	return nil
}

// fallsThrough reports whether the instruction after one may be the next to run.
func fallsThrough(in *syntax.Instruction) bool {
	return in.Guard != nil || !slices.Contains([]string{"bra", "brx", "ret", "exit", "trap"}, in.Opcode)
}

// cutIntoBlocks returns the first. An empty one stands for the end of the function.
func cutIntoBlocks(code []*syntax.Instruction) (*block, error) {
	starts := make([]*block, len(code)+1)
	cut := func(at int) {
		if starts[at] == nil {
			starts[at] = &block{first: at, end: at}
		}
	}
	cut(0)
	cut(len(code))
	cases := 0
	for i, in := range code {
		targets := targetsOf(in)
		if slices.Contains(targets, nil) {
			return nil, faultAt(in, "a branch to what is not a label")
		}
		if in.Opcode == "brx" {
			cases += len(targets)
		}
		if cases > maxCases {
			return nil, faultAt(in, "a choice among more than %s cases", words.Number(maxCases))
		}
		for _, label := range targets {
			cut(label.At)
		}
		if targets != nil || !fallsThrough(in) {
			cut(i + 1)
		}
	}
	var current *block
	for i, in := range code {
		if starts[i] != nil {
			current = starts[i]
		}
		current.end++
		for _, label := range targetsOf(in) {
			current.next = append(current.next, starts[label.At])
		}
		if starts[i+1] != nil && fallsThrough(in) {
			current.next = append(current.next, starts[i+1])
		}
	}
	return starts[0], nil
}

func inOrder(entry *block) (g graph) {
	var visit func(b *block)
	visit = func(b *block) {
		b.order = -1
		for _, next := range b.next {
			next.previous = append(next.previous, b)
			if next.order == 0 {
				visit(next)
			}
		}
		g = append(g, b)
	}
	visit(entry)
	slices.Reverse(g)
	for i, b := range g {
		b.order = i + 1
	}
	return g
}

// findDominators needs only the forward edges, if the graph is reducible.
func (g graph) findDominators() {
	g[0].shortcut = g[0]
	for _, b := range g[1:] {
		for _, from := range b.previous {
			if from.order < b.order {
				b.dominator = commonDominator(b.dominator, from)
			}
		}
		// These are Myers's skew-binary jump pointers.
		up, far := b.dominator, b.dominator.shortcut
		b.depth, b.shortcut = up.depth+1, up
		if up.depth-far.depth == far.depth-far.shortcut.depth {
			b.shortcut = far.shortcut
		}
	}
	for _, b := range slices.Backward(g) {
		b.weight += b.end - b.first
		if b.dominator != nil {
			b.dominator.weight += b.weight
		}
	}
}

func commonDominator(a, b *block) *block {
	for a != nil && a != b {
		switch {
		case a.order < b.order:
			a, b = b, a
		case a.shortcut.order >= b.order:
			a = a.shortcut
		default:
			a = a.dominator
		}
	}
	return b
}

// findLoops goes from inner loops to outer ones. Each must have one way in.
func (g graph) findLoops(code []*syntax.Instruction) error {
	for _, header := range slices.Backward(g) {
		pending := slices.DeleteFunc(slices.Clone(header.previous), func(from *block) bool { return from.order < header.order })
		header.isHeader = len(pending) > 0
		for i := 0; i < len(pending); i++ {
			b := pending[i]
			for b.loop != nil {
				b = b.loop
			}
			if b.order < header.order {
				return faultAt(code[header.first], "a loop with a jump into its middle")
			}
			if b == header {
				continue
			}
			b.loop = header
			pending = append(pending, b.previous...)
			if b.isHeader {
				header.height = max(header.height, b.height+1)
			}
		}
		if header.height == maxLoopDepth {
			return faultAt(code[header.first], "a nest of more than %d loops", maxLoopDepth)
		}
	}
	return nil
}

// isIn reports whether b is in the loop that has a header.
func (b *block) isIn(header *block) bool {
	for b != nil && b != header {
		b = b.loop
	}
	return b != nil
}

// place decides where each block goes that does not simply follow its one predecessor. Where control leaves
// a loop, it goes after the loop: inside, a barrier there would be in different iterations for different threads.
func (g graph) place() {
	for _, b := range g[1:] {
		var left *block // the outermost loop
		for loop := b.dominator; loop != nil && !b.isIn(loop); loop = loop.loop {
			if loop.isHeader {
				left = loop
			}
		}
		entrances := 0
		for _, from := range b.previous {
			if from.order < b.order {
				entrances++
			}
		}
		switch b.isPlaced = left != nil || entrances > 1; {
		case left != nil:
			left.exits = append(left.exits, b)
		case entrances > 1:
			b.dominator.merges = append(b.dominator.merges, b)
		}
	}
}
