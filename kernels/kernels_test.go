package kernels_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

// Each kernel is tested against a plain loop or gonum, in float64. Inputs are
// small integers wherever that makes the results exact.

func numbers(seed uint64, n int) []float64 {
	r, v := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range v {
		v[i] = float64(r.IntN(41) - 20)
	}
	return v
}

func buffer[T any](v []float64, convert func(float64) T) emu.Buffer[T] {
	data := make([]T, len(v))
	for i, x := range v {
		data[i] = convert(x)
	}
	return emu.BufferOf(data)
}

func singles(v []float64) emu.Buffer[float32] {
	return buffer(v, func(x float64) float32 { return float32(x) })
}

func launch[A any](t *testing.T, kernel func(*emu.Item, A), args A, size ...int) {
	t.Helper()
	r := grid.Cover(grid.Create1D(size[0]), grid.Create1D(kernels.Group))
	if len(size) == 2 {
		r = grid.Cover(grid.Create2D(size[0], size[1]), grid.Create2D(kernels.Tile, kernels.Tile))
	}
	launchOn(t, kernel, args, r)
}

func launchOn[A any](t *testing.T, kernel func(*emu.Item, A), args A, r grid.NDRange) {
	t.Helper()
	report, err := emu.Launch(t.Context(), emu.Reference{}, kernel, r, args)
	if err != nil || len(report.Findings) > 0 || report.Fallback != "" {
		t.Fatal(err, report.Findings, report.Fallback)
	}
}

func expect[T float32 | int32 | uint32](t *testing.T, b emu.Buffer[T], want []float64, tolerance float64) {
	t.Helper()
	if b.Len() != len(want) {
		t.Fatalf("got %d elements, want %d", b.Len(), len(want))
	}
	for i, got := range b.Data() {
		if !(math.Abs(float64(got)-want[i]) <= tolerance) {
			t.Fatalf("element %d is %v, want %v", i, got, want[i])
		}
	}
}

func TestSaxpy(t *testing.T) {
	x, y := numbers(1, 700), numbers(2, 700)
	a := kernels.SaxpyArgs{X: singles(x), Y: singles(y), A: 2.5, N: 700}
	half := func(x float64) fp16.Half { return fp16.FromFloat32(float32(x)) }
	h := kernels.SaxpyHalfArgs{X: buffer(x, half), Y: buffer(y, half), A: 2.5, N: 700}
	launch(t, kernels.Saxpy, a, 700)
	launch(t, kernels.SaxpyHalf, h, 700)
	floats.AddScaled(y, 2.5, x)
	expect(t, a.Y, y, 0)
	if !slices.Equal(h.Y.Data(), buffer(y, half).Data()) {
		t.Error("SaxpyHalf differs")
	}
}

func TestReduceSumAndScan(t *testing.T) {
	in := numbers(1, 700)
	var sums, prefixes []float64
	for part := range slices.Chunk(in, kernels.Group) {
		sums = append(sums, floats.Sum(part))
		prefixes = append(prefixes, floats.CumSum(slices.Clone(part), part)...)
	}
	r := kernels.ReduceSumArgs{In: singles(in), Partial: emu.NewBuffer[float32](3), N: 700}
	launch(t, kernels.ReduceSum, r, 700)
	expect(t, r.Partial, sums, 0)
	r.Partial = emu.NewBuffer[float32](3)
	launch(t, kernels.ShuffleSum, r, 700)
	expect(t, r.Partial, sums, 0)
	s := kernels.ScanArgs{In: singles(in), Out: emu.NewBuffer[float32](700), N: 700}
	launch(t, kernels.Scan, s, 700)
	expect(t, s.Out, prefixes, 0)
}

func TestMatmulTiled(t *testing.T) {
	const n = 64
	x, y := numbers(1, n*n), numbers(2, n*n)
	a := kernels.MatmulTiledArgs{A: singles(x), B: singles(y), C: emu.NewBuffer[float32](n * n), N: n}
	launch(t, kernels.MatmulTiled, a, n, n)
	var c mat.Dense
	c.Mul(mat.NewDense(n, n, x), mat.NewDense(n, n, y))
	expect(t, a.C, c.RawMatrix().Data, 0)
}

