package emu

import (
	"github.com/gridemu/gridemu/internal/exec/native"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/ir"
)

// Item is one work-item: a thread, in CUDA's terms. It is valid only inside the
// call of the kernel that was given it, and only on that goroutine.
//
// An axis d is 0, 1 or 2. On an axis that the launch does not use, and for any
// other d, ids are 0 and sizes are 1.
type Item struct{ it sched.Item }

// GlobalID returns the work-item's position in the launch, with the range's offset.
func (it *Item) GlobalID(d int) int { return it.it.GlobalID(d) }

// LocalID returns the work-item's position in its work-group.
func (it *Item) LocalID(d int) int { return it.it.Local.At(d) }

// LocalIndex returns the linear local id, in which axis 0 varies fastest.
func (it *Item) LocalIndex() int { return it.it.Index }

// GroupID returns the position of the work-group.
func (it *Item) GroupID(d int) int { return it.it.Worker.GroupID.At(d) }

// GlobalSize returns the number of work-items in the launch.
func (it *Item) GlobalSize(d int) int { return it.it.Worker.GlobalSize.At(d) }

// GlobalOffset returns the range's offset.
func (it *Item) GlobalOffset(d int) int { return it.it.Worker.Offset.At(d) }

// LocalSize returns the real size of this work-group, which is less than the
// range's in a short last group.
func (it *Item) LocalSize(d int) int { return it.it.Worker.LocalSize.At(d) }

// NumGroups returns the number of work-groups.
func (it *Item) NumGroups(d int) int { return it.it.Worker.NumGroups.At(d) }

// LaneID returns the work-item's position in its sub-group.
func (it *Item) LaneID() int { return it.it.Lane() }

// SubGroupID returns the position of the sub-group in its work-group.
func (it *Item) SubGroupID() int { return it.it.Index / it.it.Worker.Width }

// SubGroupSize returns the width of a sub-group, even in one that lacks its last lanes.
func (it *Item) SubGroupSize() int { return it.it.Worker.Width }

// NumSubGroups returns the number of sub-groups in this work-group.
func (it *Item) NumSubGroups() int { return (it.it.Worker.GroupSize()-1)/it.it.Worker.Width + 1 }

// Barrier waits for the whole work-group, and orders its local and global
// accesses. All of its work-items must reach the same call by the same path.
func (it *Item) Barrier() { native.Wait(&it.it, (*sched.Worker).Barrier) }

// SubGroupBarrier is a [Item.Barrier] for the lanes of one sub-group.
func (it *Item) SubGroupBarrier() { native.Vote(&it.it, ir.SubGroupBarrier, native.Together, false) }

// GridBarrier is a [Item.Barrier] that then waits until every other work-group has passed one too, and
// orders the accesses of them all. It is CUDA's grid.sync(), and like that needs a launch that fits on an
// H100 at once: at most 4,224 work-groups and 270,336 work-items. Only the reference runs it.
func (it *Item) GridBarrier() { native.Wait(&it.it, (*sched.Worker).GridBarrier) }

// Fence orders work-items of any groups through an atomic: what one did before
// a Fence and an atomic write is seen by another after an atomic read of that
// write and a Fence.
func (it *Item) Fence() { native.Fence(&it.it) }
