package vector

import (
	"fmt"

	"github.com/gridemu/gridemu/internal/ir"
)

// Stop is a place at which code cannot go on, or might go on for ever. Only the
// reference can say what the launch does from there.
type Stop struct {
	Reason Reason
	Site   *ir.Site
}

// Reason is why code stops.
type Reason uint8

// The reasons.
const (
	FailedCheck      Reason = iota // of an index, a divisor or a barrier; or a panic
	UnorderedAtomics               // a second work-item made an atomic that must be made alone
	LongLoop                       // a loop that is not bounded has run for long
	LongWait                       // the same, for a loop that looks at what atomics find
	LanesApart                     // those of one mask meet at different places
)

func (s Stop) Error() string {
	at := s.Site.Path()[0]
	switch s.Reason {
	case FailedCheck:
		return fmt.Sprintf("a check failed at %v", at)
	case UnorderedAtomics:
		return fmt.Sprintf("lanes in lock-step cannot keep the order of the atomic at %v", at)
	case LanesApart:
		return fmt.Sprintf("lanes in lock-step cannot meet others that are elsewhere, as they may at %v", at)
	case LongWait:
		return fmt.Sprintf("the loop at %v has polled for long, and may be waiting for another work-item", at)
	default:
		return fmt.Sprintf("the loop at %v has run for long, and is not known to end", at)
	}
}

// pauseIn returns the request with which code leaves a loop when its fuel runs out.
// That is the outermost unbounded loop's, unless this one may wait.
func (c *compiler) pauseIn(loop *ir.Loop) int {
	switch {
	case !c.kernel.Unbounded[loop.Site]:
		return c.pause
	case ir.Holds(loop, c.kernel.polls):
		return c.requests.add(request{stop: Stop{LongWait, loop.Site}})
	case c.pause != outOfFuel:
		return c.pause
	}
	return c.requests.add(request{stop: Stop{LongLoop, loop.Site}})
}

func (p *prepared) polls(s ir.Stmt) bool { return ir.IsPoll(s) && p.orders[s.(*ir.Atomic)] == alone }

// mayAbandon reports whether code may stop in a launch that the reference then
// finishes. A failed check is sure to be the reference's error too, unless
// work-items read what they write: the order of lanes may then be its cause.
func (c *compiler) mayAbandon() bool {
	for _, r := range c.requests.list {
		if r.stop.Site != nil && (r.stop.Reason != FailedCheck || c.kernel.Program.rereads) {
			return true
		}
	}
	return false
}

// rereads reports whether the kernel may read what it has written.
func (p *prepared) rereads() bool {
	for _, use := range p.Uses {
		if use.Writes() && (use.Loads || p.Overlap) {
			return true
		}
	}
	return len(p.orders) > 0
}
