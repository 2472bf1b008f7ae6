package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// MatmulTiledArgs are the arguments of [MatmulTiled].
type MatmulTiledArgs struct {
	A, B, C emu.Buffer[float32] // N rows of N
	N       int                 // a multiple of Tile
}

// MatmulTiled computes the matrix product C = A*B. A work-group stages a tile of
// each input in local memory, so that one global read serves [Tile] products.
// Launch it on N by N work-items, in work-groups of Tile by Tile.
func MatmulTiled(it *emu.Item, a MatmulTiledArgs) {
	ta := emu.Local[float32](it, "ta", Tile*Tile)
	tb := emu.Local[float32](it, "tb", Tile*Tile)
	col, row := it.GlobalID(0), it.GlobalID(1)
	lx, ly := it.LocalID(0), it.LocalID(1)

	var acc float32
	for t := 0; t < a.N; t += Tile {
		ta.Set(ly*Tile+lx, a.A.At(row*a.N+t+lx))
		tb.Set(ly*Tile+lx, a.B.At((t+ly)*a.N+col))
		it.Barrier() // the tiles are complete
		for k := range Tile {
			acc = ckmath.FMA(ta.At(ly*Tile+k), tb.At(k*Tile+lx), acc)
		}
		it.Barrier() // all are done with them
	}
	a.C.Set(row*a.N+col, acc)
}
