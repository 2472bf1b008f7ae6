package cuda

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/driver"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

var library = sync.OnceValues(func() (dynamic.Library, error) {
	if err := dynamic.Available(); err != nil {
		return nil, fmt.Errorf("%w: %w", vendors.ErrNoDevice, err)
	}
	file := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		file = "nvcuda.dll"
	}
	l, err := dynamic.Load([]string{file}, strings.Fields(`
		cuInit cuGetErrorName cuGetErrorString cuDriverGetVersion cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute
		cuDeviceTotalMem_v2 cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent cuCtxSynchronize
		cuMemAlloc_v2 cuMemFree_v2 cuMemcpyHtoD_v2 cuMemcpyDtoH_v2 cuMemsetD8_v2
		cuModuleLoadData cuModuleGetFunction cuModuleGetGlobal_v2 cuModuleUnload cuFuncSetAttribute cuLaunchKernel
		cuEventCreate cuEventRecord cuEventElapsedTime cuEventDestroy_v2`)...)
	if err != nil {
		return nil, fmt.Errorf("%w: CUDA cannot be loaded (%w): it needs an NVIDIA GPU, and NVIDIA's driver for it", vendors.ErrNoDevice, err)
	}
	return l, nil
})

// status is a failure of a call.
type status int32

const (
	notFound       status = 500
	outOfResources status = 701
)

func (s status) Error() string {
	var name, text *byte
	l, _ := library()
	l.Call("cuGetErrorName", uintptr(s), uintptr(unsafe.Pointer(&name)))
	l.Call("cuGetErrorString", uintptr(s), uintptr(unsafe.Pointer(&text)))
	return fmt.Sprintf("%s (%s, %d)", dynamic.GoString(text), dynamic.GoString(name), int32(s))
}

// call calls the driver, which must have loaded.
//
//go:uintptrescapes
func call(name string, args ...uintptr) error {
	l, _ := library()
	if s := status(l.Call(name, args...)); s != 0 {
		return fmt.Errorf("%s: %w", name, s)
	}
	return nil
}

// calls makes calls until one fails.
type calls struct{ err error }

//go:uintptrescapes
func (c *calls) do(name string, args ...uintptr) {
	if c.err == nil {
		c.err = call(name, args...)
	}
}

type connection struct {
	gpu
	context, start, end uintptr
}

func connect(g gpu) (*connection, error) {
	d, c := &connection{gpu: g}, new(calls)
	if c.do("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&d.context)), uintptr(g.id)); c.err != nil {
		return nil, c.err
	}
	c.do("cuCtxSetCurrent", d.context)
	c.do("cuEventCreate", uintptr(unsafe.Pointer(&d.start)), 0)
	if c.do("cuEventCreate", uintptr(unsafe.Pointer(&d.end)), 0); c.err != nil {
		_ = d.Close() // it also fails for the events that were not made
		return nil, c.err
	}
	return d, nil
}

func (d *connection) Close() error {
	return errors.Join(call("cuEventDestroy_v2", d.start), call("cuEventDestroy_v2", d.end),
		call("cuCtxSetCurrent", 0), call("cuDevicePrimaryCtxRelease_v2", uintptr(d.id)))
}

func (*connection) Allocate(size int) (m driver.Memory, err error) {
	err = call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&m)), uintptr(size))
	return m, err
}

func (*connection) Free(m driver.Memory) error { return call("cuMemFree_v2", uintptr(m)) }

func (*connection) Write(to driver.Memory, offset int, data []byte) error {
	return call("cuMemcpyHtoD_v2", uintptr(to)+uintptr(offset), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
}

func (*connection) Read(from driver.Memory, offset int, data []byte) error {
	return call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(&data[0])), uintptr(from)+uintptr(offset), uintptr(len(data)))
}

func (*connection) Clear(m driver.Memory, size int) error {
	return call("cuMemsetD8_v2", uintptr(m), 0, uintptr(size))
}

type kernel struct {
	*connection
	module, function uintptr
}

func (d *connection) Compile(code driver.Code) (driver.Kernel, error) {
	image, name, err := d.compiler.compile(code)
	if err != nil {
		return nil, err
	}
	k := &kernel{connection: d}
	if err := call("cuModuleLoadData", uintptr(unsafe.Pointer(&k.module)), uintptr(unsafe.Pointer(&image[0]))); err != nil {
		return nil, err
	}
	if err := call("cuModuleGetFunction", uintptr(unsafe.Pointer(&k.function)), k.module, uintptr(unsafe.Pointer(dynamic.CString(name)))); err != nil {
		return nil, errors.Join(err, k.Release())
	}
	return k, nil
}

func (k *kernel) Release() error { return call("cuModuleUnload", k.module) }

func (k *kernel) Variable(symbol string) (m driver.Memory, size int, err error) {
	err = call("cuModuleGetGlobal_v2", uintptr(unsafe.Pointer(&m)), uintptr(unsafe.Pointer(&size)), k.module, uintptr(unsafe.Pointer(dynamic.CString(symbol))))
	if errors.Is(err, notFound) {
		return 0, 0, nil
	}
	return m, size, err
}

func (k *kernel) Launch(s driver.Shape, args []driver.Arg) (time.Duration, error) {
	const maxDynamicShared = 8
	pointers := make([]*byte, len(args)+1)
	for i, a := range args {
		if a.Value == nil {
			a.Value = binary.LittleEndian.AppendUint64(nil, uint64(a.Memory)+uint64(a.Offset))
		}
		pointers[i] = &a.Value[0]
	}
	c := new(calls)
	if s.SharedBytes > 0 {
		c.do("cuFuncSetAttribute", k.function, maxDynamicShared, uintptr(s.SharedBytes))
	}
	var milliseconds float32
	c.do("cuEventRecord", k.start, 0)
	c.do("cuLaunchKernel", k.function, uintptr(s.Groups[0]), uintptr(s.Groups[1]), uintptr(s.Groups[2]),
		uintptr(s.Local[0]), uintptr(s.Local[1]), uintptr(s.Local[2]), uintptr(s.SharedBytes), 0, uintptr(unsafe.Pointer(&pointers[0])), 0)
	if errors.Is(c.err, outOfResources) {
		return 0, driver.Unsupported("the kernel takes too many registers for a work-group of %v", s.Local)
	}
	c.do("cuEventRecord", k.end, 0)
	c.do("cuCtxSynchronize")
	c.do("cuEventElapsedTime", uintptr(unsafe.Pointer(&milliseconds)), k.start, k.end)
	return time.Duration(float64(milliseconds) * 1e6), c.err
}