func TestTransposeTiled(t *testing.T) {
	const w, h = 19, 45
	in := numbers(1, w*h)
	a := kernels.TransposeTiledArgs{In: singles(in), Out: emu.NewBuffer[float32](w * h), W: w, H: h}
	launch(t, kernels.TransposeTiled, a, w, h)
	expect(t, a.Out, mat.DenseCopyOf(mat.NewDense(h, w, in).T()).RawMatrix().Data, 0)
}

func TestStencil5(t *testing.T) {
	const w, h = 35, 18
	in := mat.NewDense(h, w, numbers(1, w*h))
	want := mat.DenseCopyOf(in)
	for y := 1; y < h-1; y++ {
		for x := 1; x < w-1; x++ {
			want.Set(y, x, (in.At(y, x)+in.At(y, x-1)+in.At(y, x+1)+in.At(y-1, x)+in.At(y+1, x))/5)
		}
	}
	a := kernels.Stencil5Args{In: singles(in.RawMatrix().Data), Out: emu.NewBuffer[float32](w * h), W: w, H: h}
	launch(t, kernels.Stencil5, a, w, h)
	expect(t, a.Out, want.RawMatrix().Data, 4e-6)
}

func TestHistogram(t *testing.T) {
	in := buffer(numbers(1, 3000), func(x float64) uint8 { return uint8(int8(x)) })
	want := make([]float64, 256)
	for _, b := range in.Data() {
		want[b]++
	}
	a := kernels.HistogramArgs{In: in, Bins: emu.BufferOf(make([]uint32, 256)), N: 3000}
	launch(t, kernels.Histogram, a, 3000)
	expect(t, a.Bins, want, 0)
}

func TestMandelbrot(t *testing.T) {
	const w, h, step = 23, 17, 0.125
	want := make([]float64, w*h)
	for i := range want {
		// The map is chaotic, so this must round as the kernel does.
		for z := [2]float32{}; want[i] < 256; want[i]++ {
			xx, yy, xy := float32(z[0]*z[0]), float32(z[1]*z[1]), float32(z[0]*z[1])
			if xx+yy > 4 {
				break
			}
			z = [2]float32{xx - yy + (float32(i%w)*step - 2), xy + xy + (float32(i/w)*step - 1)}
		}
	}
	a := kernels.MandelbrotArgs{Out: emu.NewBuffer[int32](w * h), W: w, H: h, X0: -2, Y0: -1, Step: step}
	launch(t, kernels.Mandelbrot, a, w, h)
	expect(t, a.Out, want, 0)
}

func TestNBody(t *testing.T) {
	const n = 512
	body := numbers(1, 4*n)
	at := func(i int) r3.Vec { return r3.Vec{X: body[4*i], Y: body[4*i+1], Z: body[4*i+2]} }
	var want []float64
	for i := range n {
		var pull r3.Vec
		for j := range n {
			d := r3.Sub(at(j), at(i))
			pull = r3.Add(pull, r3.Scale(body[4*j+3]*math.Pow(r3.Norm2(d)+0.5, -1.5), d))
		}
		want = append(want, pull.X, pull.Y, pull.Z)
	}
	a := kernels.NBodyArgs{Body: singles(body), Acc: emu.NewBuffer[float32](3 * n), Eps2: 0.5, N: n}
	launch(t, kernels.NBody, a, n)
	expect(t, a.Acc, want, 1e-4)
}

func lookBack(groups int) kernels.LookBack {
	return kernels.LookBack{Status: emu.BufferOf(make([]uint32, groups)), Own: emu.NewBuffer[uint32](groups), Total: emu.NewBuffer[uint32](groups)}
}

func TestLookBackScanAndCompact(t *testing.T) {
	in := numbers(1, 1100)
	c := kernels.CompactArgs{In: singles(in), Out: emu.NewBuffer[float32](1100), LookBack: lookBack(5), Above: 3, N: 1100}
	launch(t, kernels.Compact, c, 1100)
	expect(t, c.Out.Slice(0, int(c.Total.At(4))), slices.DeleteFunc(slices.Clone(in), func(x float64) bool { return x <= 3 }), 0)

	floats.AddConst(20, in)
	s := kernels.LookBackScanArgs{In: buffer(in, func(x float64) uint32 { return uint32(x) }), Out: emu.NewBuffer[uint32](1100), LookBack: lookBack(5), N: 1100}
	launch(t, kernels.LookBackScan, s, 1100)
	expect(t, s.Out, floats.CumSum(in, in), 0)
}

