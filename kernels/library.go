package kernels

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
	"github.com/gridemu/gridemu/grid"
)

// maxExample limits the work-items of an example, whose data is in proportion.
const maxExample = 1 << 30

// Entry is a library kernel with an example launch.
type Entry struct {
	Name    string
	Summary string
	// Extent names, for each axis, the argument that a launch must cover.
	// An axis with no name has one work-group.
	Extent []string
	// Local is the size of a work-group.
	Local grid.WorkDimensions
	// Small is a size for a quick example.
	Small int

	job func(size int, r grid.NDRange) (*emu.Job, error)
}

// Kernel returns the kernel in the form that a job takes.
func (e Entry) Kernel() *emu.Kernel {
	job, err := e.job(0, grid.NDRange{})
	if err != nil {
		panic(err) // every library kernel has valid arguments
	}
	return job.Kernel
}

// Cover returns the range for a launch, given the value of each argument of Extent.
func (e Entry) Cover(value func(name string) int) grid.NDRange {
	size := [3]int{1, 1, 1}
	for axis, name := range e.Extent {
		if name != "" {
			size[axis] = max(1, value(name))
		}
	}
	return grid.Cover(grid.Create3D(size[0], size[1], size[2]), e.Local)
}

// Example returns a launch on fixed random data, with each argument of Extent
// set to size. Some kernels round that up to whole work-groups.
func (e Entry) Example(size int) (*emu.Job, error) {
	r := e.Cover(func(string) int { return size })
	if items, err := r.Global.TotalWorkItems(); size < 1 || err != nil || items > maxExample {
		return nil, fmt.Errorf("an example of size %d is outside the limit of 1 to 2^30 work-items", size)
	}
	return e.job(size, r)
}

