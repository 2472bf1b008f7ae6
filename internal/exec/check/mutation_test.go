package check_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/check"
	"github.com/gridemu/gridemu/internal/exec/dispatch"
	"github.com/gridemu/gridemu/internal/exec/interp"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/frontend/golang"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/inexact"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/kernels"
)

func line(groups, size int) grid.NDRange {
	return grid.NDRange{Global: grid.Create1D(groups * size), Local: grid.Create1D(size)}
}

// compile translates a kernel, and lets change alter it.
func compile(t *testing.T, file, name string, change func(*ir.Kernel)) *interp.Program {
	t.Helper()
	source, err := gosrc.FromFile(file, name)
	if err != nil {
		t.Fatal(err)
	}
	k, err := golang.Translate(source, nil)
	if err != nil {
		t.Fatal(err)
	}
	if change != nil {
		change(k)
	}
	program, err := interp.Compile(k, inexact.Profile{}, false)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// bind prepares to run a program on a job's arguments.
func bind(p *interp.Program, job *emu.Job, seed uint64) (sched.Runner, sched.Config) {
	config := sched.Config{Range: job.Range.WithDefaults(), Seed: seed, Limits: dispatch.LimitsFor(0, 1)}
	var args []unsafe.Pointer
	for _, a := range job.Args {
		if args = append(args, unsafe.Pointer(unsafe.SliceData(a.Bytes()))); a.IsBuffer {
			layout, _ := dtype.LayoutOf(a.Type)
			config.Buffers = append(config.Buffers, &memory.Region{Name: a.Name, Elem: layout, Base: args[len(args)-1], Len: a.Len()})
		}
	}
	return p.Bind(args, io.Discard, &config), config
}

// TestEveryBarrierAndFenceIsMissed deletes each from each library kernel. All
// are caught, but for one that frees scratch memory which is not used again.
func TestEveryBarrierAndFenceIsMissed(t *testing.T) {
	var harmless []string
	for _, entry := range kernels.Library() {
		job, err := entry.Example(2 * entry.Small)
		if err != nil {
			t.Fatal(err)
		}
		want := job.Clone()
		if _, err := want.Run(t.Context(), emu.Reference{}); err != nil {
			t.Fatal(err)
		}
		name := job.Kernel.Name
		if name == "RMSNorm" {
			name += fmt.Sprintf("[%v]", job.Args[0].Type)
		}
		for n := 0; ; n++ {
			var deleted ir.Stmt
			program := compile(t, "../../../kernels/doc.go", name, func(k *ir.Kernel) {
				isOther := func(s ir.Stmt) bool { return !ir.Is[*ir.Barrier](s) && !ir.Is[*ir.Fence](s) }
				all := slices.DeleteFunc(slices.Collect(ir.Statements(k.Body)), isOther)
				if n < len(all) {
					deleted = all[n]
				}
				k.Body = ir.Replace(k.Body, func(b *ir.Builder, s ir.Stmt) {
					if s != deleted {
						b.Emit(s)
					}
				})
			})
			if deleted == nil {
				break
			}
			if !isCaught(t, program, job, want) {
				harmless = append(harmless, fmt.Sprint(entry.Name, " ", ir.SiteOf(deleted).Func))
			}
		}
	}
	// In conjugate_gradient a grid barrier follows three of those, and frees the memory as well.
	want := "softmax GroupReduce, rmsnorm_half GroupReduce, rmsnorm_bfloat16 GroupReduce" + strings.Repeat(", conjugate_gradient GroupReduce", 3+1)
	if got := strings.Join(harmless, ", "); got != want {
		t.Errorf("these are not missed: %s", got)
	}
}

// isCaught reports whether some schedule has a finding. If none has, all must give the right result.
func isCaught(t *testing.T, program *interp.Program, job, want *emu.Job) bool {
	t.Helper()
	for seed := range uint64(8) {
		got := job.Clone()
		run, config := bind(program, got, seed)
		if findings, err := check.Checked(run)(t.Context(), config); err != nil {
			t.Fatal(err)
		} else if len(findings) > 0 {
			return true
		}
		if !slices.EqualFunc(got.Args, want.Args, func(a, b emu.Arg) bool { return slices.Equal(a.Bytes(), b.Bytes()) }) {
			t.Errorf("%s has another result and no finding", job.Kernel.Name)
		}
	}
	return false
}
