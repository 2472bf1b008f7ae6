package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// NBodyArgs are the arguments of [NBody].
type NBodyArgs struct {
	Body emu.Buffer[float32] // x, y, z and mass of each body
	Acc  emu.Buffer[float32] // x, y and z of its acceleration
	Eps2 float32             // the softening length, squared
	N    int                 // a multiple of Group
}

// NBody computes the pull of gravity between all pairs of bodies. A work-group
// stages [Group] bodies at a time in local memory, where all its work-items read them.
// Launch it on N work-items, in work-groups of Group.
func NBody(it *emu.Item, a NBodyArgs) {
	sx := emu.Local[float32](it, "sx", Group)
	sy := emu.Local[float32](it, "sy", Group)
	sz := emu.Local[float32](it, "sz", Group)
	sm := emu.Local[float32](it, "sm", Group)
	i, l := it.GlobalID(0), it.LocalID(0)
	x, y, z := a.Body.At(4*i), a.Body.At(4*i+1), a.Body.At(4*i+2)

	var ax, ay, az float32
	for t := 0; t < a.N; t += Group {
		j := 4 * (t + l)
		sx.Set(l, a.Body.At(j))
		sy.Set(l, a.Body.At(j+1))
		sz.Set(l, a.Body.At(j+2))
		sm.Set(l, a.Body.At(j+3))
		it.Barrier()
		for k := range Group {
			dx, dy, dz := sx.At(k)-x, sy.At(k)-y, sz.At(k)-z
			r2 := float32(dx*dx) + float32(dy*dy) + float32(dz*dz) + a.Eps2
			f := sm.At(k) / (r2 * ckmath.Sqrt(r2))
			ax += float32(f * dx)
			ay += float32(f * dy)
			az += float32(f * dz)
		}
		it.Barrier()
	}
	a.Acc.Set(3*i, ax)
	a.Acc.Set(3*i+1, ay)
	a.Acc.Set(3*i+2, az)
}
