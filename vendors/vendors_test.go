package vendors

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestDetection(t *testing.T) {
	for _, c := range []struct {
		name, vendor, deviceVendor string
		want                       Vendor
	}{
		{"NVIDIA CUDA", "NVIDIA Corporation", "NVIDIA Corporation", NVIDIA},
		{"AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "Advanced Micro Devices, Inc.", AMD},
		{"AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "GenuineIntel", AMD},
		{"Intel(R) OpenCL Graphics", "Intel(R) Corporation", "Intel(R) Corporation", Intel},
		{"Intel(R) OpenCL", "Intel(R) Corporation", "Intel(R) Corporation", Intel},
		{"Intel(R) FPGA Emulation Platform for OpenCL(TM)", "Intel(R) Corporation", "Intel(R) Corporation", Intel},
		{"Intel Gen OCL Driver", "Intel", "Intel", Intel},
		{"Portable Computing Language", "The pocl project", "GenuineIntel", Generic},
		{"Portable Computing Language", "The pocl project", "ARM", Generic},
		{"Oclgrind", "Oclgrind", "Oclgrind", Generic},
		{"Oclgrind", "University of Bristol", "University of Bristol", Generic},
		{"Clover", "Mesa", "AMD", Generic},
		{"rusticl", "Mesa/X.org", "Intel", Generic},
		{"Apple", "Apple", "AMD", Generic},
		{"ARM Platform", "ARM", "ARM", Generic},
		{"QUALCOMM Snapdragon(TM)", "QUALCOMM", "QUALCOMM", Generic},
		{"OpenCLOn12", "Microsoft", "Microsoft", Generic},
		{"clvk", "clvk", "NVIDIA Corporation", Generic},
		{"", "", "", Generic},
		{"", "nvidia, amd and intel", "", NVIDIA},
	} {
		p := Platform{Name: c.name, Vendor: c.vendor, Devices: []Device{{Vendor: c.deviceVendor}}}
		if got := DetectVendor(p); got != c.want || IsVendorSupported(got) != (got != Generic) || VendorName(p) != AdapterFor(p).VendorName() {
			t.Errorf("%v is %v", p, got)
		}
	}
}

func TestAdapters(t *testing.T) {
	gpu := Device{Type: GPU, ComputeUnits: 96, MaxGroupSize: 1024, LocalBytes: 64 << 10, OutOfOrder: true, ExactDivision: true, Extensions: []string{"cl_khr_fp64", "cl_x"}}
	cpu := gpu
	cpu.Type, cpu.OutOfOrder, cpu.ExactDivision = CPU, false, false
	for i, want := range []struct {
		name                         string
		group, cpuGroup, local, unit int
	}{{"NVIDIA Corporation", 256, 256, 32768, 128}, {"Advanced Micro Devices, Inc.", 256, 256, 49152, 256}, {"Intel Corporation", 256, 128, 32768, 64}, {"Generic OpenCL", 100, 100, 32768, 128}} {
		a := Adapters()[i]
		if a.VendorName() != want.name || a.OptimalWorkGroupSize(gpu, 100) != want.group || a.OptimalWorkGroupSize(cpu, 100) != want.cpuGroup ||
			a.OptimalLocalMemorySize(gpu) != want.local || a.RecommendedBufferAlignment(gpu) != want.unit {
			t.Errorf("%s has the wrong sizes", want.name)
		}
		if known := a.Vendor() != Generic; a.SupportsPersistentKernels(gpu) != known || a.ApplyOptimizations(QueueProperties{}, gpu).OutOfOrder != known ||
			a.ApplyOptimizations(QueueProperties{}, cpu).OutOfOrder || a.IsExtensionReliable("cl_x", gpu) != known || a.IsExtensionReliable("cl_khr_fp16", gpu) {
			t.Errorf("%s has the wrong abilities", want.name)
		}
		if !slices.Equal(a.CompilerOptions(gpu, Exact), []string{"-cl-fp32-correctly-rounded-divide-sqrt"}) || a.CompilerOptions(cpu, Exact) != nil ||
			a.CompilerOptions(gpu, Default) != nil || !strings.HasPrefix(strings.Join(a.CompilerOptions(gpu, Fast), " "), "-cl-mad-enable") {
			t.Errorf("%s has the wrong options", want.name)
		}
		for limit := 1; limit < 300; limit++ {
			if size := a.OptimalWorkGroupSize(Device{MaxGroupSize: limit}, 256); size < 1 || size > limit {
				t.Errorf("%s chooses %d where the limit is %d", want.name, size, limit)
			}
		}
	}
	for name, want := range map[string]int{"gfx1100": 32, "gfx1030:xnack-": 32, "Radeon RX 7900 XTX": 32, "gfx90a": 64, "gfx942": 64, "Radeon RX 580": 64} {
		if got := (amd{}).SubGroupWidth(Device{Name: name}); got != want {
			t.Errorf("%s has waves of %d", name, got)
		}
	}
}

func TestPlatform(t *testing.T) {
	for version, want := range map[string][2]bool{"OpenCL 1.2 CUDA 9.2.176": {}, "OpenCL 1.1 Mesa 23.1.4": {}, "OpenCL 2.1 AMD-APP": {true}, "OpenCL 3.0 ": {true, true}, "": {}} {
		if p := (Platform{Version: version}); [2]bool{p.Supports(2, 0), p.Supports(3, 0)} != want {
			t.Error(version)
		}
	}
	p := Platform{Devices: []Device{{Name: "off", ComputeUnits: 99, ClockMHz: 9}, {Name: "a", Usable: true, Type: CPU, ComputeUnits: 4, ClockMHz: 3}, {Name: "b", Usable: true, Type: GPU, ComputeUnits: 9, ClockMHz: 1}}}
	best, _ := p.Best()
	if units, _ := p.Totals(); best.Name != "a" || units != 112 || len(p.Usable(GPU)) != 1 {
		t.Error(best, units)
	}
}

type apple struct{ Adapter }

func (apple) Vendor() Vendor            { return Apple }
func (apple) CanHandle(p Platform) bool { return p.Vendor == "Apple" }

func TestRegister(t *testing.T) {
	defer func(before []Adapter) { registry.adapters = before }(Adapters())
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if Register(apple{generic{}}); DetectVendor(Platform{Vendor: "Apple"}) != Apple || !IsVendorSupported(Apple) || IsVendorSupported(ARM) {
				t.Error("the adapter is not used")
			}
		})
	}
	group.Wait()
}
