//go:build linux

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"reflect"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gridemu/gridemu/internal/timing"
	"github.com/gridemu/gridemu/kernels"
)

//go:embed kernels.cl
var source string

// call makes an OpenCL call. It looks the name up in the whole process, where
// Oclgrind's preloaded library comes first.
//
//go:uintptrescapes
func call(name string, args ...uintptr) uintptr {
	function, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err != nil {
		log.Fatal(err)
	}
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

//go:uintptrescapes
func do(name string, args ...uintptr) {
	if status := int32(call(name, args...)); status != 0 {
		log.Fatalf("%s: status %d", name, status)
	}
}

//go:uintptrescapes
func create(name string, args ...uintptr) uintptr {
	handle := call(name, append(args, 0)...)
	if handle == 0 {
		log.Fatalf("%s failed", name)
	}
	return handle
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

// runAsPeer prints the sample of one kernel of kernels.cl on the first OpenCL device.
func runAsPeer(name string, size int) error {
	const allDevices, readWriteCopy = 0xFFFFFFFF, 0x21
	runtime.LockOSThread()
	if _, err := purego.Dlopen("libOpenCL.so.1", purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
		return err
	}
	library := kernels.Library()
	i := slices.IndexFunc(library, func(e kernels.Entry) bool { return e.Name == name })
	if i < 0 {
		return fmt.Errorf("no kernel %s", name)
	}
	job, err := library[i].Example(size)
	if err != nil {
		return err
	}

	var platform, device uintptr
	do("clGetPlatformIDs", 1, uintptr(unsafe.Pointer(&platform)), 0)
	do("clGetDeviceIDs", platform, allDevices, 1, uintptr(unsafe.Pointer(&device)), 0)
	context := create("clCreateContext", 0, 1, uintptr(unsafe.Pointer(&device)), 0, 0)
	queue := create("clCreateCommandQueue", context, device, 0)
	text := cString(source)
	program := create("clCreateProgramWithSource", context, 1, uintptr(unsafe.Pointer(&text)), 0)
	do("clBuildProgram", program, 1, uintptr(unsafe.Pointer(&device)), uintptr(unsafe.Pointer(cString("-cl-fp32-correctly-rounded-divide-sqrt"))), 0, 0)
	kernel := create("clCreateKernel", program, uintptr(unsafe.Pointer(cString(name))))
	buffers := make([]uintptr, len(job.Args))
	for i, a := range job.Args {
		data := a.Bytes()
		if a.IsBuffer {
			buffers[i] = create("clCreateBuffer", context, readWriteCopy, uintptr(len(data)), uintptr(unsafe.Pointer(&data[0])))
			do("clSetKernelArg", kernel, uintptr(i), 8, uintptr(unsafe.Pointer(&buffers[i])))
			continue
		}
		if a.Type.Kind() == reflect.Int {
			data = data[:4]
		}
		do("clSetKernelArg", kernel, uintptr(i), uintptr(len(data)), uintptr(unsafe.Pointer(&data[0])))
	}
	global, local := job.Range.Global.Axes(), job.Range.Local.Axes()
	launch := func() (time.Duration, error) {
		start := time.Now()
		do("clEnqueueNDRangeKernel", queue, kernel, uintptr(job.Range.Global.Dimensions()), 0, uintptr(unsafe.Pointer(&global)), uintptr(unsafe.Pointer(&local)), 0, 0, 0)
		do("clFinish", queue)
		return time.Since(start), nil
	}

	_, _ = launch() // the warm-up
	for i, buffer := range buffers {
		if data := job.Args[i].Bytes(); buffer != 0 {
			do("clEnqueueReadBuffer", queue, buffer, 1, 0, uintptr(len(data)), uintptr(unsafe.Pointer(&data[0])), 0, 0, 0)
		}
	}
	median, _, err := timing.Median(0, launch)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(sample{median, digest(job)})
}
