package main

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/simd"
	"github.com/gridemu/gridemu/executors"
	"github.com/gridemu/gridemu/internal/base/timing"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
	"github.com/gridemu/gridemu/kernels"
	"github.com/gridemu/gridemu/vendors"
)

var (
	//go:embed kernels.cl
	twins string
	//go:embed more.cl
	moreTwins string
	//go:embed kernels.cu
	shim string
)

// contender is one way to run the kernels.
type contender struct {
	name  string
	class class
	time  timer
}

type timer func(ctx context.Context, entry kernels.Entry, size int) (sample, error)

// sample is the median time of a launch, and a digest of the first one's results.
type sample struct {
	Median time.Duration
	Digest string
}

// contenders returns gridemu's executors, Oclgrind if it is installed, the OpenCL
// runtime of each .icd file, and each GPU with generated code and with twins.
func contenders(icds, gpus []string) []contender {
	field := []contender{
		{"source", medium, ours(emu.Reference{}, true)},
		{"source-checked", medium, ours(emu.Reference{}, false)},
		{"native", medium, ours(emu.Reference{Native: true}, true)},
		{"native-checked", medium, ours(emu.Reference{Native: true}, false)},
	}
	for _, e := range []simd.Executor{{}, {AVX2: true}} {
		if name := "simd-" + e.InstructionSet(); name != "simd-" && name != field[len(field)-1].name {
			field = append(field, contender{name, large, ours(e, true)})
		}
	}
	if _, err := toolchain.Find(); err != nil {
		log.Print("NVIDIA's compiler is not installed, so CUDA kernels are not emulated")
	} else {
		field = append(field, contender{"ptx-checked", medium, onDevice("reference", true)})
	}
	if _, err := exec.LookPath("oclgrind"); err != nil {
		log.Print("Oclgrind is not installed, so there is no ratio to it")
	} else {
		field = append(field,
			contender{"oclgrind", small, peer("", "oclgrind")},
			contender{"oclgrind-checked", small, peer("", "oclgrind", "--data-races", "--uninitialized")})
	}
	for _, icd := range icds {
		field = append(field, contender{icdName(icd), large, peer(icd)})
	}
	for _, text := range gpus {
		field = append(field, contender{text, huge, onDevice(text, false)}, contender{text + "-twin", huge, onDevice(text, true)})
	}
	return field
}

// wanted has the digest of the reference's results, by kernel and size.
var wanted = map[string]string{}

// measure returns nanoseconds per unit of work, if the results are the reference's.
func (c contender) measure(ctx context.Context, entry kernels.Entry) (float64, error) {
	w := workloads[entry.Name]
	size := w.sizes[c.class]
	s, err := c.time(ctx, entry, size)
	if err != nil {
		return 0, err
	}
	key := fmt.Sprint(entry.Name, size)
	if wanted[key] == "" {
		job, err := entry.Example(size)
		if err != nil {
			return 0, err
		}
		job.NoCheck = true
		if _, err := job.Run(ctx, emu.Reference{}); err != nil {
			return 0, err
		}
		wanted[key] = digest(job)
	}
	if wanted[key] != s.Digest {
		return 0, errors.New("its results differ from the reference's")
	}
	return float64(s.Median) / math.Pow(float64(size), float64(w.power)), nil
}

func digest(job *emu.Job) string {
	hash := sha256.New()
	for _, a := range job.Args {
		hash.Write(a.Bytes())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func ours(executor emu.Executor, noCheck bool) timer {
	return func(ctx context.Context, entry kernels.Entry, size int) (s sample, err error) {
		first, err := entry.Example(size)
		if err != nil {
			return s, err
		}
		first.NoCheck = noCheck
		fresh := first.Clone()
		report, err := first.Run(ctx, executor)
		if err != nil {
			return s, err
		}
		if s.Digest = digest(first); isInexact(entry.Name) && report.Origin.Device != "" {
			s.Digest, err = digestIfNear(ctx, fresh.Clone(), first)
		}
		if err != nil || report.Fallback != "" {
			return s, errors.Join(err, errors.New(report.Fallback))
		}
		s.Median, _, err = timing.Launches(ctx, executor, fresh, 0)
		return s, err
	}
}

func onDevice(text string, useTwin bool) timer {
	return func(ctx context.Context, entry kernels.Entry, size int) (sample, error) {
		var options []vendors.Option
		if twin := (vendors.Twin{Source: twins, Entry: entry.Name}); useTwin {
			if more[entry.Name].power > 0 {
				twin.Source = moreTwins
			} else if !strings.HasPrefix(text, "opencl") {
				twin.Source = strings.Replace(shim, `#include "kernels.cl"`, twins, 1)
			}
			options = append(options, vendors.WithTwin(twin))
		}
		executor, err := executors.Open(text, options...)
		if err != nil {
			return sample{}, err
		}
		s, err := ours(executor, text != "reference")(ctx, entry, size)
		return s, errors.Join(err, executors.Close(executor))
	}
}

// peer times a twin in a process of its own, which sees only one OpenCL runtime.
func peer(icd string, wrapper ...string) timer {
	return func(ctx context.Context, entry kernels.Entry, size int) (s sample, err error) {
		self, err := os.Executable()
		if err != nil {
			return s, err
		}
		line := slices.Concat(wrapper, []string{self, "-kernels", "^" + entry.Name + "$", "-as-peer", strconv.Itoa(size)})
		cmd := exec.CommandContext(ctx, line[0], line[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "OCL_ICD_VENDORS="+icd), os.Stderr
		text, err := cmd.Output()
		if err != nil {
			return s, err
		}
		return s, json.Unmarshal(text, &s)
	}
}

// icdName names a runtime by its file, and by the folder that it is installed in.
func icdName(path string) string {
	prefix, _, _ := strings.Cut(filepath.ToSlash(path), "/etc/OpenCL/")
	return strings.TrimSuffix(filepath.Base(path)+"@"+filepath.Base(prefix), "@.")
}

// digestIfNear returns the digest of a job's exact results, if those that it got are near them.
func digestIfNear(ctx context.Context, job, got *emu.Job) (string, error) {
	results, _ := arrays.Buffers(got)
	if _, err := job.Run(ctx, simd.Executor{}); err != nil {
		return "", err
	} else if _, m, err := conformance.Diff(job, results, conformance.Absolute("", 1e-4)); m != nil || err != nil {
		return "", errors.Join(err, errors.New(fmt.Sprint(m)))
	}
	return digest(job), nil
}
