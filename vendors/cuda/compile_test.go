package cuda

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/codegen/cgen"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/suite"
	"github.com/gridemu/gridemu/internal/testutil/irtest"
	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/driver"
)

const anyDriver version = 13990 // no NVRTC is too new for it

// realCompiler returns the installed NVRTC, as for an H100. It needs no GPU.
func realCompiler(t *testing.T) compiler {
	t.Helper()
	if testing.Short() {
		t.Skip("it is slow")
	}
	c, err := layoutOf(runtime.GOOS).choose(90, anyDriver)
	if err != nil {
		_, reasons, _ := strings.Cut(err.Error(), "\n")
		stop := t.Fatalf
		if os.Getenv("CI") == "" {
			stop = t.Skipf
		}
		stop("it needs NVRTC, such as conda-forge's cuda-nvrtc and cuda-cudart-dev, in CUDA_HOME:\n%s", reasons)
	}
	return c
}

// generate returns the code for a case of the suite. A library kernel's is for any launch, as from translate.
func generate(t *testing.T, c suite.Case, math vendors.Math) driver.Code {
	t.Helper()
	job, err := c.Job()
	if err != nil {
		t.Fatal(err)
	}
	k, err := launch.IR(job.Kernel)
	if err != nil {
		t.Fatal(err)
	}
	known := &cgen.Launch{Launch: ranges.Launch{Range: job.Range.WithDefaults()}, Pieces: true}
	for _, a := range job.Args {
		known.Args = append(known.Args, a.Peek())
	}
	if strings.HasPrefix(c.Name, "library/") {
		known = nil
	}
	p, err := cgen.Generate(k, cgen.Target{CUDA: true, Warp: 32, Inexact: math != vendors.Exact}, known)
	if err != nil {
		t.Fatal(err)
	}
	return driver.Code{Source: p.Source, Entry: p.Entry, Options: compilerOptions(vendors.Build{Math: math})}
}

// The suite has every kernel of the library among its cases.
func TestGeneratedCodeCompiles(t *testing.T) {
	nvrtc := realCompiler(t)
	for _, c := range suite.Cases() {
		if c.Name == "library/conjugate_gradient" {
			continue // the generator refuses its grid barrier, as TestSuite of package executors checks
		}
		for _, math := range []vendors.Math{vendors.Exact, vendors.Default} {
			t.Run(c.Name+"/"+string(math), func(t *testing.T) {
				t.Parallel()
				image, _, err := nvrtc.compile(generate(t, c, math))
				if err != nil || !bytes.HasPrefix(image, []byte("\x7FELF")) {
					t.Errorf("got %.4q, want machine code: %v", image, err)
				}
			})
		}
	}
}

func TestEveryOperationAndAccessCompiles(t *testing.T) {
	nvrtc := realCompiler(t)
	for _, c := range irtest.Cases(t) {
		job := func() (*emu.Job, error) { return c.Job, nil }
		if _, _, err := nvrtc.compile(generate(t, suite.Case{Name: c.Name, Job: job}, vendors.Exact)); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func TestAnUnknownGPUGetsPTX(t *testing.T) {
	realCompiler(t)
	nvrtc, err := layoutOf(runtime.GOOS).choose(85, anyDriver) // there is no such GPU
	if err != nil {
		t.Fatal(err)
	}
	image, name, err := nvrtc.compile(generate(t, suite.Cases()[0], vendors.Exact))
	if err != nil || !bytes.Contains(image, []byte(".target sm_80")) || !bytes.Contains(image, []byte(".entry "+name)) {
		t.Errorf("%v: %.500s", err, image)
	}
}

func TestTwinsCompile(t *testing.T) {
	nvrtc := realCompiler(t)
	const dir = "../../executors/testdata/"
	text, err := os.ReadFile(dir + "twins.cu")
	if err != nil {
		t.Fatal(err)
	}
	code := driver.Code{File: "twins.cu", Source: string(text), Options: []string{"-DFACTOR=3", "-I" + dir + "include"}}
	for entry, want := range map[string]string{"reverse<float, 1>": "_Z7reverseIfLi1EEvPKT_PS0_if", "too_few": "too_few"} {
		code.Entry = entry
		if _, name, err := nvrtc.compile(code); err != nil || name != want {
			t.Errorf("%s is %q: %v", entry, name, err)
		}
	}
}
