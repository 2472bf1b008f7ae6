package conformance

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/data/bind"
	"github.com/gridemu/gridemu/internal/frontend/toolchain"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/kernels"
)

// save records an outcome and its results, if that was asked for. It writes the
// oldest version of the format whose readers would give the same verdict.
func (c *check) save(o Outcome, got evidence) error {
	if c.record == "" {
		return nil
	}
	left, err := c.leftArrays(got)
	if err != nil {
		return err
	}
	h := c.header(o)
	h.Tracked = got.left != nil
	marks := append(blankArrays(c.job), left...)
	if h.misleadsVersion1() || len(marks) > 0 || !c.wantLeft.IsEmpty() {
		h.Version = 2
	}
	text, err := json.MarshalIndent(h, "", " ")
	if err != nil {
		return err
	}
	first, _ := arrays.Of(headerName, text)
	inputs := append(c.shaped(c.data.Buffers(c.job.Args)), c.data.Values(c.job.Args)...)
	before := renamed(bind.Export[arrays.Array](inputs...), "", inPrefix)
	after := renamed(bind.Export[arrays.Array](got.arrays...), "", outPrefix)
	return arrays.Save(c.record, slices.Concat([]*arrays.Array{first}, before, after, marks)...)
}

// blankArrays marks the unwritten elements of each buffer that is partly written.
func blankArrays(job *emu.Job) (list []*arrays.Array) {
	for _, a := range job.Args {
		if flags := a.Unwritten(); flags != nil && a.IsBuffer && !launch.IsUnwritten(a) {
			marks, _ := arrays.Of(blankPrefix+a.Name, flags)
			list = append(list, marks)
		}
	}
	return list
}

// leftArrays marks the unwritten scalars of each result that has any.
func (c *check) leftArrays(got evidence) (list []*arrays.Array, err error) {
	if got.left == nil {
		return nil, nil
	}
	results, err := c.data.Results(got.arrays, c.job.Args)
	for _, r := range results {
		if flags := got.left(r); flags != nil {
			marks, _ := arrays.Of(leftPrefix+r.Name, flags)
			list = append(list, marks)
		}
	}
	return list, err
}

func (c *check) header(o Outcome) header {
	job, r := c.job, c.job.Range
	h := header{
		Version: 1, Kernel: job.Kernel.Name, Global: r.Global.Axes(), Local: r.Local.Axes(), Offset: r.Offset, SubGroup: r.SubGroup,
		Allowed: job.Allowed, ExcuseReturned: job.ExcuseReturned, NoCheck: job.NoCheck, MaxSteps: job.MaxSteps,
		Arithmetic: c.arithmetic, Tolerances: c.tolerances, Together: c.groups,
		Executor: o.Executor, Origin: o.Origin, Fallback: o.Fallback, Error: o.Error,
	}
	k, _ := launch.IR(job.Kernel)
	if f := launch.ForeignOf(job.Kernel); f != nil {
		h.Kernel, h.File, h.Build = cmp.Or(f.Name, k.Name), relative(c.record, f.File), new(f.Recipe)
		h.Build.Options = withFolders(f.Options, func(folder string) string { return relative(c.record, folder) })
	} else if i := slices.IndexFunc(kernels.Library(), func(e kernels.Entry) bool { other, _ := launch.IR(e.Kernel()); return other == k }); i >= 0 {
		h.Kernel = kernels.Library()[i].Name
	} else {
		h.Kernel, h.File = k.Name, relative(c.record, k.Site.File)
	}
	h.Sources = map[string]string{}
	for path, hash := range o.Sources {
		h.Sources[relative(c.record, path)] = hash
	}
	buffers := make([][]byte, len(job.Args))
	for i, a := range job.Args {
		if buffers[i] = a.Peek(); a.IsBuffer && launch.IsUnwritten(a) {
			h.Unwritten = append(h.Unwritten, a.Name)
		}
	}
	for _, span := range memory.Spans(buffers) {
		starts := map[string]int{}
		for _, p := range span.Parts {
			starts[job.Args[p.Index].Name] = span.Skew() + p.Offset
		}
		if len(starts) > 1 {
			h.Overlaps = append(h.Overlaps, starts)
		}
	}
	return h
}

// withFolders returns a compiler's options with each folder of headers changed.
func withFolders(options []string, change func(string) string) []string {
	options = toolchain.Joined(options)
	for i, option := range options {
		if folder, ok := strings.CutPrefix(option, "-I"); ok {
			options[i] = "-I" + change(folder)
		}
	}
	return options
}

// relative returns a path from the folder of a recording, if there is one.
func relative(recording, path string) string {
	folder, _ := filepath.Abs(filepath.Dir(recording))
	absolute, _ := filepath.Abs(path)
	result, _ := filepath.Rel(folder, absolute)
	return filepath.ToSlash(cmp.Or(result, absolute))
}

// renamed returns the arrays whose names have a prefix, with another in its place.
func renamed(list []*arrays.Array, from, to string) (result []*arrays.Array) {
	for _, a := range list {
		if name, ok := strings.CutPrefix(a.Name, from); ok {
			result = append(result, &arrays.Array{Name: to + name, Type: a.Type, Shape: a.Shape, Data: a.Data})
		}
	}
	return result
}
