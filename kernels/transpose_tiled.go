package kernels

import "github.com/gridemu/gridemu/emu"

// TransposeTiledArgs are the arguments of [TransposeTiled].
type TransposeTiledArgs struct {
	In   emu.Buffer[float32] // H rows of W
	Out  emu.Buffer[float32] // W rows of H
	W, H int
}

// TransposeTiled transposes In. It turns each tile in local memory, so that
// neighbouring work-items both read and write neighbouring global elements.
// Launch it on W by H work-items rounded up to whole work-groups of [Tile] by Tile.
func TransposeTiled(it *emu.Item, a TransposeTiledArgs) {
	const pitch = Tile + 1 // the spare column spreads each column over the memory banks
	tile := emu.Local[float32](it, "tile", Tile*pitch)
	lx, ly := it.LocalID(0), it.LocalID(1)
	x0, y0 := it.GroupID(0)*Tile, it.GroupID(1)*Tile

	if x0+lx < a.W && y0+ly < a.H {
		tile.Set(ly*pitch+lx, a.In.At((y0+ly)*a.W+x0+lx))
	}
	it.Barrier()
	if y0+lx < a.H && x0+ly < a.W {
		a.Out.Set((x0+ly)*a.H+y0+lx, tile.At(lx*pitch+ly))
	}
}