// Library returns all the kernels.
func Library() []Entry {
	line, square := grid.Create1D(Group), grid.Create2D(Tile, Tile)
	n, nn, wh := []string{"N"}, []string{"N", "N"}, []string{"W", "H"}
	rows := []string{"", "Rows"}
	return []Entry{
		{"saxpy", "y = a*x + y", n, line, 1000, example(Saxpy, func(n, _ int) SaxpyArgs {
			return SaxpyArgs{X: floats(1, n), Y: floats(2, n), A: 1.5, N: n}
		})},
		{"reduce_sum", "tree sum of each work-group's elements", n, line, 1000, example(ReduceSum, sumExample)},
		{"scan", "prefix sums within each work-group", n, line, 1000, example(Scan, func(n, _ int) ScanArgs {
			return ScanArgs{In: floats(1, n), Out: emu.NewBuffer[float32](n), N: n}
		})},
		{"matmul_tiled", "matrix product through local tiles", nn, square, 32, example(MatmulTiled, func(_, n int) MatmulTiledArgs {
			return MatmulTiledArgs{A: floats(1, n*n), B: floats(2, n*n), C: emu.NewBuffer[float32](n * n), N: n}
		})},
		{"transpose_tiled", "matrix transpose through a padded local tile", wh, square, 24, example(TransposeTiled, func(n, _ int) TransposeTiledArgs {
			return TransposeTiledArgs{In: floats(1, n*n), Out: emu.NewBuffer[float32](n * n), W: n, H: n}
		})},
		{"stencil5", "five-point average", wh, square, 24, example(Stencil5, func(n, _ int) Stencil5Args {
			return Stencil5Args{In: floats(1, n*n), Out: emu.NewBuffer[float32](n * n), W: n, H: n}
		})},
		{"histogram", "byte counts by local and global atomics", n, line, 1000, example(Histogram, func(n, _ int) HistogramArgs {
			bytes := random(1, n, func(f float32) uint8 { return uint8(f * 256) })
			return HistogramArgs{In: bytes, Bins: emu.BufferOf(make([]uint32, 256)), N: n}
		})},
		{"mandelbrot", "escape counts, with a divergent loop", wh, square, 24, example(Mandelbrot, func(n, _ int) MandelbrotArgs {
			return MandelbrotArgs{Out: emu.NewBuffer[int32](n * n), W: n, H: n, X0: -2, Y0: -1.5, Step: 3 / float32(n)}
		})},
		{"nbody", "all-pairs gravity", n, line, 256, example(NBody, func(_, n int) NBodyArgs {
			return NBodyArgs{Body: floats(1, 4*n), Acc: emu.NewBuffer[float32](3 * n), Eps2: 0.01, N: n}
		})},
		{"saxpy_half", "saxpy on 16-bit storage", n, line, 1000, example(SaxpyHalf, func(n, _ int) SaxpyHalfArgs {
			return SaxpyHalfArgs{X: random(1, n, fp16.FromFloat32), Y: random(2, n, fp16.FromFloat32), A: 1.5, N: n}
		})},
		{"shuffle_sum", "sum of each work-group's elements, by shuffles", n, line, 1000, example(ShuffleSum, sumExample)},
		{"lookback_scan", "prefix sums across work-groups, by decoupled look-back", n, line, 3000, example(LookBackScan, func(n, whole int) LookBackScanArgs {
			return LookBackScanArgs{In: random(1, n, below(100)), Out: emu.NewBuffer[uint32](n), LookBack: newLookBack(whole / Group), N: n}
		})},
		{"compact", "the elements above a threshold, in order", n, line, 3000, example(Compact, func(n, whole int) CompactArgs {
			return CompactArgs{In: floats(1, n), Out: emu.BufferOf(emu.NewBuffer[float32](n).Data()), LookBack: newLookBack(whole / Group), Above: 0.5, N: n}
		})},
		{"radix_pass", "one stable pass of a radix sort", n, line, 1000, example(RadixPass, func(n, _ int) RadixPassArgs {
			keys := random(1, n, below(1<<24))
			return RadixPassArgs{In: keys, Out: emu.NewBuffer[uint32](n), Starts: emu.BufferOf(RadixStarts(keys.Data(), 2)), Shift: 2, N: n}
		})},
		{"softmax", "softmax of each row", rows, line, 4, example(Softmax, func(n, _ int) SoftmaxArgs {
			return SoftmaxArgs{In: floats(1, n*exampleCols), Out: emu.NewBuffer[float32](n * exampleCols), Rows: n, Cols: exampleCols}
		})},
		{"rmsnorm_half", "RMS normalisation of each row, on halves", rows, line, 4, example(RMSNorm[fp16.Half], normExample[fp16.Half])},
		{"rmsnorm_bfloat16", "the same on bfloat16s", rows, line, 4, example(RMSNorm[fp16.BFloat16], normExample[fp16.BFloat16])},
		{"attention", "attention by tiles, with a running softmax", []string{"", "N"}, square, 32, example(Attention, func(_, n int) AttentionArgs {
			return AttentionArgs{Q: floats(1, n*Tile), K: floats(2, n*Tile), V: floats(3, n*Tile), Out: emu.NewBuffer[float32](n * Tile), Scale: 0.25, N: n}
		})},
		{"gather", "a lookup of each index in a table", n, line, 1000, example(Gather, func(n, _ int) GatherArgs {
			return GatherArgs{In: floats(1, exampleTable), Index: random(2, n, indexBelow(exampleTable)), Out: emu.NewBuffer[float32](n), N: n}
		})},
		{"spmv", "sparse matrix times vector, by rows", n, line, 1000, example(SpMV, func(n, _ int) SpMVArgs {
			var size int32
			starts := random(1, n+1, func(f float32) int32 { size += int32(f * 16); return size })
			return SpMVArgs{starts, random(2, int(size), indexBelow(exampleTable)), floats(3, int(size)), floats(4, exampleTable), emu.NewBuffer[float32](n), n}
		})},
		{"bitonic_sort", "a sort within each work-group", n, line, 1000, example(BitonicSort, func(n, _ int) BitonicSortArgs {
			return BitonicSortArgs{Keys: random(1, n, below(1<<24)), N: n}
		})},
		{"binary_search", "the place of each key in a sorted table", n, line, 1000, example(BinarySearch, func(n, _ int) BinarySearchArgs {
			sorted := floats(1, exampleTable)
			slices.Sort(sorted.Data())
			return BinarySearchArgs{Sorted: sorted, Keys: floats(2, n), Out: emu.NewBuffer[int32](n), Len: exampleTable, N: n}
		})},
		{"collatz", "Collatz's steps, with a divergent loop of 64-bit integers", n, line, 300, example(Collatz, func(n, _ int) CollatzArgs {
			return CollatzArgs{Steps: emu.NewBuffer[int32](n), N: n}
		})},
		{"philox", "random numbers from a counter", n, line, 1000, example(Philox, func(n, _ int) PhiloxArgs {
			return PhiloxArgs{Out: emu.NewBuffer[uint32](2 * n), Key: 7, N: n}
		})},
		{"blur", "a five by five average of bytes", wh, square, 24, example(Blur, func(n, _ int) BlurArgs {
			return BlurArgs{In: random(1, n*n, func(f float32) uint8 { return uint8(f * 256) }), Out: emu.NewBuffer[uint8](n * n), W: n, H: n}
		})},
		{"kmeans", "the nearest centre to each point", n, line, 300, example(KMeans, func(n, _ int) KMeansArgs {
			return KMeansArgs{Points: points(1, n), Centres: points(2, 32), Nearest: emu.NewBuffer[int32](n), K: 32, N: n}
		})},
		{"gelu", "an activation with a hyperbolic tangent", n, line, 1000, example(GELU, func(n, _ int) GELUArgs {
			return GELUArgs{In: random(1, n, between(-4, 4)), Out: emu.NewBuffer[float32](n), N: n}
		})},
		{"black_scholes", "prices of options, with a logarithm, an exponential and erf", n, line, 1000, example(BlackScholes, func(n, _ int) BlackScholesArgs {
			return BlackScholesArgs{random(1, n, between(5, 30)), random(2, n, between(1, 100)), random(3, n, between(0.25, 10)), emu.NewBuffer[float32](n), 0.02, 0.3, n}
		})},
		{"quantize", "blocks of 32 bytes with a half scale, written by fields", n, line, 1000, example(Quantize, func(n, _ int) QuantizeArgs {
			return QuantizeArgs{In: random(1, n, between(-4, 4)), Out: emu.NewBuffer[Block]((n + BlockSize - 1) / BlockSize), N: n}
		})},
		{"quantized_matvec", "a matrix of such blocks times a vector, through views", []string{"Rows"}, line, 100, example(QuantizedMatVec, matVecExample)},
		{"hash_insert", "counts of keys in a hash table, by compare-and-swap on a field", n, line, 1000, example(HashInsert, hashExample)},
		{"conjugate_gradient", "one step of a linear solver, with grid barriers", n, line, 1000, example(ConjugateGradient, gradientExample)},
	}
}

