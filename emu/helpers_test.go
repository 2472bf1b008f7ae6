package emu_test

import (
	"errors"
	"flag"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line has another
	goleak.VerifyTestMain(m)
}

// engines are the ways in which the reference runs a kernel.
var engines = map[string]emu.Reference{
	"native": {Native: true},
	"source": {},
}

func eachEngine(t *testing.T, test func(*testing.T, emu.Reference)) {
	t.Helper()
	for name, e := range engines {
		t.Run(name, func(t *testing.T) { test(t, e) })
	}
}

// eachCoreCount runs test with several values of GOMAXPROCS.
func eachCoreCount(test func()) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, n := range []int{1, 2, 3, 16} {
		runtime.GOMAXPROCS(n)
		test()
	}
}

func line(global, local int) grid.NDRange {
	return grid.NDRange{Global: grid.Create1D(global), Local: grid.Create1D(local)}
}

// ints are the arguments of most test kernels.
type ints struct {
	Out emu.Buffer[int]
	N   int
}

func zeros(n int) ints { return ints{Out: emu.BufferOf(make([]int, n)), N: n} }

func mustRun[A any](t *testing.T, e emu.Executor, kernel func(*emu.Item, A), r grid.NDRange, args A, options ...emu.Option) {
	t.Helper()
	report, err := emu.Launch(t.Context(), e, kernel, r, args, options...)
	if err != nil || report.Fallback != "" {
		t.Fatal(err, report.Fallback)
	}
}

// mustFind checks that a launch has one finding, on a line that ends in the
// comment "// here", and that its text has each of the phrases.
func mustFind[A any](t *testing.T, e emu.Executor, kernel func(*emu.Item, A), r grid.NDRange, args A, kind emu.Kind, phrases ...string) emu.Finding {
	t.Helper()
	report, err := emu.Launch(t.Context(), e, kernel, r, args, emu.MaxSteps(10000))
	if _, ok := errors.AsType[*emu.KernelError](err); !ok || len(report.Findings) != 1 {
		t.Fatalf("got %d findings, want one %s: %v", len(report.Findings), kind, err)
	}
	if report.Fallback != "" {
		t.Error(report.Fallback)
	}
	f := report.Findings[0]
	if f.Kind != kind || !strings.HasSuffix(f.Sites[0].Text, "// here") {
		t.Errorf("got %v\nwant %s on the marked line", f, kind)
	}
	mustSay(t, err, phrases...)
	return f
}

func mustSay(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v\nwant it to say %q", err, phrase)
		}
	}
}
