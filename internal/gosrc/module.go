package gosrc

import (
	"cmp"
	"embed"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gridemu/gridemu"
)

// Module begins the import path of each of gridemu's packages.
var Module = strings.TrimSuffix(reflect.TypeFor[place]().PkgPath(), "internal/gosrc")

//go:embed _std/*/*.go _std/*/*/*.go
var standard embed.FS

// findLibrary returns the place of a package that the translator carries.
func findLibrary(importPath string) (place, bool) {
	p := place{standard, "_std/" + importPath, importPath, library}
	if dir, ok := strings.CutPrefix(importPath, Module); ok {
		p = place{gridemu.Source, dir, "gridemu/" + dir, library}
	}
	return p, holdsGo(p)
}

func holdsGo(p place) bool {
	names, _ := fs.Glob(p.fsys, path.Join(p.dir, "*.go"))
	return len(names) > 0
}

func diskPlace(dir string) place { return place{os.DirFS(dir), ".", filepath.ToSlash(dir), onDisk} }

// registration is source that a program carries.
type registration struct {
	importPath, dir string
	fsys            fs.FS
}

var registered struct {
	sync.Mutex
	list []registration
}

// Register records that fsys has the source of the package with the given import
// path, which was compiled in dir, and of any beneath it.
func Register(importPath, dir string, fsys fs.FS) {
	registered.Lock()
	defer registered.Unlock()
	registered.list = append(registered.list, registration{importPath, dir, fsys})
}

// findRegistered returns the place of a package by its import path or its folder.
func findRegistered(name string) (place, bool) {
	registered.Lock()
	defer registered.Unlock()
	for _, r := range registered.list {
		for _, root := range []string{r.importPath, r.dir} {
			if rest, ok := within(name, root); ok {
				if p := (place{r.fsys, rest, path.Join(r.dir, rest), embedded}); holdsGo(p) {
					return p, true
				}
			}
		}
	}
	return place{}, false
}

// within returns name relative to root, if it is root or beneath it.
func within(name, root string) (string, bool) {
	rest, ok := strings.CutPrefix(name+"/", root+"/")
	return path.Clean(rest), ok
}

// modules maps module paths to folders, as the go command would for one main module.
type modules map[string]string

// modulesAround reads the go.mod, and any go.work, at or above dir.
func modulesAround(dir string) modules {
	m := modules{}
	root, text := findUp(dir, "go.mod")
	m.add(root, text)
	if root, text := findUp(dir, "go.work"); os.Getenv("GOWORK") != "off" {
		if work, err := modfile.ParseWork("go.work", text, nil); err == nil {
			for _, use := range work.Use {
				m.add(findUp(resolve(root, use.Path), "go.mod"))
			}
			m.replace(root, work.Replace)
			for _, use := range work.Use {
				dir, text := findUp(resolve(root, use.Path), "go.mod")
				m[modfile.ModulePath(text)] = dir
			}
		}
	}
	return m
}

func (m modules) add(root string, goMod []byte) {
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil || file.Module == nil {
		return
	}
	_, err = os.Stat(filepath.Join(root, "vendor", "modules.txt"))
	for _, r := range file.Require {
		if m[r.Mod.Path] = cached(r.Mod); err == nil {
			m[r.Mod.Path] = filepath.Join(root, "vendor", r.Mod.Path)
		}
	}
	if err != nil {
		m.replace(root, file.Replace)
	}
	m[file.Module.Mod.Path] = root
}

func (m modules) replace(root string, replacements []*modfile.Replace) {
	for _, r := range replacements {
		switch {
		case r.Old.Version != "" && m[r.Old.Path] != cached(r.Old):
		case r.New.Version == "":
			m[r.Old.Path] = resolve(root, r.New.Path)
		default:
			m[r.Old.Path] = cached(r.New)
		}
	}
}

// find returns the folder of a package, in the module with the longest path that holds it.
func (m modules) find(importPath string) (place, bool) {
	for prefix := importPath; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if root, ok := m[prefix]; ok {
			p := diskPlace(filepath.Join(root, importPath[len(prefix):]))
			return p, holdsGo(p)
		}
	}
	return place{}, false
}

func cached(v module.Version) string {
	escaped, _ := module.EscapePath(v.Path)
	version, _ := module.EscapeVersion(v.Version)
	first, _, _ := strings.Cut(build.Default.GOPATH, string(filepath.ListSeparator))
	return filepath.Join(cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(first, "pkg", "mod")), escaped+"@"+version)
}

func resolve(root, dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(root, dir)
}

// findUp returns the nearest folder at or above dir that has the named file, and its text.
func findUp(dir, name string) (string, []byte) {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil || dir == filepath.Dir(dir) {
			return dir, text
		}
	}
}
