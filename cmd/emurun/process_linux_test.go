package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const endless = "run saxpy --global 1000000000000"

// command runs the program itself, which TestMain put on the path.
func command(t *testing.T, line string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), "sh", "-c", line)
	c.Dir = t.TempDir()
	return c
}

func TestInterruptLeavesNoFile(t *testing.T) {
	c := command(t, "exec emurun trace matmul_tiled --size 256 --limit 0 -o t.html")
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	files := func() []string { names, _ := filepath.Glob(filepath.Join(c.Dir, "*")); return names }
	for len(files()) == 0 {
		time.Sleep(time.Millisecond)
	}
	if err := c.Process.Signal(os.Interrupt); err != nil || exitStatus(c.Wait()) != exitRefused || len(files()) > 0 {
		t.Error(err, c.ProcessState, files())
	}
}

func TestClosedPipe(t *testing.T) {
	output, err := command(t, "emurun trace matmul_tiled --size 256 --format jsonl | head -n 1").CombinedOutput()
	if err != nil || strings.Count(string(output), "\n") != 1 {
		t.Errorf("%v: %s", err, output)
	}
}

func TestLackOfMemoryIsRefused(t *testing.T) {
	for _, line := range []string{"run saxpy --arg x=zeros:1000000000", "run saxpy --size 1000000000", "run gather --size 32000000", "run saxpy --size 25000000 --executor native",
		"check saxpy --size 30000000 --executor simd"} {
		output, err := command(t, "ulimit -v 2000000; exec emurun "+line).CombinedOutput()
		if exitStatus(err) != exitRefused || !strings.HasPrefix(string(output), "emurun: there is not enough memory") {
			t.Errorf("%s: %v: %.300s", line, err, output)
		}
	}
}

// onTerminal returns what a command shows on one, up to a text or its end.
func onTerminal(t *testing.T, line, until string) string {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip(err)
	}
	defer screen.Close()
	_ = unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	number, _ := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	c := command(t, line)
	c.Stdout, c.Stderr, c.Env = terminal, terminal, append(os.Environ(), "TERM=xterm", "NO_COLOR=")
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	terminal.Close()
	var shown strings.Builder
	for r := bufio.NewReader(screen); err == nil && (until == "" || !strings.Contains(shown.String(), until)); {
		_, err = io.CopyN(&shown, r, 1)
	}
	_, _ = c.Process.Kill(), c.Wait()
	return shown.String()
}

func TestTerminal(t *testing.T) {
	const faulty, red = "exec emurun run saxpy --arg x=1 --arg y=1 --arg a=1 --arg n=2", "\x1b[31"
	if shown := onTerminal(t, faulty, ""); !strings.Contains(shown, red) {
		t.Errorf("no colour in %q", shown)
	}
	if shown := onTerminal(t, "NO_COLOR=1 "+faulty, ""); strings.Contains(shown, "\x1b") || !strings.Contains(shown, "out-of-bounds") {
		t.Errorf("colour in %q", shown)
	}
	if shown := onTerminal(t, "exec emurun "+endless+" --timeout 20s", "% |"); !strings.Contains(shown, "working") {
		t.Errorf("no bar in %q", shown)
	}
	if output, _ := command(t, "emurun "+endless+" --timeout 1300ms").CombinedOutput(); !strings.HasPrefix(string(output), "emurun: ") {
		t.Errorf("a bar in %q", output)
	}
}
