package toolchain

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// standIn is a compiler whose PTX is its options and its source.
type standIn struct {
	identity string
	reads    func(isChecking bool) ([]string, error)
	calls    atomic.Int32
}

func (c *standIn) Identity() string { return c.identity }

func (c *standIn) Owns(path string) bool { return filepath.Base(path) == "system.h" }

func (c *standIn) Compile(source string, options []string) (string, []string, error) {
	c.calls.Add(1)
	files, err := c.reads(options[0] == "-G")
	return fmt.Sprintf("%s\n%s", strings.Join(options, " "), source), files, err
}

func replace[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// emptyCache gives a test its own cache, and returns the folder of its entries.
func emptyCache(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, home)
	}
	folder, err := os.UserCacheDir()
	must(t, err)
	return filepath.Join(folder, "gridemu", "ptx")
}

func hideNVCC(t *testing.T) {
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "PATH"} {
		t.Setenv(variable, "")
	}
	replace(t, &usualNVCC, "")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var yesterday = time.Now().Add(-24 * time.Hour)

// write makes a file whose time is always the same.
func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	must(t, os.Chtimes(path, yesterday, yesterday))
}

// project is some files in the working folder, with a stand-in for the only compiler.
type project struct {
	*standIn
	Request
	cache string
}

func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{standIn: &standIn{identity: "first"}, File: "k.cu", cache: emptyCache(t)}
	t.Chdir(t.TempDir())
	for _, name := range []string{"k.cu", "k.h", "debug.h", "system.h", "other.cu"} {
		write(t, name, "old")
	}
	p.reads = func(isChecking bool) ([]string, error) {
		if isChecking {
			return []string{"k.cu", "debug.h"}, nil
		}
		return []string{"k.cu", "k.h", "system.h"}, nil
	}
	hideNVCC(t)
	replace(t, &Fallback, func() Compiler { return p.standIn })
	return p
}

// build also reports whether the compiler ran.
func (p *project) build(t *testing.T) (_ *Builds, compiled bool) {
	t.Helper()
	before := p.calls.Load()
	builds, err := Build(p.Request)
	must(t, err)
	return builds, p.calls.Load() > before
}

func TestAFileIsBuiltTwiceAndThenKept(t *testing.T) {
	p := newProject(t)
	p.Options = []string{"--fmad=false"}
	first, _ := p.build(t)
	if !strings.HasPrefix(first.Checking, "-G --fmad=false\n") || !strings.HasPrefix(first.Result, "-lineinfo --fmad=false\n") {
		t.Errorf("got %q", first)
	}
	if want := []string{"debug.h", "k.cu", "k.h"}; !slices.Equal(first.Sources, want) {
		t.Errorf("the sources are %q, want %q", first.Sources, want)
	}
	if second, compiled := p.build(t); compiled || fmt.Sprint(second) != fmt.Sprint(first) {
		t.Errorf("compiled is %v, and the second build is %q", compiled, second)
	}
}

func TestWhatMakesABuildStale(t *testing.T) {
	for _, c := range []struct {
		name    string
		change  func(t *testing.T, p *project)
		isStale bool
	}{
		{"the file", func(t *testing.T, _ *project) { write(t, "k.cu", "new") }, true},
		{"a header", func(t *testing.T, _ *project) { write(t, "k.h", "new") }, true},
		{"a header of the checking build", func(t *testing.T, _ *project) { write(t, "debug.h", "new") }, true},
		{"a header of the system", func(t *testing.T, _ *project) { write(t, "system.h", "longer") }, true},
		{"a lost header", func(t *testing.T, _ *project) { must(t, os.Remove("k.h")) }, true},
		{"an option", func(_ *testing.T, p *project) { p.Options = []string{"--use_fast_math"} }, true},
		{"a macro", func(_ *testing.T, p *project) { p.Options = []string{"-DN=2"} }, true},
		{"the instance", func(_ *testing.T, p *project) { p.Instance = "k<2>" }, true},
		{"the name", func(_ *testing.T, p *project) { p.File = "other.cu" }, true},
		{"the compiler", func(_ *testing.T, p *project) { p.identity = "second" }, true},
		{"a damaged entry", func(t *testing.T, p *project) { must(t, os.Truncate(p.entries(t)[0], 100)) }, true},
		{"another file", func(t *testing.T, _ *project) { write(t, "other.cu", "new") }, false},
		{"the file's time", func(t *testing.T, _ *project) { must(t, os.Chtimes("k.cu", time.Now(), time.Now())) }, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t)
			p.build(t)
			c.change(t, p)
			if _, compiled := p.build(t); compiled != c.isStale {
				t.Errorf("compiled is %v", compiled)
			}
		})
	}
}

func (p *project) entries(t *testing.T) (paths []string) {
	t.Helper()
	list, err := os.ReadDir(p.cache)
	must(t, err)
	for _, e := range list {
		paths = append(paths, filepath.Join(p.cache, e.Name()))
	}
	return paths
}

