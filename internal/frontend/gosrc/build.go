package gosrc

import (
	"fmt"
	"go/build"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Build describes the running program.
type Build struct {
	ForDebugger bool   // it was compiled as debuggers ask: with no optimisation and no inlining
	Main        string // the import path of package main, or of the package under test

	reader  reader
	modules []*debug.Module // that it was built from; Go leaves those of most tests out
}

// ThisBuild returns the description of the running program.
var ThisBuild = sync.OnceValue(func() *Build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	settings := settings{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	return &Build{
		ForDebugger: settings.forDebugger(),
		Main:        strings.TrimSuffix(info.Path, ".test"),
		reader:      reader{context: settings.context(runtime.GOOS, runtime.GOARCH)},
		modules:     append(info.Deps, &info.Main),
	}
})

// IsTest reports whether the program was built by go test.
func (b *Build) IsTest() bool { return testing.Testing() }

// ImportPath returns the import path of the folder that a symbol's package is in.
func (b *Build) ImportPath(s Symbol) string {
	if s.Package == "main" {
		return b.Main
	}
	if b.IsTest() && s.Package == b.Main+"_test" {
		return b.Main
	}
	return s.Package
}

// hasTestsOf reports whether a package's _test.go files are part of the program.
func (b *Build) hasTestsOf(importPath string) bool { return b.IsTest() && importPath == b.Main }

// isUsers reports whether a package is neither Go's nor gridemu's.
func (b *Build) isUsers(importPath string) bool {
	top, _, _ := strings.Cut(importPath, "/")
	mainTop, _, _ := strings.Cut(b.Main, "/")
	return (strings.Contains(top, ".") || top == mainTop) && !strings.HasPrefix(importPath, Module)
}

// settings are those of a build, by their keys in [debug.BuildSetting].
type settings map[string]string

func (s settings) forDebugger() bool {
	flags := s["-gcflags"]
	if !strings.HasPrefix(flags, "-") {
		_, flags, _ = strings.Cut(flags, "=") // a pattern of packages comes first
	}
	list := splitQuoted(flags)
	return slices.Contains(list, "-N") && slices.Contains(list, "-l")
}

// context returns what selects the build's files. It takes nothing from the environment.
func (s settings) context(goos, goarch string) *build.Context {
	c := &build.Context{
		GOOS:        goos,
		GOARCH:      goarch,
		Compiler:    runtime.Compiler,
		CgoEnabled:  s["CGO_ENABLED"] == "1",
		BuildTags:   strings.Split(s["-tags"], ","),
		ToolTags:    slices.Concat(s.experimentTags(goos, goarch), s.levelTags(goarch)),
		ReleaseTags: build.Default.ReleaseTags,
	}
	for _, tag := range []string{"race", "msan", "asan"} {
		if s["-"+tag] == "true" {
			c.ToolTags = append(c.ToolTags, tag)
		}
	}
	return c
}

// experimentTags returns a tag for each experiment that is on. A build records
// only how it differs from the toolchain's defaults.
func (s settings) experimentTags(goos, goarch string) (tags []string) {
	on := map[string]bool{
		"greenteagc":            true,
		"jsonv2":                true,
		"randomizedheapbase64":  true,
		"sizespecializedmalloc": true,
		"dwarf5":                goos != "darwin" && goos != "ios" && goos != "aix",
	}
	for name := range strings.SplitSeq(s["GOEXPERIMENT"], ",") {
		if name == "none" {
			clear(on)
		} else if name != "" {
			name, off := strings.CutPrefix(name, "no")
			on[name] = !off
		}
	}
	hasRegisterABI := slices.Contains([]string{"amd64", "arm64", "loong64", "ppc64", "ppc64le", "riscv64", "s390x"}, goarch)
	on["regabiwrappers"] = hasRegisterABI
	on["regabiargs"] = hasRegisterABI
	for name := range on {
		if on[name] {
			tags = append(tags, "goexperiment."+name)
		}
	}
	return tags
}

// levelTags returns a tag for the build's level of its architecture, and for each level that it includes.
func (s settings) levelTags(goarch string) (tags []string) {
	add := func(format string, first, last int) {
		for n := first; n <= last; n++ {
			tags = append(tags, goarch+"."+fmt.Sprintf(format, n))
		}
	}
	var major, minor int
	switch goarch {
	case "amd64":
		_, _ = fmt.Sscanf(s["GOAMD64"], "v%d", &major)
		add("v%d", 1, major)
	case "arm64":
		_, _ = fmt.Sscanf(s["GOARM64"], "v%d.%d", &major, &minor)
		if major == 9 {
			add("v9.%d", 0, minor)
			minor = min(minor+5, 9)
		}
		add("v8.%d", 0, minor)
	case "ppc64", "ppc64le":
		_, _ = fmt.Sscanf(s["GOPPC64"], "power%d", &major)
		add("power%d", 8, major)
	case "riscv64":
		_, _ = fmt.Sscanf(s["GORISCV64"], "rva%d", &major)
		add("rva%du64", 20, 20)
		add("rva%du64", 22, major)
	}
	return tags
}
