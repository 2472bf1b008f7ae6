package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// SpMVArgs are the arguments of [SpMV]. The matrix is in compressed sparse rows.
type SpMVArgs struct {
	Starts, Columns emu.Buffer[int32] // row i is from Starts[i] to before Starts[i+1]
	Values, X, Y    emu.Buffer[float32]
	N               int
}

// SpMV multiplies a sparse matrix by X, with a work-item for each row.
// Launch it on at least N work-items, in work-groups of any size.
func SpMV(it *emu.Item, a SpMVArgs) {
	row := it.GlobalID(0)
	if row >= a.N {
		return
	}
	var sum float32
	for j, end := a.Starts.At(row), a.Starts.At(row+1); j < end; j++ {
		sum = ckmath.FMA(a.Values.At(int(j)), a.X.At(int(a.Columns.At(int(j)))), sum)
	}
	a.Y.Set(row, sum)
}
