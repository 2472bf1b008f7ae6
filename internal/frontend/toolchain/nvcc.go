package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// nvcc is NVIDIA's compiler, by its path.
type nvcc string

// usualNVCC is where NVIDIA's installer puts it.
var usualNVCC = "/usr/local/cuda/bin/nvcc"

func findNVCC() Compiler {
	var candidates []string
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH"} {
		if folder := os.Getenv(variable); folder != "" {
			candidates = append(candidates, filepath.Join(folder, "bin", "nvcc"))
		}
	}
	for _, name := range append(candidates, "nvcc", usualNVCC) {
		path, err := exec.LookPath(name)
		if err == nil {
			path, err = filepath.Abs(path) // it runs in another folder
		}
		if err == nil {
			return nvcc(path)
		}
	}
	return nil
}

// Identity implements [Compiler].
func (c nvcc) Identity() string {
	parts := []string{string(c), stampOf(string(c))}
	for _, variable := range []string{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"} {
		parts = append(parts, os.Getenv(variable))
	}
	return fmt.Sprintf("%q", parts)
}

// Owns implements [Compiler].
func (c nvcc) Owns(path string) bool {
	toolkit := filepath.Dir(filepath.Dir(string(c)))
	for _, folder := range []string{"/usr/include", "/usr/lib", filepath.Join(toolkit, "include"), filepath.Join(toolkit, "targets")} {
		if strings.HasPrefix(path, folder+string(filepath.Separator)) {
			return true
		}
	}
	return false
}

// Compile implements [Compiler].
func (c nvcc) Compile(source string, options []string) (ptx string, files []string, err error) {
	folder, err := os.MkdirTemp("", "gridemu")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(folder)
	const unit, output, rule = "gridemu.cu", "gridemu.ptx", "gridemu.d"
	if err := os.WriteFile(filepath.Join(folder, unit), []byte(source), 0o600); err != nil {
		return "", nil, err
	}
	cmd := exec.Command(string(c), slices.Concat([]string{"-arch=sm_90"}, options, []string{"-ptx", "-MD", "-MF", rule, "-o", output, unit})...)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "TMPDIR="+folder)
	if log, err := cmd.CombinedOutput(); err != nil && len(log) > 0 {
		return "", nil, errors.New(string(bytes.TrimSpace(log)))
	} else if err != nil {
		return "", nil, fmt.Errorf("%s: %w", c, err)
	}
	text, err := os.ReadFile(filepath.Join(folder, output))
	if err != nil {
		return "", nil, err
	}
	needs, err := os.ReadFile(filepath.Join(folder, rule))
	return string(text), prerequisites(string(needs)), err
}

// prerequisites returns the files that nvcc's rule for make has, one to a line.
// What is not an absolute path is the unit itself, or a name from a #line directive.
func prerequisites(rule string) (files []string) {
	for line := range strings.Lines(rule) {
		path := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line), `\`))
		if filepath.IsAbs(path) {
			files = append(files, filepath.Clean(strings.ReplaceAll(path, `\ `, " ")))
		}
	}
	return files
}
