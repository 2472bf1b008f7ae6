//go:build linux

package main

import (
	"context"
	"crypto/sha256"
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
	"time"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/timing"
	"github.com/gridemu/gridemu/kernels"
)

// class says which size suits a contender, so that a launch takes long enough
// to time and not much longer.
type class int

const (
	small  class = iota // Oclgrind
	medium              // the reference
	large               // compilers
)

// workloads gives each kernel its sizes, and the power of the size that its work
// grows with. The unit of work is a work-item, except that matmul_tiled counts
// multiply-adds and nbody counts pairs.
var workloads = map[string]struct {
	sizes [3]int
	power int
}{
	"saxpy":           {[3]int{786432, 1 << 22, 1 << 26}, 1},
	"reduce_sum":      {[3]int{131072, 1 << 20, 1 << 23}, 1},
	"scan":            {[3]int{65536, 1 << 19, 1 << 23}, 1},
	"matmul_tiled":    {[3]int{96, 256, 512}, 3},
	"transpose_tiled": {[3]int{512, 1024, 4096}, 2},
	"stencil5":        {[3]int{551, 2001, 6001}, 2},
	"histogram":       {[3]int{262144, 1 << 20, 1 << 23}, 1},
	"mandelbrot":      {[3]int{176, 512, 1024}, 2},
	"nbody":           {[3]int{512, 2048, 6144}, 2},
	"saxpy_half":      {[3]int{786432, 1 << 22, 1 << 25}, 1},
}

// contender is one way to run the kernels.
type contender struct {
	name  string
	class class
	time  func(ctx context.Context, entry kernels.Entry, size int) (sample, error)
}

// sample is the median time of a launch, and a digest of the first one's results.
type sample struct {
	Median time.Duration
	Digest string
}

// contenders returns gridemu's executors, Oclgrind if it is installed, and the
// OpenCL runtime of each .icd file.
func contenders(icds []string) []contender {
	field := []contender{
		{"source", medium, ours(emu.Reference{}, true)},
		{"source-checked", medium, ours(emu.Reference{}, false)},
		{"native", medium, ours(emu.Reference{Native: true}, true)},
		{"native-checked", medium, ours(emu.Reference{Native: true}, false)},
	}
	if _, err := exec.LookPath("oclgrind"); err != nil {
		log.Print("Oclgrind is not installed, so there is no ratio to it")
	} else {
		field = append(field,
			contender{"oclgrind", small, peer("", "oclgrind")},
			contender{"oclgrind-checked", small, peer("", "oclgrind", "--data-races", "--uninitialized")})
	}
	for _, icd := range icds {
		field = append(field, contender{filepath.Base(icd), large, peer(icd)})
	}
	return field
}

// measure returns nanoseconds per unit of work, if the results are the reference's.
func (c contender) measure(ctx context.Context, entry kernels.Entry) (float64, error) {
	w := workloads[entry.Name]
	size := w.sizes[c.class]
	s, err := c.time(ctx, entry, size)
	if err != nil {
		return 0, err
	}
	job, err := entry.Example(size)
	if err != nil {
		return 0, err
	}
	job.NoCheck = true
	if _, err := job.Run(ctx, emu.Reference{}); err != nil {
		return 0, err
	}
	if digest(job) != s.Digest {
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

func ours(executor emu.Executor, noCheck bool) func(context.Context, kernels.Entry, int) (sample, error) {
	return func(ctx context.Context, entry kernels.Entry, size int) (s sample, err error) {
		fresh, err := entry.Example(size)
		if err != nil {
			return s, err
		}
		fresh.NoCheck = noCheck
		s.Median, _, err = timing.Median(0, func() (time.Duration, error) {
			job := fresh.Clone()
			elapsed, err := timing.Of(func() error { _, err := job.Run(ctx, executor); return err })
			if s.Digest == "" {
				s.Digest = digest(job)
			}
			return elapsed, err
		})
		return s, err
	}
}

// peer times a kernel in a process of its own, which sees only one OpenCL runtime.
func peer(icd string, wrapper ...string) func(context.Context, kernels.Entry, int) (sample, error) {
	return func(ctx context.Context, entry kernels.Entry, size int) (s sample, err error) {
		self, err := os.Executable()
		if err != nil {
			return s, err
		}
		line := slices.Concat(wrapper, []string{self, "-as-peer", entry.Name, "-size", strconv.Itoa(size)})
		cmd := exec.CommandContext(ctx, line[0], line[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "OCL_ICD_VENDORS="+icd), os.Stderr
		text, err := cmd.Output()
		if err != nil {
			return s, err
		}
		return s, json.Unmarshal(text, &s)
	}
}
