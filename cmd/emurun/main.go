// Command emurun runs GPU kernels on the CPU, and compares their results with a GPU's.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"

	"github.com/alecthomas/kong"
)

// The exit statuses other than 0.
const (
	exitFailed  = 1 // an error finding or a mismatch
	exitRefused = 2 // the request could not be carried out
)

// errFailed is a command's result when it has printed an error finding or a mismatch.
var errFailed = errors.New("the kernel failed")

type commandLine struct {
	JSON bool `help:"Print one JSON object."`

	List      listCommand      `cmd:"" help:"List the library's kernels."`
	Devices   devicesCommand   `cmd:"" help:"List the executors and devices that are found."`
	Run       runCommand       `cmd:"" help:"Run a kernel, and print its findings and results."`
	Trace     traceCommand     `cmd:"" help:"Run a kernel, and show what each work-item did."`
	Check     checkCommand     `cmd:"" help:"Compare executors with the reference, and say why they differ."`
	Replay    replayCommand    `cmd:"" help:"Compare recorded results with the reference, with no device."`
	Conform   conformCommand   `cmd:"" help:"Run the device suite on an executor."`
	Translate translateCommand `cmd:"" help:"Print the code that is generated from a kernel."`
	Bench     benchCommand     `cmd:"" help:"Print the median time of a launch with its data in place."`
	New       newCommand       `cmd:"" help:"Start a kernel, with its test, in a new folder."`
	Learn     learnCommand     `cmd:"" help:"Take a course of puzzles."`
}

// console is where a command prints.
type console struct {
	io.Writer
	stderr io.Writer
	json   bool
}

// prints returns where a kernel's own output goes, which is never among JSON.
func (c console) prints() io.Writer {
	if c.json {
		return c.stderr
	}
	return c.Writer
}

// result is what a command prints: as JSON, or as its own text.
type result interface{ print(io.Writer) }

func (c console) show(r result) error {
	if !c.json {
		r.print(c)
		return nil
	}
	encoder := json.NewEncoder(c)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// conclude shows a result, and fails unless it is ok.
func (c console) conclude(r result, ok bool) error {
	if err := c.show(r); err != nil || ok {
		return err
	}
	return errFailed
}

// refusal is the result of a request that could not be carried out.
type refusal struct {
	OK    bool   `json:"ok"`
	Error string `json:"error"`
}

func (refusal) print(io.Writer) {} // it is already on standard error

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var line commandLine
	parser := kong.Must(&line, kong.Name("emurun"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Description("Runs GPU kernels on the CPU, bit for bit. It exits with 0 if all is well, "+
			"1 for an error finding or a mismatch, and 2 if the request could not be carried out."))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	out := console{stdout, stderr, line.JSON || err != nil && slices.Contains(args, "--json")}
	if err == nil {
		err = command.Run(out)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFailed):
		return exitFailed
	}
	fmt.Fprintln(stderr, "emurun:", err)
	_ = out.show(refusal{Error: err.Error()})
	return exitRefused
}
