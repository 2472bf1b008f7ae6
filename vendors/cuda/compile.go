package cuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/vendors/driver"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

// compile returns a module for the driver, and the entry's name in it. A twin's
// file may have host code and system headers, which only nvcc takes.
func (c compiler) compile(code driver.Code) (image []byte, name string, err error) {
	if code.IsPTX {
		return append([]byte(code.Source), 0), code.Entry, nil
	}
	options := append([]string{"--gpu-architecture=" + c.target.String()}, code.Options...)
	if code.File == "" {
		return c.withNVRTC(code, options)
	}
	code.Source += strings.ReplaceAll(probe, "ENTRY", code.Entry)
	withHeaders := slices.Clone(options)
	for _, folder := range c.toolkit.headers() {
		withHeaders = append(withHeaders, "-I"+folder)
	}
	image, name, err = c.withNVRTC(code, withHeaders)
	if err == nil {
		return image, name, nil
	}
	for _, nvcc := range append(c.toolkit.glob("bin/nvcc", "bin/nvcc.exe"), "nvcc") {
		if path, missing := exec.LookPath(nvcc); missing == nil {
			return withNVCC(path, code, options)
		}
	}
	return nil, "", fmt.Errorf("%w\nA file with host code needs nvcc, which is not installed", err)
}

func (c compiler) withNVRTC(code driver.Code, options []string) (image []byte, name string, err error) {
	var program uintptr
	check := func(result uintptr) {
		if int32(result) != 0 && err == nil {
			err = fmt.Errorf("NVRTC's status %d", int32(result))
		}
	}
	fetch := func(what string) []byte {
		var size int
		check(c.Call("nvrtcGet"+what+"Size", program, uintptr(unsafe.Pointer(&size))))
		data := make([]byte, size+1)
		check(c.Call("nvrtcGet"+what, program, uintptr(unsafe.Pointer(&data[0]))))
		return data
	}
	if check(c.Call("nvrtcCreateProgram", uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(dynamic.CString(code.Source))), 0, 0, 0, 0)); err != nil {
		return nil, "", err
	}
	defer func() { check(c.Call("nvrtcDestroyProgram", uintptr(unsafe.Pointer(&program)))) }()
	var pointers []*byte
	for _, option := range options {
		pointers = append(pointers, dynamic.CString(option))
	}
	entry, lowered := dynamic.CString(code.Entry), (*byte)(nil)
	check(c.Call("nvrtcAddNameExpression", program, uintptr(unsafe.Pointer(entry))))
	if check(c.Call("nvrtcCompileProgram", program, uintptr(len(pointers)), uintptr(unsafe.Pointer(&pointers[0])))); err != nil {
		return nil, "", buildError(code, options, err, dynamic.Text(fetch("ProgramLog")))
	}
	check(c.Call("nvrtcGetLoweredName", program, uintptr(unsafe.Pointer(entry)), uintptr(unsafe.Pointer(&lowered))))
	if c.target.isPTX {
		image = fetch("PTX")
	} else {
		image = fetch("CUBIN")
	}
	return image, dynamic.GoString(lowered), err
}

func buildError(code driver.Code, options []string, cause error, log string) error {
	return fmt.Errorf("%s does not build with %s (%w):\n%s", code.Entry, strings.Join(options, " "), cause, log)
}

var entryInPTX = lazy.Regexp(`\bgx_entry = (?:generic\()?([\w$]+)`)

func withNVCC(nvcc string, code driver.Code, options []string) (image []byte, name string, err error) {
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
	if match := entryInPTX().FindSubmatch(image); match != nil {
		return append(image, 0), string(match[1]), nil
	}
	return nil, "", errors.Join(err, fmt.Errorf("nvcc made no kernel of %s", code.Entry))
}
