package kernels

import (
	"math"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// AttentionArgs are the arguments of [Attention]. Each matrix has N rows of [Tile].
type AttentionArgs struct {
	Q, K, V, Out emu.Buffer[float32]
	Scale        float32
	N            int // a multiple of Tile
}

// Attention computes softmax(Scale·Q·Kᵀ)·V without storing the scores. A
// work-group takes a tile of Q, and goes through K and V a tile at a time,
// rescaling what it has whenever it meets a greater score.
// Launch it on [Tile] by N work-items, in work-groups of Tile by Tile.
func Attention(it *emu.Item, a AttentionArgs) {
	q := emu.Local[float32](it, "q", Tile*Tile)
	k := emu.Local[float32](it, "k", Tile*Tile)
	v := emu.Local[float32](it, "v", Tile*Tile)
	scores := emu.Local[float32](it, "scores", Tile*Tile)
	x, y, l := it.LocalID(0), it.LocalID(1), it.LocalIndex()

	q.Set(l, a.Q.At(it.GlobalID(1)*Tile+x))
	most, sum, out := float32(math.Inf(-1)), float32(0), float32(0)
	for first := 0; first < a.N; first += Tile {
		k.Set(l, a.K.At(first*Tile+l))
		v.Set(l, a.V.At(first*Tile+l))
		it.Barrier()

		var dot float32
		for d := range Tile {
			dot = ckmath.FMA(q.At(y*Tile+d), k.At(x*Tile+d), dot)
		}
		scores.Set(l, dot*a.Scale)
		it.Barrier()

		before := most
		for j := range Tile {
			most = ckmath.FMax(most, scores.At(y*Tile+j))
		}
		shrink := ckmath.Exp(before - most)
		sum, out = float32(sum*shrink), float32(out*shrink)
		for j := range Tile {
			weight := ckmath.Exp(scores.At(y*Tile+j) - most)
			sum, out = sum+weight, ckmath.FMA(weight, v.At(j*Tile+x), out)
		}
		it.Barrier() // all have read v before it is replaced
	}
	a.Out.Set(it.GlobalID(1)*Tile+x, out/sum)
}
