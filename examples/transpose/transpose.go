// Package transpose has three ways to transpose a matrix, for docs/profile.md.
// Launch each on N by N work-items, in work-groups of 32 by 32.
package transpose

import "github.com/gridemu/gridemu/emu"

// Args are the arguments of each kernel.
type Args struct {
	In, Out emu.Buffer[float32]
	N       int
}

// Naive reads rows and writes columns.
func Naive(it *emu.Item, a Args) {
	x, y := it.GlobalID(0), it.GlobalID(1)
	a.Out.Set(x*a.N+y, a.In.At(y*a.N+x))
}

// Tiled turns each tile in local memory, where a column lies in one bank.
func Tiled(it *emu.Item, a Args) { throughTile(it, a, 32) }

// Padded spreads each column over all the banks.
func Padded(it *emu.Item, a Args) { throughTile(it, a, 33) }

func throughTile(it *emu.Item, a Args, pitch int) {
	tile := emu.Local[float32](it, "tile", 32*pitch)
	x, y := it.LocalID(0), it.LocalID(1)
	left, top := it.GroupID(0)*32, it.GroupID(1)*32
	tile.Set(y*pitch+x, a.In.At((top+y)*a.N+left+x))
	it.Barrier()
	a.Out.Set((left+y)*a.N+top+x, tile.At(x*pitch+y))
}
