package emu_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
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