func TestBuildsThatAreNotKept(t *testing.T) {
	later := time.Now().Add(time.Hour)
	for name, prepare := range map[string]func(t *testing.T, p *project){
		"the compiler has no identity":   func(_ *testing.T, p *project) { p.identity = "" },
		"a file is newer than the build": func(t *testing.T, _ *project) { must(t, os.Chtimes("k.h", later, later)) },
		"the cache cannot be written":    func(t *testing.T, p *project) { write(t, p.cache, "not a folder") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			prepare(t, p)
			p.build(t)
			if _, compiled := p.build(t); !compiled {
				t.Error("it was kept")
			}
		})
	}
}

func TestOldEntriesAreRemoved(t *testing.T) {
	p := newProject(t)
	old, recent := filepath.Join(p.cache, "old"), filepath.Join(p.cache, "recent")
	write(t, old, "")
	write(t, recent, "")
	must(t, os.Chtimes(old, yesterday, yesterday.Add(-keptFor)))
	p.build(t)
	if left := p.entries(t); slices.Contains(left, old) || !slices.Contains(left, recent) {
		t.Errorf("the cache has %q", left)
	}
}

func TestAnErrorOfEitherBuildIsShownAsItIs(t *testing.T) {
	const log = "k.cu(3): error: 100% wrong\n    x = y;\n        ^"
	for _, checkingFails := range []bool{false, true} {
		p := newProject(t)
		p.reads = func(isChecking bool) ([]string, error) {
			if isChecking == checkingFails {
				return nil, errors.New(log)
			}
			return []string{"k.cu"}, nil
		}
		for range 2 { // a failure is not kept
			if _, err := Build(p.Request); fmt.Sprint(err) != "k.cu does not compile:\n"+log {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestWithNoCompilerTheErrorSaysHowToGetOne(t *testing.T) {
	p := newProject(t)
	replace(t, &Fallback, func() Compiler { return nil })
	if _, err := Build(p.Request); !errors.Is(err, ErrNoCompiler) || !strings.Contains(err.Error(), "micromamba create") {
		t.Errorf("got %v", err)
	}
	if _, err := Build(Request{File: "absent.cu"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("for an absent file, got %v", err)
	}
}

func TestMacrosGoInTheSource(t *testing.T) {
	p := newProject(t)
	p.Options = []string{"-DA", "-D", "B=", "-DF(x, y)=x+y", "-DS=\"$x `y`;\\n\"", "-U", "A", "-I", "include", "-w"}
	folder, err := filepath.Abs("include")
	must(t, err)
	want := "-G -I" + filepath.ToSlash(folder) + " -w\n#define A 1\n#define B \n#define F(x, y) x+y\n#define S \"$x `y`;\\n\"\n#undef A\n#include"
	if builds, _ := p.build(t); !strings.HasPrefix(builds.Checking, want) {
		t.Errorf("got\n%s\nwant\n%s", builds.Checking, want)
	}
}

func TestRequestsThatAreRefused(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct {
		Request
		want string
	}{
		{Request{File: "."}, "not a plain file"},
		{Request{File: "k.cu", Options: []string{"-I$x"}}, "shell"},
		{Request{File: "k.cu", Options: []string{"-I`x`"}}, "shell"},
		{Request{File: "k.cu", Options: []string{`-Ua"b`}}, "shell"},
		{Request{File: "k.cu", Options: []string{"-DA=1\n#error"}}, "shell"},
		{Request{File: "k.cu", Options: []string{`-DA=1\`}}, "shell"},
		{Request{File: "k.cu", Instance: "k<1>; int x = k<2>"}, "not the name of a kernel"},
		{Request{File: "k.cu", Instance: "k<1"}, "not the name of a kernel"},
	} {
		if _, err := Build(c.Request); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.Request, err, c.want)
		}
	}
	if p.calls.Load() > 0 {
		t.Error("the compiler ran")
	}
}

func TestUnsafe(t *testing.T) {
	safe := []string{
		"-DA", "-D", "B=$x;y", "-DF(x)=x", "-UA", "-U", "B", "-Iinclude", "-I", "-ccbin", "-O3", "-w",
		"-std=c++20", "-arch=sm_80", "--fmad=false", "--use_fast_math", "--expt-relaxed-constexpr", "--extended-lambda",
	}
	if option := Unsafe(safe); option != "" {
		t.Errorf("%q is said to be unsafe", option)
	}
	for _, option := range []string{
		"-ccbin=program", "--compiler-bindir", "-Xcompiler", "-Xptxas=-v", "--options-file=more", "-optf", "--run",
		"-o", "--keep-dir=folder", "other.cu", "-O3 -run", "-w\n-run", "-std=c++20,-run", "-D", "-I",
		"@more", "-D@more", "-U@more", "-UA,@more", "-DA,@more", // the host's compiler would read options from that file
	} {
		if got := Unsafe([]string{"-w", option}); got != option {
			t.Errorf("%q: got %q", option, got)
		}
	}
}
