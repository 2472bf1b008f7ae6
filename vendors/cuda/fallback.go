package cuda

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
	"github.com/gridemu/gridemu/vendors/driver"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

func init() { toolchain.Fallback = findFallback }

// fallback is NVRTC in the place of nvcc, for a file of kernels alone. It needs no GPU and no driver.
type fallback struct{ compiler }

// findFallback returns the first NVRTC that knows the H100, or nil.
func findFallback() toolchain.Compiler {
	const h100 architecture = 90
	l := layoutOf(runtime.GOOS)
	for _, c := range l.candidates() {
		if n, err := l.load(c); err == nil && slices.Contains(n.architectures, h100) {
			return fallback{compiler{n, target{architecture: h100, isPTX: true}}}
		}
	}
	return nil
}

// Identity implements [toolchain.Compiler]. NVRTC does not list all the files that it reads, so no build can be kept.
func (fallback) Identity() string { return "" }

// Owns implements [toolchain.Compiler].
func (f fallback) Owns(path string) bool {
	return slices.ContainsFunc(f.toolkit.headers(), func(folder string) bool {
		return strings.HasPrefix(path, folder+string(filepath.Separator))
	})
}

// forHostCode matches the options of nvcc that NVRTC refuses, and that mean nothing to kernels alone.
var forHostCode = lazy.Regexp(`^(-O\d|--?(expt-)?extended-lambda|--?expt-relaxed-constexpr)$`)

// Compile implements [toolchain.Compiler]. The files are those that the PTX has code from.
func (f fallback) Compile(source string, options []string) (ptx string, files []string, err error) {
	all := []string{"--gpu-architecture=" + f.target.String()}
	all = append(all, slices.DeleteFunc(slices.Clone(options), forHostCode().MatchString)...)
	source, folders := withoutByteOrderMark(source)
	headers := f.toolkit.headers()
	slices.Reverse(headers) // conda has two copies of some, and nvcc reads those under targets
	for _, folder := range slices.Concat(folders, headers) {
		all = append(all, "-I"+folder)
	}
	image, _, err := f.withNVRTC(driver.Code{Source: source, Entry: "&" + toolchain.Marker}, all)
	if err != nil {
		return "", nil, fmt.Errorf("%s\n\nThat is from NVRTC, which takes kernels alone: host code and system headers need nvcc. %s", logOf(err), toolchain.Installation)
	}
	ptx = dynamic.Text(image)
	return ptx, sourcesOf(ptx), nil
}

var inclusion = lazy.Regexp(`(?m)^#include "(.*)"$`)

// withoutByteOrderMark puts in the text of an included file that begins with one, since NVRTC
// would refuse that file. Its own headers are then to be looked for in the folders.
func withoutByteOrderMark(source string) (_ string, folders []string) {
	source = inclusion().ReplaceAllStringFunc(source, func(line string) string {
		path := inclusion().FindStringSubmatch(line)[1]
		data, _ := os.ReadFile(path) // NVRTC reports a file that cannot be read
		text, isMarked := strings.CutPrefix(string(data), "\uFEFF")
		if !isMarked {
			return line
		}
		folders = append(folders, filepath.Dir(path))
		return fmt.Sprintf("#line 1 \"%s\"\n%s\n", path, text)
	})
	return source, folders
}

// logOf returns the compiler's own part of a [buildError], or all of any other error.
func logOf(err error) string {
	if _, log, _ := strings.Cut(err.Error(), "\n"); log != "" {
		return log
	}
	return err.Error()
}

// sourcesOf returns the files that some PTX names.
func sourcesOf(ptx string) (files []string) {
	m, err := syntax.Parse("", ptx)
	if err != nil {
		return nil // whoever loads the PTX reports that
	}
	for _, path := range m.Files {
		if _, err := os.Stat(path); err == nil { // some are only names
			files = append(files, filepath.Clean(path))
		}
	}
	return files
}
