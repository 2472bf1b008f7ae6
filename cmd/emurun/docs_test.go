package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
)

var (
	// commands matches an indented block of them, and the output that may follow it.
	commands = regexp.MustCompile("(?m)((?:^    (?:emurun|go) .*\n)+)(?:\n```text\n([^`]*)```)?")
	link     = regexp.MustCompile(`[\s!]\[[^\]]*\]\(([^)#]*)(?:#([^)]*))?\)`)
)

// shortened returns a go command that does less of the same. Tests and benchmarks, whose
// long forms take minutes or hours, are built, given their flags and listed.
func shortened(line string) string {
	switch {
	case line == "go test ./...": // this is it
		return "true"
	case strings.HasPrefix(line, "go test"):
		pattern := regexp.MustCompile(`.*-(?:run|bench|fuzz) '?([^/' ]+)`).FindStringSubmatch(line + " ")
		if pattern == nil {
			pattern = []string{"", "."}
		}
		return regexp.MustCompile(` -fuzz \S+`).ReplaceAllString(line, "") + " -list '" + pattern[1] + "' | grep -E '^(Test|Benchmark|Fuzz)'"
	case strings.HasPrefix(line, "go run ./bench"):
		return "go run ./bench -kernels '^saxpy$' -contenders '^source$' -shrink 1000"
	case strings.HasPrefix(line, "go run ./internal/tools/release"), strings.HasPrefix(line, "go install"): // .ci/install runs them
		return "go vet " + strings.Fields(line)[2]
	}
	return line
}

// TestDocs runs the commands of each page in turn, and follows its links.
func TestDocs(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it is slow, and needs a shell")
	}
	root, _ := filepath.Abs("../..")
	pages, _ := filepath.Glob(root + "/docs/*.md")
	for _, page := range append(pages, root+"/README.md", root+"/testdata/h100/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, _ := os.ReadFile(page)
			dir := t.TempDir()
			for _, name := range []string{"bench", "examples", "testdata"} {
				if err := os.Symlink(filepath.Join(root, name), filepath.Join(dir, name)); err != nil {
					t.Fatal(err)
				}
			}
			for _, block := range commands.FindAllStringSubmatch(string(text), -1) {
				for line := range strings.Lines(block[1]) {
					if line = strings.TrimSpace(line); strings.HasPrefix(line, "go ") {
						try(t, root, shortened(line), block[2])
					} else {
						try(t, dir, line, block[2])
					}
				}
			}
			for _, to := range link.FindAllStringSubmatch(string(text), -1) {
				follow(t, filepath.Join(filepath.Dir(page), cmp.Or(to[1], filepath.Base(page))), to[2])
			}
		})
	}
}

// try wants each line of output to be printed, up to any "...". A command for a device that is not here is refused for that.
func try(t *testing.T, dir, line, want string) {
	c := exec.CommandContext(t.Context(), "sh", "-c", line)
	c.Dir = dir
	output, err := c.CombinedOutput()
	if strings.Contains(string(output), emu.ErrNoCompiler.Error()) && os.Getenv("CI") == "" {
		t.Logf("%s is skipped, since it needs nvcc", line)
		return
	}
	for _, family := range []string{"cuda", "opencl"} {
		if !strings.HasPrefix(line, "emurun") || !strings.Contains(line, "--executor "+family) {
			continue
		} else if e, missing := executors.Open(family); missing == nil {
			err = errors.Join(err, executors.Close(e))
		} else if strings.Contains(string(output), missing.Error()) {
			return
		}
	}
	if err != nil && (exitStatus(err) != exitFailed || !strings.HasPrefix(line, "emurun")) {
		t.Errorf("%s: %v\n%s", line, err, output)
	}
	for wanted := range strings.Lines(want) {
		if !strings.Contains(string(output), strings.TrimSuffix(strings.TrimSpace(wanted), "...")) {
			t.Errorf("%s does not print %q:\n%s", line, wanted, output)
		}
	}
}

func follow(t *testing.T, path, anchor string) {
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
	text, _ := os.ReadFile(path)
	if anchor != "" && !regexp.MustCompile(`(?im)^#+ `+strings.ReplaceAll(anchor, "-", `\W+`)+`\W*$`).Match(text) {
		t.Errorf("%s has no heading %s", path, anchor)
	}
}
