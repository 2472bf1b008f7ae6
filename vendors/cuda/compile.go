package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/vendors"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
	"github.com/gridemu/gridemu/vendors/internal/offload"
)

// toolkit returns the folder of the CUDA toolkit, which need not exist.
func toolkit() string {
	return cmp.Or(os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), "/usr/local/cuda")
}

var nvrtc = sync.OnceValues(func() (dynamic.Library, error) {
	names := []string{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}
	if runtime.GOOS == "windows" {
		names = []string{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"}
	}
	files := slices.Clone(names)
	for _, name := range names {
		files = append(files, filepath.Join(toolkit(), "lib64", name), filepath.Join(toolkit(), "lib", name))
	}
	l, err := dynamic.Load(files, strings.Fields(`nvrtcCreateProgram nvrtcDestroyProgram nvrtcAddNameExpression nvrtcCompileProgram
		nvrtcGetProgramLogSize nvrtcGetProgramLog nvrtcGetCUBINSize nvrtcGetCUBIN nvrtcGetLoweredName`)...)
	if err != nil {
		return nil, fmt.Errorf("%w: NVRTC cannot be loaded (%w): install the CUDA toolkit, and set CUDA_HOME to its folder", vendors.ErrNoDevice, err)
	}
	return l, nil
})

// compile returns a module for the driver, and the entry's name in it. A twin's
// file may have host code and system headers, which only nvcc takes.
func compile(code offload.Code, architecture string) (image []byte, name string, err error) {
	options := append([]string{"--gpu-architecture=" + architecture}, code.Options...)
	if code.File == "" {
		return withNVRTC(code, options)
	}
	code.Source += strings.ReplaceAll(probe, "ENTRY", code.Entry)
	include := filepath.Join(toolkit(), "include")
	if image, name, err = withNVRTC(code, append(slices.Clip(options), "-I"+include, "-I"+filepath.Join(include, "cccl"))); err == nil {
		return image, name, nil
	}
	for _, nvcc := range []string{"nvcc", filepath.Join(toolkit(), "bin", "nvcc")} {
		if path, missing := exec.LookPath(nvcc); missing == nil {
			return withNVCC(path, code, options)
		}
	}
	return nil, "", fmt.Errorf("%w\nA file with host code needs nvcc, which is not installed", err)
}

func withNVRTC(code offload.Code, options []string) (image []byte, name string, err error) {
	l, _ := nvrtc()
	var program uintptr
	check := func(result uintptr) {
		if int32(result) != 0 && err == nil {
			err = fmt.Errorf("NVRTC's status %d", int32(result))
		}
	}
	fetch := func(what string) []byte {
		var size int
		check(l.Call("nvrtcGet"+what+"Size", program, uintptr(unsafe.Pointer(&size))))
		data := make([]byte, size+1)
		check(l.Call("nvrtcGet"+what, program, uintptr(unsafe.Pointer(&data[0]))))
		return data
	}
	if check(l.Call("nvrtcCreateProgram", uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(dynamic.CString(code.Source))), 0, 0, 0, 0)); err != nil {
		return nil, "", err
	}
	defer func() { check(l.Call("nvrtcDestroyProgram", uintptr(unsafe.Pointer(&program)))) }()
	var pointers []*byte
	for _, option := range options {
		pointers = append(pointers, dynamic.CString(option))
	}
	entry, lowered := dynamic.CString(code.Entry), (*byte)(nil)
	check(l.Call("nvrtcAddNameExpression", program, uintptr(unsafe.Pointer(entry))))
	if check(l.Call("nvrtcCompileProgram", program, uintptr(len(pointers)), uintptr(unsafe.Pointer(&pointers[0])))); err != nil {
		return nil, "", buildError(code, options, err, dynamic.Text(fetch("ProgramLog")))
	}
	check(l.Call("nvrtcGetLoweredName", program, uintptr(unsafe.Pointer(entry)), uintptr(unsafe.Pointer(&lowered))))
	image = fetch("CUBIN")
	return image, dynamic.GoString(lowered), err
}

func buildError(code offload.Code, options []string, cause error, log string) error {
	return fmt.Errorf("%s does not build with %s (%w):\n%s", code.Entry, strings.Join(options, " "), cause, log)
}

var entryInPTX = regexp.MustCompile(`\bgx_entry = (?:generic\()?([\w$]+)`)

func withNVCC(nvcc string, code offload.Code, options []string) (image []byte, name string, err error) {
	dir, err := os.MkdirTemp("", "gridemu")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir)
	source, output := filepath.Join(dir, "twin.cu"), filepath.Join(dir, "twin.ptx")
	if err := os.WriteFile(source, fmt.Appendf(nil, "%s__device__ decltype(&%s) gx_entry = &%[2]s;\n", code.Source, code.Entry), 0o600); err != nil {
		return nil, "", err
	}
	if log, err := exec.Command(nvcc, append(slices.Clip(options), "--ptx", "-o", output, source)...).CombinedOutput(); err != nil {
		return nil, "", buildError(code, options, fmt.Errorf("nvcc: %w", err), dynamic.Text(log))
	}
	image, err = os.ReadFile(output)
	if match := entryInPTX.FindSubmatch(image); match != nil {
		return append(image, 0), string(match[1]), nil
	}
	return nil, "", errors.Join(err, fmt.Errorf("nvcc made no kernel of %s", code.Entry))
}