func TestRadixPassesSort(t *testing.T) {
	in := numbers(1, 700)
	floats.AddConst(20, in)
	keys := buffer(in, func(x float64) uint32 { return uint32(x) })
	for shift := uint32(0); shift < 6; shift += 2 {
		a := kernels.RadixPassArgs{In: keys, Out: emu.NewBuffer[uint32](700), Starts: emu.BufferOf(kernels.RadixStarts(keys.Data(), shift)), Shift: shift, N: 700}
		launch(t, kernels.RadixPass, a, 700)
		keys = a.Out
	}
	slices.Sort(in)
	expect(t, keys, in, 0)
}

func softmax(in []float64, cols int) (out []float64) {
	for row := range slices.Chunk(in, cols) {
		total := floats.LogSumExp(row)
		for _, x := range row {
			out = append(out, math.Exp(x-total))
		}
	}
	return out
}

var threeRows = grid.NDRange{Global: grid.Create2D(kernels.Group, 3), Local: grid.Create1D(kernels.Group)}

func TestSoftmax(t *testing.T) {
	in := numbers(1, 3*300)
	floats.AddConst(100, in)
	a := kernels.SoftmaxArgs{In: singles(in), Out: emu.NewBuffer[float32](900), Rows: 3, Cols: 300}
	launchOn(t, kernels.Softmax, a, threeRows)
	expect(t, a.Out, softmax(in, 300), 1e-7)
}