// The lengths of an example's rows, and of its tables.
const exampleCols, exampleTable = 1000, 10000

func indexBelow(limit float32) func(float32) int32 {
	return func(f float32) int32 { return int32(min(f*limit, limit-1)) }
}

func between(least, most float32) func(float32) float32 {
	return func(f float32) float32 { return least + float32(f*(most-least)) }
}

func points(seed uint64, n int) emu.Buffer[[4]float32] {
	data := emu.NewBuffer[[4]float32](n).Data()
	for i, x := range floats(seed, 4*n).Data() {
		data[i/4][i%4] = x
	}
	return emu.BufferOf(data)
}

func sumExample(n, whole int) ReduceSumArgs {
	return ReduceSumArgs{In: floats(1, n), Partial: emu.NewBuffer[float32](whole / Group), N: n}
}

func normExample[T fp16.Float[T]](n, _ int) RMSNormArgs[T] {
	in, weight := random(1, n*exampleCols, fp16.From[T]), random(2, exampleCols, fp16.From[T])
	return RMSNormArgs[T]{In: in, Weight: weight, Out: emu.NewBuffer[T](n * exampleCols), Eps: 1e-5, Rows: n, Cols: exampleCols}
}

func matVecExample(rows, _ int) QuantizedMatVecArgs {
	const blocks = 4
	matrix := random(1, rows*blocks, func(f float32) (b Block) {
		b.Scale = fp16.FromFloat32(f / 127)
		for j := range b.Quants {
			b.Quants[j] = int8(int(f*(1<<24)) * (2*j + 1) >> 8)
		}
		return b
	})
	return QuantizedMatVecArgs{
		Matrix: matrix,
		X:      floats(2, blocks*BlockSize),
		Y:      emu.NewBuffer[float32](rows),
		Rows:   rows,
		Cols:   blocks * BlockSize,
	}
}

