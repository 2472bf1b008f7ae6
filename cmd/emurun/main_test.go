package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gridemu/gridemu/emu/simd"
	"github.com/gridemu/gridemu/executors"
)

var recordings, _ = filepath.Abs("../../testdata/h100/runs")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"emurun": main}) }

// TestScripts runs testdata/*.txtar, in which "exits N COMMAND..." checks an exit status.
func TestScripts(t *testing.T) {
	params := testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("POCL_CACHE_DIR", filepath.Join(env.WorkDir, "cache"))
			modules, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE").Output()
			env.Setenv("GOMODCACHE", strings.TrimSpace(string(modules)))
			env.Setenv("CUDA_HOME", os.Getenv("CUDA_HOME"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("RUNS", recordings)
			env.Setenv("ROOT", filepath.Join(recordings, "../../.."))
			return err
		},
		Condition: func(name string) (bool, error) { // [nvcc] or [opencl]
			if name == "nvcc" {
				return hasNVCC() || os.Getenv("CI") != "", nil
			}
			e, err := executors.Open("opencl:pocl")
			if err != nil && os.Getenv("CI") == "" {
				return false, nil
			} else if err != nil {
				return false, err
			}
			return true, executors.Close(e)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if status := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(status) != args[0] {
					ts.Fatalf("the exit status is %d, want %s", status, args[0])
				}
			},
		},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// TestRecordings checks that each strict H100 run is matched, and no other.
func TestRecordings(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(recordings, "*", "*.npz"))
	matched, vectorised := 0, map[bool]string{true: "source", false: "simd"}[simd.Executor{}.InstructionSet() == ""]
	for _, file := range files {
		dir, build := filepath.Split(file)
		if build == "in.npz" {
			continue
		}
		launch, err := os.ReadFile(dir + "launch.txt")
		if err != nil {
			t.Fatal(err)
		}
		for executor, engine := range map[string]string{"native": "native", "reference": "source", "simd": vectorised, "simd:avx2": vectorised} {
			args := append(strings.Fields(string(launch)), "--executor", executor, "--in", dir+"in.npz", "--expect", file, "--json")
			var stdout bytes.Buffer
			status := run(t.Context(), append([]string{"run", filepath.Base(dir)}, args...), &stdout, os.Stderr)
			var result struct {
				OK       bool
				Executor string
				Compared int
				Findings []struct{ Kind string }
				Mismatch struct{ Count int }
			}
			if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
				t.Fatal(err)
			}
			// The data of one has sums past 65504, and of the other, infinities of both signs.
			warning := map[string]string{"saxpy_half": "overflow", "saxpy": "nan"}[filepath.Base(dir)]
			if warning != "" && executor == "reference" {
				if len(result.Findings) != 1 || result.Findings[0].Kind != warning {
					t.Errorf("%s: got %v, want %s", file, result.Findings, warning)
				}
				result.Findings = nil
			}
			switch {
			case result.Executor != engine:
				t.Errorf("%s did not run as %s: %s", file, engine, &stdout)
			case build == "strict.npz" && status == 0 && result.OK && result.Compared > 0 && len(result.Findings) == 0:
				matched++
			case build != "strict.npz" && status == exitFailed && !result.OK && result.Mismatch.Count > 0:
			default:
				t.Errorf("%s on %s: exit status %d: %s", file, executor, status, &stdout)
			}
		}
	}
	if matched != 40 {
		t.Errorf("%d runs are matched, want ten on each executor", matched)
	}
}

func hasNVCC() bool {
	_, inToolkit := exec.LookPath(filepath.Join(os.Getenv("CUDA_HOME"), "bin", "nvcc"))
	_, onPath := exec.LookPath("nvcc")
	return inToolkit == nil || onPath == nil
}
