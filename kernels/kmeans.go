package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// KMeansArgs are the arguments of [KMeans].
type KMeansArgs struct {
	Points, Centres emu.Buffer[[4]float32]
	Nearest         emu.Buffer[int32]
	K, N            int
}

// KMeans finds the nearest of K centres to each point.
// Launch it on at least N work-items, in work-groups of any size.
func KMeans(it *emu.Item, a KMeansArgs) {
	i := it.GlobalID(0)
	if i >= a.N {
		return
	}
	point, nearest, least := a.Points.At(i), 0, float32(1e38)
	for k := range a.K {
		var distance float32
		for d, x := range a.Centres.At(k) {
			distance = ckmath.FMA(point[d]-x, point[d]-x, distance)
		}
		if distance < least {
			nearest, least = k, distance
		}
	}
	a.Nearest.Set(i, int32(nearest))
}
