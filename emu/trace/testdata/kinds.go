package kinds

import (
	"fmt"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
)

type Point struct {
	X     float32
	Alive bool
}

type Args struct {
	Points emu.Buffer[Point]
	Count  emu.Buffer[int64]
}

func halve(x float32) float32 {
	half := x / 2
	return half
}

// </script><img src=x onerror="document.body.dataset.state='hacked'"> stays text.
func Kinds(it *emu.Item, a Args) {
	i := it.GlobalID(0)
	s := emu.Local[fp16.Half](it, "<b>\"s\"</b>", 2)
	h := fp16.FromFloat32(halve(float32(3 + i)))
	s.Set(i, h)
	it.Barrier()
	if i == 0 {
	} else {
		fmt.Println("</script>", s.At(0).Float32())
	}
	var pair [2]float32
	pair[i] = float32(i) / pair[0]
	a.Points.Set(i, Point{pair[i], it.Any(i > 0)})
	h = emu.ShuffleXor(it, h, 1)
	it.SubGroupBarrier()
	for n := 0; a.Points.At(i).Alive && n < i; n++ {
		emu.AtomicAdd(a.Count, 0, 1<<62+1)
	}
	switch {
	case i > 0:
		a.Count.At(2)
	}
}
