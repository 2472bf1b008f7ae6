package opencl

import (
	"testing"

	"github.com/gridemu/gridemu/vendors/internal/leaktest"
)

func TestHandlesAreFreed(t *testing.T) {
	leaktest.Run(t, library, map[string]int64{
		"clCreateContext": 1, "clCreateCommandQueue": 1, "clCreateBuffer": 1, "clCreateProgramWithSource": 1, "clCreateKernel": 1, "clEnqueueNDRangeKernel": 1,
		"clReleaseContext": -1, "clReleaseCommandQueue": -1, "clReleaseMemObject": -1, "clReleaseProgram": -1, "clReleaseKernel": -1, "clReleaseEvent": -1,
	}, func() (*Executor, error) { return Open("") }, true)
}
