package cuda

import (
	"testing"

	"github.com/gridemu/gridemu/vendors/internal/leaktest"
)

func TestHandlesAreFreed(t *testing.T) {
	leaktest.Run(t, library, map[string]int64{
		"cuDevicePrimaryCtxRetain": 1, "cuEventCreate": 1, "cuMemAlloc_v2": 1, "cuModuleLoadData": 1,
		"cuDevicePrimaryCtxRelease_v2": -1, "cuEventDestroy_v2": -1, "cuMemFree_v2": -1, "cuModuleUnload": -1,
	}, func() (*Executor, error) { return Open(0) }, false)
}