func testRMSNorm[T fp16.Float[T]](t *testing.T, tolerance float64) {
	t.Helper()
	in, weight := numbers(1, 3*300), numbers(2, 300)
	narrow := func(x float64) T { return fp16.From[T](float32(x)) }
	a := kernels.RMSNormArgs[T]{In: buffer(in, narrow), Weight: buffer(weight, narrow), Out: emu.NewBuffer[T](900), Eps: 2, Rows: 3, Cols: 300}
	launchOn(t, kernels.RMSNorm[T], a, threeRows)
	for i, got := range a.Out.Data() {
		row := in[i/300*300:][:300]
		if want := in[i] * weight[i%300] / math.Sqrt(floats.Dot(row, row)/300+2); !(math.Abs(got.Float64()-want) <= tolerance*math.Abs(want)) {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
}

func TestRMSNorm(t *testing.T) {
	testRMSNorm[fp16.Half](t, 0x1.01p-11)
	testRMSNorm[fp16.BFloat16](t, 0x1.01p-8)
}

func TestAttention(t *testing.T) {
	const n, d = 48, kernels.Tile
	q, k, v := numbers(1, n*d), numbers(2, n*d), numbers(3, n*d)
	a := kernels.AttentionArgs{Q: singles(q), K: singles(k), V: singles(v), Out: emu.NewBuffer[float32](n * d), Scale: 0x1p-8, N: n}
	launch(t, kernels.Attention, a, d, n)
	var scores, want mat.Dense
	scores.Mul(mat.NewDense(n, d, q), mat.NewDense(n, d, k).T())
	scores.Scale(0x1p-8, &scores)
	want.Mul(mat.NewDense(n, n, softmax(scores.RawMatrix().Data, n)), mat.NewDense(n, d, v))
	expect(t, a.Out, want.RawMatrix().Data, 2e-5)
}

func TestExamplesAreClean(t *testing.T) {
	for _, entry := range kernels.Library() {
		for _, size := range []int{1, entry.Small} {
			job, err := entry.Example(size)
			if err != nil {
				t.Fatal(err)
			}
			job.Denied = []emu.Kind{emu.SameValueWrite, emu.OrderDependent, emu.Conversion, emu.Overflow}
			variants := emu.Seeds(3)
			if entry.Name != "shuffle_sum" {
				variants = append(variants, emu.Widths()...)
			}
			if differences, err := (emu.Reference{}).Sweep(t.Context(), job, variants...); err != nil || differences != nil {
				t.Errorf("%s at size %d: %v %v", entry.Name, size, err, differences)
			}
		}
	}
}

func TestQuantizeAndMatVec(t *testing.T) {
	const rows, cols = 9, 96
	weights, x := numbers(1, rows*cols), numbers(2, cols)
	clear(weights[:kernels.BlockSize])
	q := kernels.QuantizeArgs{In: singles(weights), Out: emu.NewBuffer[kernels.Block](rows * cols / kernels.BlockSize), N: rows*cols - 3}
	launch(t, kernels.Quantize, q, q.N)
	clear(weights[q.N:])
	var rounded []float64
	for part := range slices.Chunk(weights, kernels.BlockSize) {
		block, scale := q.Out.At(len(rounded)/kernels.BlockSize), floats.Norm(part, math.Inf(1))/127
		if block.Scale != fp16.FromFloat64(scale) {
			t.Fatalf("the scale is %v, want %v", block.Scale, scale)
		}
		for j, quant := range block.Quants {
			if math.Abs(float64(quant)*scale-part[j]) > 0.5001*scale {
				t.Fatalf("%v became %d times %v", part[j], quant, scale)
			}
			rounded = append(rounded, float64(quant)*block.Scale.Float64())
		}
	}
	m := kernels.QuantizedMatVecArgs{Matrix: q.Out, X: singles(x), Y: emu.NewBuffer[float32](rows), Rows: rows, Cols: cols}
	launch(t, kernels.QuantizedMatVec, m, rows)
	var y mat.VecDense
	y.MulVec(mat.NewDense(rows, cols, rounded), mat.NewVecDense(cols, x))
	expect(t, m.Y, y.RawVector().Data, 1e-3)
}

func TestHashInsert(t *testing.T) {
	keys := buffer(numbers(1, 700), func(x float64) uint32 { return uint32(x*x*x) | 1<<20 })
	want := map[uint32]uint32{}
	for _, key := range keys.Data() {
		want[key]++
	}
	for _, slots := range []int{64, len(want), 30} {
		table := make([]kernels.Slot, slots)
		a := kernels.HashInsertArgs{Keys: keys, Table: emu.BufferOf(table), Dropped: emu.BufferOf([]uint32{0}), N: 700}
		launch(t, kernels.HashInsert, a, 700)
		left := maps.Clone(want)
		for i, slot := range table {
			if slot.Count != left[slot.Key] {
				t.Fatalf("slot %d of %d is %v, want a count of %d", i, slots, slot, left[slot.Key])
			}
			delete(left, slot.Key)
			for at := kernels.HomeSlot(slot.Key, slots); slot.Key != 0 && at != i; at = (at + 1) % slots {
				if table[at].Key == 0 {
					t.Fatalf("a search for %d would stop at slot %d", slot.Key, at)
				}
			}
		}
		var dropped uint32
		for _, count := range left {
			dropped += count
		}
		if len(left) != max(len(want)-slots, 0) || a.Dropped.At(0) != dropped {
			t.Errorf("%d slots lack %d keys that came %d times, and %d were dropped", slots, len(left), dropped, a.Dropped.At(0))
		}
	}
}

// TestConjugateGradient takes steps until the estimate is the solution that gonum finds.
func TestConjugateGradient(t *testing.T) {
	const n = 300
	matrix, b := mat.NewDense(n, n, nil), numbers(1, n)
	starts := []int32{0}
	var columns []int32
	var values []float32
	for row := range n {
		for offset, value := range map[int]float64{0: 5 + float64(row%3), 1: -1, n - 1: -1, n / 2: 2} {
			matrix.Set(row, (row+offset)%n, value)
			columns, values = append(columns, int32((row+offset)%n)), append(values, float32(value))
		}
		starts = append(starts, int32(len(columns)))
	}
	a := kernels.ConjugateGradientArgs{
		Starts: emu.BufferOf(starts), Columns: emu.BufferOf(columns), Values: emu.BufferOf(values),
		X: emu.BufferOf(make([]float32, n)), R: singles(b), P: singles(b), Partial: emu.NewBuffer[float32](6), N: n,
	}
	for range 25 {
		launch(t, kernels.ConjugateGradient, a, n)
	}
	var want mat.VecDense
	if err := want.SolveVec(matrix, mat.NewVecDense(n, b)); err != nil {
		t.Fatal(err)
	}
	expect(t, a.X, want.RawVector().Data, 1e-4)
}
