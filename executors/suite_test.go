package executors_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/simd"
)

func runSuite(t *testing.T, e emu.Executor, skip func(name string) bool) {
	for _, name := range conformance.Cases() {
		if strings.HasPrefix(name, "ulp/") || skip(name) || testing.Short() && !strings.HasPrefix(name, "barrier/") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			r := conformance.Suite{Executor: e}.Run(t.Context(), name)
			// A case that is handed over is skipped only if its bits are right.
			isHandedOver := r.Status() == conformance.Skipped && r.Outcomes[0].Fallback != "" && r.Outcomes[0].Outputs > 0
			isRefused := r.Status() == conformance.Skipped && name == "library/conjugate_gradient" && strings.Contains(r.String(), "grid barrier")
			if !r.OK && !isRefused && (!isHandedOver || !mayHandOver(name)) {
				t.Error(r)
			}
		})
	}
}

// mayHandOver reports whether vector code may leave a case to the reference: many work-items use what their atomics find.
func mayHandOver(name string) bool {
	return strings.HasPrefix(name, "atomic/") || name == "library/hash_insert" || simd.Executor{}.InstructionSet() == ""
}

func TestSuite(t *testing.T) {
	forEach(t, func(t *testing.T, text string) { runSuite(t, open(t, text), func(string) bool { return false }) })
}

func TestSuiteOnTheReference(t *testing.T) {
	t.Run("seeded", func(t *testing.T) { runSuite(t, emu.Reference{Seed: 7}, func(string) bool { return false }) })
	// Compiled Go leaves to the host the bits of a NaN, conversions out of range, and whether to fuse a*b + c.
	t.Run("native", func(t *testing.T) {
		runSuite(t, emu.Reference{Native: true}, func(name string) bool {
			return strings.HasPrefix(name, "float/") || strings.HasPrefix(name, "nan/") || strings.HasPrefix(name, "convert/float") || name == "ckmath/rounding"
		})
	})
}

// TestCleanUnderOclgrind runs other tests again under its race check, which prints what it finds.
func TestCleanUnderOclgrind(t *testing.T) {
	if _, err := exec.LookPath("oclgrind"); testing.Short() || err != nil && os.Getenv("CI") == "" {
		t.Skip("it needs Oclgrind, and is slow:", err)
	}
	// Unoptimised, since it lacks some of what its own optimiser makes. Without carets, its compiler prints no count of warnings.
	output, err := exec.CommandContext(t.Context(), "oclgrind", "--data-races", "--build-options", "-cl-opt-disable -fno-caret-diagnostics", os.Args[0],
		"-test.run", "^TestSuite$/./library|^TestSuite$/./sub-group/short|^TestSuite$/./barrier/(ragged|hand-off)|^TestRandom", "-executors", "opencl:oclgrind").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "PASS") {
		t.Errorf("%v: %.3000s", err, output)
	}
}
