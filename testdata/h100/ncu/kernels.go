package ncu

import "github.com/gridemu/gridemu/emu"

type Args[T any] struct {
	In, Out emu.Buffer[T]
	Stride  int
}

// Strided reads global and local memory at a stride.
func Strided[T any](it *emu.Item, a Args[T]) {
	i, l := it.GlobalID(0), it.LocalID(0)
	s := emu.Local[T](it, "s", 256)
	s.Set(l, a.In.At((i*a.Stride+1)%a.In.Len()))
	it.Barrier()
	a.Out.Set(i, s.At(l*a.Stride%256))
}

// Interleaved is a tree sum whose stride doubles.
func Interleaved(it *emu.Item, a Args[float32]) {
	l, s := it.LocalID(0), emu.Local[float32](it, "s", 256)
	s.Set(l, a.In.At(it.GlobalID(0)))
	for d := a.Stride; d < 256; d *= 2 {
		it.Barrier()
		if k := 2 * d * l; k < 256 {
			s.Set(k, s.At(k)+s.At(k+d))
		}
	}
	if l == 0 {
		a.Out.Set(it.GroupID(0), s.At(0))
	}
}

// Sometimes has lanes that read in different iterations of a loop.
func Sometimes(it *emu.Item, a Args[uint32]) {
	i, sum := it.GlobalID(0), uint32(0)
	for x, k := a.In.At(i), 0; x != 0; x, k = x>>a.Stride, k+1 {
		if x&3 == 0 {
			sum += a.In.At((i + 64*k + 32) % a.In.Len())
		}
	}
	a.Out.Set(i, sum)
}