// hashExample has keys that repeat, and collide only with those already in the
// table. So the result is the same in any order.
func hashExample(n, _ int) HashInsertArgs {
	const slots = 1024
	table := make([]Slot, slots)
	var keys []uint32
	wanted := map[int]bool{}
	for key := uint32(1); key <= slots; key++ {
		pair := HomeSlot(key, slots) &^ 1
		if wanted[pair] {
			continue
		}
		wanted[pair] = true
		keys = append(keys, key)
		if HomeSlot(key, slots) == pair {
			table[pair] = Slot{Key: slots + key, Count: 1}
		}
	}
	pick := func(f float32) uint32 { return keys[int(f*float32(len(keys)))%len(keys)] }
	return HashInsertArgs{
		Keys:    random(1, n, pick),
		Table:   emu.BufferOf(table),
		Dropped: emu.BufferOf(make([]uint32, 1)),
		N:       n,
	}
}

// gradientExample has 3 on the diagonal of its matrix, and -1 beside it.
func gradientExample(n, whole int) ConjugateGradientArgs {
	starts := []int32{0}
	var columns []int32
	var values []float32
	for row := range n {
		for column := max(row-1, 0); column < min(row+2, n); column++ {
			columns = append(columns, int32(column))
			values = append(values, [...]float32{-1, 3, -1}[column-row+1])
		}
		starts = append(starts, int32(len(columns)))
	}
	return ConjugateGradientArgs{
		Starts:  emu.BufferOf(starts),
		Columns: emu.BufferOf(columns),
		Values:  emu.BufferOf(values),
		X:       emu.BufferOf(make([]float32, n)),
		R:       floats(1, n),
		P:       floats(1, n),
		Partial: emu.NewBuffer[float32](3 * whole / Group),
		N:       n,
	}
}

func newLookBack(groups int) LookBack {
	return LookBack{emu.BufferOf(make([]uint32, groups)), emu.NewBuffer[uint32](groups), emu.NewBuffer[uint32](groups)}
}

func below(limit float32) func(float32) uint32 {
	return func(f float32) uint32 { return uint32(f * limit) }
}

// example joins a kernel to a maker of its arguments, which is given the size
// as it was asked for, and rounded up to whole work-groups.
func example[A any](kernel func(*emu.Item, A), args func(size, whole int) A) func(int, grid.NDRange) (*emu.Job, error) {
	return func(size int, r grid.NDRange) (*emu.Job, error) {
		return emu.NewJob(kernel, r, args(size, max(r.Global.X, r.Global.Y)))
	}
}

// random returns n elements made from numbers in [0, 1).
func random[T any](seed uint64, n int, convert func(float32) T) emu.Buffer[T] {
	source, buffer := rand.NewPCG(seed, 0), emu.NewBuffer[T](n)
	data := buffer.Data()
	for i := range data {
		data[i] = convert(float32(source.Uint64()>>40) / (1 << 24))
	}
	return buffer
}

func floats(seed uint64, n int) emu.Buffer[float32] {
	return random(seed, n, func(f float32) float32 { return f })
}
