package starter

import (
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
)

func TestScale(t *testing.T) {
	const n = 1000
	in := make([]float32, n)
	for i := range in {
		in[i] = float32(i)
	}
	args := ScaleArgs{In: emu.BufferOf(in), Out: emu.NewBuffer[float32](n), By: 2, N: n}
	r := grid.Cover(grid.Create1D(n), grid.Create1D(64))

	// A race, an access out of bounds or a read of unwritten memory is an error.
	if _, err := emu.Launch(t.Context(), emu.Reference{}, Scale, r, args); err != nil {
		t.Fatal(err)
	}
	for i, got := range args.Out.Data() {
		if want := 2 * in[i]; got != want {
			t.Fatalf("Out[%d] is %v, want %v", i, got, want)
		}
	}
}
