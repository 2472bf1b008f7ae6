// Package cuda runs kernels on NVIDIA's GPUs, through CUDA's driver and NVRTC. They are
// loaded when first needed, so a program that imports this also starts without them.
package cuda

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/driver"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

// Executor is an [emu.Executor] on one GPU. It is safe for concurrent use, and must be closed.
type Executor = driver.Executor

// Platform returns the driver and its GPUs. If there are none, the error wraps
// [vendors.ErrNoDevice] and says what to install. A GPU is usable if it is [Ready].
func Platform() (vendors.Platform, error) {
	found, err := discover()
	return found.Platform, err
}

// Ready returns nil if the [Platform] has a GPU n, and an NVRTC suits it.
// Otherwise the error wraps [vendors.ErrNoDevice] and says what to install.
func Ready(n int) error {
	found, err := discover()
	if err != nil {
		return err
	}
	if n < 0 || n >= len(found.Devices) {
		return fmt.Errorf("%w is cuda:%d: CUDA has %s", vendors.ErrNoDevice, n, words.Count(len(found.Devices), "GPU"))
	}
	return found.gpus[n].unusable
}

// Open returns an executor for GPU n of the [Platform].
func Open(n int, options ...vendors.Option) (*Executor, error) {
	if err := Ready(n); err != nil {
		return nil, err
	}
	found, _ := discover()
	build, sm := vendors.BuildOf(options...), found.gpus[n].architecture
	device := driver.Device{
		Device:    found.Devices[n],
		Executor:  fmt.Sprint("cuda:", n),
		Platform:  found.Platform,
		Dialect:   driver.Dialect{Language: emu.CUDA, Lockstep: sm < volta, Architecture: int(sm)},
		MaxGroups: emu.CUDALimits().Groups,
		Options:   compilerOptions(build),
	}
	return driver.Open(device, build, func() (driver.Driver, error) { return connect(found.gpus[n]) })
}

// compilerOptions returns those for the build's arithmetic that its own do not overrule, and then its own.
func compilerOptions(b vendors.Build) []string {
	options := map[vendors.Math][]string{vendors.Exact: {"--fmad=false"}, vendors.Fast: {"--use_fast_math"}}[b.Math]
	if slices.ContainsFunc(b.Options, func(o string) bool { return strings.Contains(o, "-fmad") || strings.Contains(o, "-use_fast_math") }) {
		options = nil
	}
	return append(options, b.Options...)
}

type inventory struct {
	vendors.Platform
	driver version
	gpus   []gpu
}

// volta is the first architecture whose threads make progress independently.
const volta architecture = 70

type gpu struct {
	id           int32
	architecture architecture
	compiler     compiler
	unusable     error // why it has no compiler
}

var discover = sync.OnceValues(func() (found inventory, err error) {
	if _, err := library(); err != nil {
		return found, err
	}
	var count int32
	c := new(calls)
	c.do("cuInit", 0)
	c.do("cuDriverGetVersion", uintptr(unsafe.Pointer(&found.driver)))
	c.do("cuDeviceGetCount", uintptr(unsafe.Pointer(&count)))
	found.Platform = vendors.Platform{Name: "CUDA", Vendor: "NVIDIA Corporation", Version: found.driver.String()}
	for n := range count {
		found.add(c, n)
	}
	if c.err != nil {
		return inventory{}, fmt.Errorf("%w: %w", vendors.ErrNoDevice, c.err)
	}
	return found, nil
})

func (found *inventory) add(c *calls, n int32) {
	const groupSize, localX, clock, processors, major, minor, sharedBytes = 1, 2, 13, 16, 75, 76, 97
	var (
		id     int32
		name   [256]byte
		memory int
	)
	c.do("cuDeviceGet", uintptr(unsafe.Pointer(&id)), uintptr(n))
	c.do("cuDeviceGetName", uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(id))
	c.do("cuDeviceTotalMem_v2", uintptr(unsafe.Pointer(&memory)), uintptr(id))
	get := func(key uintptr) int {
		var value int32
		c.do("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&value)), key, uintptr(id))
		return int(value)
	}
	sm := architecture(10*get(major) + get(minor))
	chosen, unusable := layoutOf(runtime.GOOS).choose(sm, found.driver)
	found.gpus = append(found.gpus, gpu{id, sm, chosen, unusable})
	found.Devices = append(found.Devices, vendors.Device{
		Name: dynamic.Text(name[:]), Vendor: found.Vendor, Driver: found.Version, VendorID: 0x10DE, Type: vendors.GPU, Usable: unusable == nil,
		ComputeUnits: get(processors), ClockMHz: get(clock) / 1000, MaxGroupSize: get(groupSize), MaxLocal: [3]int{get(localX), get(localX + 1), get(localX + 2)},
		LocalBytes: get(sharedBytes) - 16, GlobalBytes: memory, MaxBufferBytes: memory, Subnormals: true, ExactDivision: true,
	})
}
