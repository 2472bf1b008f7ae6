package ir

import "github.com/gridemu/gridemu/internal/dtype"

// CollectiveOp is an operation that lanes of a sub-group make together.
type CollectiveOp uint8

// The collectives.
const (
	SubGroupBarrier CollectiveOp = iota
	Ballot
	All
	Any
	Shuffle
	ShuffleUp
	ShuffleDown
	ShuffleXor
	// Active gives the lanes that are at it, once no others of the sub-group can go on. It waits for no mask.
	Active
	// Gathered is made only by a pass, and by the whole work-group at once. It
	// gives whether each lane in its mask has given the same mask, or 0.
	Gathered

	numCollectiveOps
)

// collective is all that is known about a [CollectiveOp].
type collective struct {
	name   string
	result dtype.Kind // unless it has none, or is a shuffle

	// A vote is a ballot, which may be of the opposite predicate, and may then be compared with 0.
	isVote   bool
	opposite bool
	test     Op

	// A shuffle reads the lane that step makes of its own and the operand, or with no step the operand itself.
	isShuffle    bool
	step         Op
	readsEarlier bool // as in CUDA, it may read a segment before its own
}

var collectives = [numCollectiveOps]collective{
	SubGroupBarrier: {name: "SubGroupBarrier"},
	Ballot:          {name: "Ballot", isVote: true, result: dtype.Uint64},
	All:             {name: "All", isVote: true, result: dtype.Bool, opposite: true, test: Eq},
	Any:             {name: "Any", isVote: true, result: dtype.Bool, test: Ne},
	Shuffle:         {name: "Shuffle", isShuffle: true},
	ShuffleUp:       {name: "ShuffleUp", isShuffle: true, step: Sub},
	ShuffleDown:     {name: "ShuffleDown", isShuffle: true, step: Add},
	ShuffleXor:      {name: "ShuffleXor", isShuffle: true, step: Xor, readsEarlier: true},
	Active:          {name: "Active", result: dtype.Uint64},
	Gathered:        {name: "Gathered", result: dtype.Bool},
}

// CollectiveOps returns every collective.
func CollectiveOps() []CollectiveOp { return below(numCollectiveOps) }

func (op CollectiveOp) String() string { return collectives[op].name }

// IsVote reports whether op takes a predicate.
func (op CollectiveOp) IsVote() bool { return collectives[op].isVote }

// IsShuffle reports whether op passes values between lanes.
func (op CollectiveOp) IsShuffle() bool { return collectives[op].isShuffle }

// Result returns the kind of op's one result, or 0 if it has none or is a shuffle.
func (op CollectiveOp) Result() dtype.Kind { return collectives[op].result }

// AsBallot says how a vote follows from a ballot: whether that is of the opposite
// predicate, and how it is then compared with 0. For Ballot itself, test is [Const].
func (op CollectiveOp) AsBallot() (opposite bool, test Op) {
	return collectives[op].opposite, collectives[op].test
}

// Integers is arithmetic on int64s of some representation, so that a rule can be both run and compiled.
type Integers[T any] interface {
	Constant(n int) T
	Apply(op Op, x, y T) T
	// Within returns x if it is from first to below end, and otherwise instead.
	Within(x, first, end, instead T) T
}

// SourceLane returns the lane that a shuffle reads, in segments whose width is a power of two.
func SourceLane[T any, I Integers[T]](n I, op CollectiveOp, lane, operand, width T) T {
	rule := &collectives[op]
	first := n.Apply(And, lane, n.Apply(Sub, n.Constant(0), width))
	if rule.step == Const {
		last := n.Apply(Sub, width, n.Constant(1))
		return n.Apply(Add, first, n.Apply(And, operand, last))
	}
	end := n.Apply(Add, first, width)
	if rule.readsEarlier {
		first = n.Constant(0)
	}
	return n.Within(n.Apply(rule.step, lane, operand), first, end, lane)
}
