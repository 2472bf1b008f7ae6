package conformance

import (
	"maps"
	"slices"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/base/whole"
	"github.com/gridemu/gridemu/internal/data/array"
	"github.com/gridemu/gridemu/internal/data/bind"
	"github.com/gridemu/gridemu/internal/dtype"
)

// checkRecord says why the results of executors could not be recorded, before they run.
func (c *check) checkRecord(executors []emu.Executor) error {
	if c.record == "" {
		return nil
	}
	if err := array.CheckName(c.record); err != nil {
		return err
	}
	inputs := bind.SourceFiles(c.job.Kernel)
	for _, e := range append(slices.Clip(executors), c.oracle) {
		if reader, ok := e.(interface{ SourceFiles() []string }); ok {
			inputs = append(inputs, reader.SourceFiles()...)
		}
	}
	return whole.Check([]string{c.record}, inputs)
}

// SourceFiles returns the files of the other kernel.
func (a against) SourceFiles() []string { return bind.SourceFiles(a.Kernel) }

// Inputs returns the files that replaying a recording reads: the recording, the source of
// its kernel, and any hand-written files that the device ran. Of a recording that cannot
// be replayed, it returns those that can be told.
func Inputs(path string) []string {
	inputs := []string{path}
	list, _, err := array.Load(path, array.Request{KindOf: func(name string) dtype.Kind {
		if name != headerName {
			return 0
		}
		return dtype.Uint8
	}})
	r := &Recording{path: path}
	if err != nil || r.readHeader(bind.Export[arrays.Array](list...)) != nil {
		return inputs
	}
	for _, source := range slices.Sorted(maps.Keys(r.header.Sources)) {
		inputs = append(inputs, r.locate(source))
	}
	if r.header.File == "" {
		return inputs
	}
	file := r.locate(r.header.File)
	inputs = append(inputs, file)
	if kernel, err := r.loadKernel(); err == nil {
		inputs = append(inputs, bind.SourceFiles(kernel)...)
	}
	return inputs
}
