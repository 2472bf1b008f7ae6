package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/conformance"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
)

// compareFlags say how results are compared.
type compareFlags struct {
	ULPs      []string `group:"Comparing" name:"ulps" placeholder:"[NAME=]N" help:"Steps that a buffer may be away, in its own type. With no name, every buffer of floats."`
	Rtol      []string `group:"Comparing" placeholder:"[NAME=]X" help:"A relative tolerance."`
	Atol      []string `group:"Comparing" placeholder:"[NAME=]X" help:"An absolute tolerance."`
	AnyOrder  []string `group:"Comparing" placeholder:"NAME[+NAME]" help:"A buffer whose elements may be in any order. Those joined by + share one order."`
	Ignore    []string `group:"Comparing" placeholder:"NAME" help:"A buffer to leave out."`
	NoExplain bool     `group:"Comparing" help:"Do not look for the cause of a mismatch."`
}

func (f *compareFlags) comparing() (options []conformance.Option, err error) {
	each := func(flag string, values []string, option func(name string, x float64) conformance.Option) {
		for _, value := range values {
			name, number, named := strings.Cut(value, "=")
			if !named {
				name, number = "", value
			}
			x, bad := strconv.ParseFloat(number, 64)
			if options = append(options, option(name, x)); bad != nil || !(x >= 0 && x < 1e19) {
				err = fmt.Errorf("--%s takes a number that is not negative, with or without NAME= before it, not %q", flag, value)
			}
		}
	}
	each("ulps", f.ULPs, func(name string, n float64) conformance.Option { return conformance.ULPs(name, uint64(n)) })
	each("rtol", f.Rtol, conformance.Relative)
	each("atol", f.Atol, conformance.Absolute)
	for _, group := range f.AnyOrder {
		names := strings.Split(group, "+")
		if len(names) > 1 && slices.Contains(names, "") {
			return nil, fmt.Errorf("--any-order takes names with + between them, not %q", group)
		}
		options = append(options, conformance.AnyOrder(names[0], names[1:]...))
	}
	for _, name := range f.Ignore {
		options = append(options, conformance.Ignore(name))
	}
	if f.NoExplain {
		options = append(options, conformance.NoExplain())
	}
	return options, err
}

type checkCommand struct {
	launchFlags
	compareFlags
	junitFlag
	Expect  []string `group:"Comparing" placeholder:"[NAME=]FILE" sep:"none" xor:"other" help:"Take the results under test from a file."`
	Against string   `group:"Comparing" placeholder:"FILE.go:Func" xor:"other" help:"Take them from another Go kernel."`
	Oracle  string   `group:"Comparing" placeholder:"NAME" help:"Take the wanted results from this executor, for a launch too large to check."`
	Record  string   `group:"Comparing" placeholder:"FILE.npz" help:"Save the launch and the executor's results, for replay."`
}

type verdict struct{ *conformance.Result }

func (v verdict) print(w io.Writer) {
	fmt.Fprintln(w, headed(map[bool]*color.Color{true: good, false: bad}[v.OK], v.Result.String()))
}

func (c *checkCommand) Run(ctx context.Context, out console) error {
	l, err := c.prepare(out)
	if err != nil {
		return err
	}
	against, err := findIfNamed(c.Against, c.build())
	if err != nil {
		return err
	}
	expected, unreadable := l.expected(c.Expect)
	if err := c.checkOutputs(l, against, c.Record, c.JUnit); err != nil {
		return err
	}
	if unreadable != nil {
		return c.abandon(unreadable)
	}
	result, err := c.check(ctx, l, against, expected)
	if err != nil {
		return c.abandon(err)
	}
	result.Kernel = c.Kernel
	return c.finish(out, verdict{result}, result)
}

func (c *checkCommand) check(ctx context.Context, l *launch, against *emu.Kernel, expected []*arrays.Array) (_ *conformance.Result, err error) {
	options, err := c.comparing()
	if err != nil {
		return nil, err
	}
	if err := l.fits(expected, c.Expect, options); err != nil {
		return nil, err
	}
	options = append(options, conformance.Arithmetic(c.Arithmetic), conformance.Record(c.Record))
	for _, a := range l.data.Buffers(l.job.Args) {
		if len(c.In)+len(c.Arg) > 0 {
			options = append(options, conformance.Shape(a.Name, a.Shape...))
		}
	}
	var opened []emu.Executor
	defer func() {
		for _, e := range opened {
			err = cmp.Or(err, executors.Close(e))
		}
	}()
	if c.Oracle != "" {
		oracle, err := executors.Open(c.Oracle)
		if err != nil {
			return nil, err
		}
		opened, options = append(opened, oracle), append(options, conformance.Oracle(oracle))
	}
	tested, leftOut, err := c.tested(against)
	if opened = append(opened, tested...); err != nil {
		return nil, err
	}
	ctx, cancel := c.limit(ctx)
	defer cancel()
	if c.Expect != nil {
		return conformance.Verify(ctx, l.job, expected, options...)
	}
	result, err := conformance.Compare(ctx, l.job, tested, options...)
	if err == nil && c.Executor == "" && against == nil {
		// Vector code is checked beside the devices, and its pass does not stand for theirs.
		result.OK = result.OK && slices.ContainsFunc(result.Outcomes, func(o conformance.Outcome) bool {
			return o.Status == conformance.Passed && o.Executor != "simd"
		})
		if len(result.Outcomes) > 0 { // a kernel with errors has none
			result.Outcomes = append(result.Outcomes, leftOut...)
		}
	}
	return result, err
}

