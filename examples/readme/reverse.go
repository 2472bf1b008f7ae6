// Package readme has the README's kernel.
package readme

import "github.com/gridemu/gridemu/emu"

// ReverseArgs are the arguments of [Reverse].
type ReverseArgs struct {
	Data emu.Buffer[int32]
}

// Reverse turns each work-group's part of Data back to front.
func Reverse(it *emu.Item, a ReverseArgs) {
	i, l, n := it.GlobalID(0), it.LocalID(0), it.LocalSize(0)
	s := emu.Local[int32](it, "s", n)
	s.Set(l, a.Data.At(i))
	it.Barrier()
	a.Data.Set(i, s.At(n-1-l))
}
