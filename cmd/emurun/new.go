package main

import (
	"bytes"
	"embed"
	"fmt"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gridemu/gridemu/internal/base/whole"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
)

//go:embed starter/*.go
var starter embed.FS

type newCommand struct {
	Dir   string `arg:"" help:"The folder. No file in it is replaced."`
	Clone string `type:"existingdir" placeholder:"DIR" help:"gridemu's source, for the test. By default, where this program was built."`
}

func (c *newCommand) Run(out console) error {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	}
	name := regexp.MustCompile(`[^a-z0-9]`).ReplaceAllString(strings.ToLower(filepath.Base(dir)), "")
	if !token.IsIdentifier(name) || name == "main" || name == "init" {
		name = "kernel"
	}
	files := map[string][]byte{}
	for _, file := range []string{"kernel.go", "kernel_test.go", "source.go"} {
		text, _ := starter.ReadFile("starter/" + file)
		files[file] = bytes.ReplaceAll(text, []byte("starter"), []byte(name))
	}
	steps := "go mod tidy && go test"
	if module := strings.TrimSuffix(gosrc.Module, "/"); !isInModule(dir) {
		files["go.mod"] = fmt.Appendf(nil, "module example.com/%s\n\ngo 1.27.0\n\nrequire %s v0.0.0\n", name, module)
		if clone := c.clone(); clone != "" {
			files["go.mod"] = fmt.Appendf(files["go.mod"], "\nreplace %s => %s\n", module, modfile.AutoQuote(clone))
		} else {
			steps = "go mod edit -replace " + module + "=/your/clone/of/gridemu\n  " + steps
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if !isMissing(filepath.Join(dir, file)) {
			return fmt.Errorf("%s is there already: choose another folder", filepath.Join(c.Dir, file))
		}
	}
	err = os.MkdirAll(dir, 0o777)
	for file, text := range files {
		if err == nil {
			err = whole.WriteBytes(filepath.Join(dir, file), text)
		}
	}
	if err != nil {
		return err
	}
	return out.show(message{true, fmt.Sprintf("%s has a kernel and its test. In that folder, run it or test it:\n"+
		"  emurun run kernel.go:Scale --global 8 --arg in=iota:8 --arg out=empty:8 --arg by=2 --arg n=8\n  %s\n", c.Dir, steps)})
}

// clone returns the folder of gridemu's source, or "".
func (c *newCommand) clone() string {
	_, file, _, _ := runtime.Caller(0)
	if built := filepath.Join(file, "../../.."); c.Clone == "" && filepath.IsAbs(built) && !isMissing(filepath.Join(built, "go.mod")) {
		return built
	}
	return c.Clone
}

func isInModule(dir string) bool {
	return !isMissing(filepath.Join(dir, "go.mod")) || dir != filepath.Dir(dir) && isInModule(filepath.Dir(dir))
}
