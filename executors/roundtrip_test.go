package executors_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/driver"
)

// The executor "ptx" prints a Go kernel as CUDA, has NVIDIA's compiler build that, and emulates the PTX.
// Its results are those of the result build, and those of "ptx:checking" are the checking build's.
func init() {
	executors.Register(executors.Family{Name: "ptx", Open: openRoundTrip, Find: func() ([]executors.Found, error) { return nil, nil }})
}

func TestRoundTripThroughPTX(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles")
	}
	for _, text := range []string{"ptx", "ptx:checking"} {
		t.Run(text, func(t *testing.T) {
			runSuite(t, open(t, text), func(name string) bool { return !slices.Contains(roundTripCases, name) })
		})
	}
}

var roundTripCases = []string{"library/reduce_sum", "library/softmax", "library/hash_insert"}

func openRoundTrip(text string, options ...vendors.Option) (emu.Executor, error) {
	if _, err := toolchain.Find(); err != nil {
		return nil, errors.Join(vendors.ErrNoDevice, err)
	}
	limits := emu.CUDALimits()
	device := driver.Device{
		Name: "emulated H100", Usable: true, Subnormals: true, ExactDivision: true,
		MaxGroupSize: limits.GroupSize, MaxLocal: limits.Local, MaxGroups: limits.Groups, LocalBytes: 227 << 10, MaxBufferBytes: 1 << 30,
		Executor: "ptx",
		Platform: vendors.Platform{Name: "CUDA", Vendor: "NVIDIA Corporation"},
		Dialect:  driver.Dialect{Language: emu.CUDA},
	}
	return driver.Open(device, vendors.BuildOf(options...), func() (driver.Driver, error) {
		dir, err := os.MkdirTemp("", "roundtrip")
		return &emulatedGPU{dir: dir, isChecking: text == "checking", memories: [][]byte{nil}}, err
	})
}

type emulatedGPU struct {
	dir        string
	isChecking bool
	memories   [][]byte
}

func (g *emulatedGPU) Allocate(size int) (driver.Memory, error) {
	g.memories = append(g.memories, memory.Allocate(size))
	return driver.Memory(len(g.memories) - 1), nil
}

func (g *emulatedGPU) Write(to driver.Memory, offset int, data []byte) error {
	copy(g.memories[to][offset:], data)
	return nil
}

func (g *emulatedGPU) Read(from driver.Memory, offset int, data []byte) error {
	copy(data, g.memories[from][offset:])
	return nil
}

func (g *emulatedGPU) Clear(m driver.Memory, size int) error {
	clear(g.memories[m][:size])
	return nil
}

func (g *emulatedGPU) Free(m driver.Memory) error {
	g.memories[m] = nil
	return nil
}

func (g *emulatedGPU) Close() error { return os.RemoveAll(g.dir) }

func (g *emulatedGPU) Compile(code driver.Code) (driver.Kernel, error) {
	return &emulatedKernel{emulatedGPU: g, code: code, loaded: map[int]*emu.Kernel{}}, nil
}

type emulatedKernel struct {
	*emulatedGPU
	code   driver.Code
	loaded map[int]*emu.Kernel // by the size of dynamic shared memory
}

func (*emulatedKernel) Signature() ([]driver.Param, error) {
	return nil, errors.New("it takes no twins")
}

func (*emulatedKernel) Release() error { return nil }

func (k *emulatedKernel) load(sharedBytes int) (_ *emu.Kernel, err error) {
	if k.loaded[sharedBytes] != nil {
		return k.loaded[sharedBytes], nil
	}
	file := filepath.Join(k.dir, "generated.cu")
	if err := os.WriteFile(file, []byte(k.code.Source), 0o600); err != nil {
		return nil, err
	}
	build := emu.Build{Math: "exact", LocalBytes: []int{sharedBytes}}
	if k.isChecking {
		build.Options = []string{"-G"}
	}
	k.loaded[sharedBytes], err = build.Load(file, k.code.Entry)
	return k.loaded[sharedBytes], err
}

func (k *emulatedKernel) Launch(s driver.Shape, args []driver.Arg) (time.Duration, error) {
	kernel, err := k.load(s.SharedBytes)
	if err != nil {
		return 0, err
	}
	job := &emu.Job{Kernel: kernel, Output: new(strings.Builder), NoCheck: k.isChecking}
	job.Range.Local = grid.Create3D(s.Local[0], s.Local[1], s.Local[2])
	job.Range.Global = grid.Create3D(s.Groups[0]*s.Local[0], s.Groups[1]*s.Local[1], s.Groups[2]*s.Local[2])
	for i, p := range kernel.Params {
		a, isVariable := p.Default()
		switch {
		case isVariable:
		case p.IsBuffer:
			if a, err = p.ArgOf(k.memories[args[i].Memory]); err != nil {
				return 0, err
			}
		default:
			a = p.NewArg(1)
			copy(a.Bytes(), args[i].Value)
		}
		job.Args = append(job.Args, a)
	}
	report, err := job.Run(context.Background(), emu.Reference{})
	return report.Elapsed, err
}