// tested opens the executors under test, and skips the unusable devices that it finds. If it fails, it returns those that are open.
func (c *checkCommand) tested(against *emu.Kernel) (list []emu.Executor, leftOut []conformance.Outcome, err error) {
	switch isOther := c.Expect != nil || c.Against != ""; {
	case isOther && c.Executor+c.Source != "":
		return nil, nil, errors.New("--expect and --against take the place of an executor, so they cannot go with --executor or --source")
	case against != nil && c.Record != "":
		return nil, nil, errors.New("--against cannot go with --record: it needs no device, so run it again")
	case against != nil:
		return []emu.Executor{conformance.Against(against)}, nil, nil
	case isOther:
		return nil, nil, nil
	}
	options, err := c.deviceFlags().options("")
	if err != nil {
		return nil, nil, err
	}
	texts := strings.Split(c.Executor, ",")
	if c.Executor == "" {
		texts, leftOut, err = c.found(options == nil)
		if err != nil {
			return nil, nil, err
		}
	}
	for _, text := range texts {
		if options == nil && strings.EqualFold(text, c.Oracle) && c.Executor != "" {
			return list, nil, fmt.Errorf("%s is the oracle too, so it would be compared with itself", text)
		}
		e, err := c.open(text, emu.Arithmetic{})
		if err != nil {
			return list, nil, err
		}
		list = append(list, e)
	}
	return list, leftOut, nil
}

// found returns the devices that could run the launch; and vector code, if the build is plain.
func (c *checkCommand) found(isPlain bool) (texts []string, leftOut []conformance.Outcome, err error) {
	found, missing := executors.Find()
	for _, f := range found {
		switch {
		case f.Device == nil || !strings.HasPrefix(f.Name, c.family()):
		case f.Unusable == nil:
			texts = append(texts, f.Name)
		default:
			missing = errors.Join(missing, fmt.Errorf("%s: %w", f.Name, f.Unusable))
			leftOut = append(leftOut, conformance.Outcome{
				Executor: f.Name,
				Origin:   emu.Origin{Device: f.Device.Name},
				Status:   conformance.Skipped,
				Error:    f.Unusable.Error(),
			})
		}
	}
	if texts == nil {
		return nil, nil, errors.Join(errors.New("there is no device to check, since no driver was found that can be used; --executor simd checks vector code, and --expect a file"), missing)
	}
	if isPlain && c.Record == "" && c.Oracle != "simd" {
		texts = slices.Insert(texts, 0, "simd")
	}
	return texts, leftOut, nil
}

type replayCommand struct {
	Files  []string `arg:"" name:"file" help:"What check --record saved."`
	Kernel string   `placeholder:"FILE.go:Func" help:"The kernel, if it has moved."`
	compilerFlags
	compareFlags
	junitFlag
}

// verdicts are the results of several cases.
type verdicts struct {
	OK      bool                  `json:"ok"`
	Passed  int                   `json:"passed"`
	Failed  int                   `json:"failed"`
	Skipped int                   `json:"skipped"`
	Cases   []*conformance.Result `json:"cases"`
}

func (v *verdicts) add(r *conformance.Result) {
	*v.counter(r.Status())++
	v.Cases = append(v.Cases, r)
	v.OK = v.Passed > 0 && v.Failed == 0
}

func (v *verdicts) counter(s conformance.Status) *int {
	return map[conformance.Status]*int{conformance.Passed: &v.Passed, conformance.Failed: &v.Failed, conformance.Skipped: &v.Skipped}[s]
}

func (v *verdicts) print(w io.Writer) {
	fmt.Fprintf(w, "%d passed, %d failed, %d skipped\n", v.Passed, v.Failed, v.Skipped)
}

func (c *replayCommand) Run(ctx context.Context, out console) error {
	kernel, err := findIfNamed(c.Kernel, c.build())
	if err != nil {
		return err
	}
	if err := c.checkOutput(c.Files, kernel); err != nil {
		return err
	}
	options, err := c.comparing()
	if err != nil {
		return c.abandon(err)
	}
	all := new(verdicts)
	for _, file := range c.Files {
		recording, err := conformance.Open(file, kernel)
		if err != nil {
			return c.abandon(err, all.Cases...)
		}
		recording.Job.Output, recording.Job.Progress = out.prints(), out.meter.set
		result, err := recording.Replay(ctx, options...)
		if err != nil {
			return c.abandon(fmt.Errorf("%s: %w", file, err), all.Cases...)
		}
		if all.add(conformance.Settle(file, result, nil)); !out.json {
			fmt.Fprintln(out, result)
		}
	}
	return c.finish(out, all, all.Cases...)
}
