// Package starter has a GPU kernel.
package starter

import "github.com/gridemu/gridemu/emu"

// ScaleArgs are the arguments of [Scale].
type ScaleArgs struct {
	In, Out emu.Buffer[float32]
	By      float32
	N       int
}

// Scale multiplies the N elements of In. Launch it on at least N work-items.
func Scale(it *emu.Item, a ScaleArgs) {
	if i := it.GlobalID(0); i < a.N {
		a.Out.Set(i, a.By*a.In.At(i))
	}
}
