package emu_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gridemu/gridemu/emu"
)

// TestPrograms builds and runs a user's module in several ways.
func TestPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the Go toolchain")
	}
	if _, err := exec.LookPath("dlv"); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	root, _ := filepath.Abs("..")
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		for name := range strings.FieldsSeq("GOCACHE GOMODCACHE GOPROXY GONOSUMDB GOSUMDB") {
			value, err := exec.Command("go", "env", name).Output()
			if err != nil {
				return err
			}
			env.Setenv(name, strings.TrimSpace(string(value)))
		}
		env.Setenv("ROOT", root)
		env.Setenv("GOFLAGS", "-mod=mod")
		env.Setenv("HOME", env.WorkDir)
		return nil
	}})
}

// The key is host code, which is not type-checked, and Go's checker then passes over the value.
func TestLiteralUnderAHostKeyIsTranslated(t *testing.T) {
	const factor = 3
	byKind := map[emu.Kind]func(*emu.Item, ints){
		emu.NoProgress: func(it *emu.Item, a ints) {
			a.Out.Set(it.GlobalID(0), factor*it.GlobalID(0))
		},
	}
	args := zeros(4)
	mustRun(t, emu.Reference{}, byKind[emu.NoProgress], line(4, 2), args)
	if got := args.Out.Data(); !slices.Equal(got, []int{0, 3, 6, 9}) {
		t.Errorf("got %v", got)
	}
}
