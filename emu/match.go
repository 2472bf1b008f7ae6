package emu

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/dtype/params"
	"github.com/gridemu/gridemu/internal/launch"
)

// NewJob returns a launch of a kernel that was loaded from a file. The fields of args match
// its parameters as for [Job.For], and each must match one. The job shares their buffers.
func (k *Kernel) NewJob[A any](r grid.NDRange, args A, options ...Option) (*Job, error) {
	list, err := params.Of(reflect.TypeFor[A]())
	if err != nil {
		return nil, fmt.Errorf("emu: %w", err)
	}
	job, err := newJob(newKernel("the struct of arguments", list, nil), r, unsafe.Pointer(&args), options)
	if err != nil {
		return nil, err
	}
	for i, a := range job.Args {
		if !slices.Contains(k.match(job.Args), i) {
			return nil, fmt.Errorf("emu: %s takes no %s", k.Name, a.Name)
		}
	}
	return job.For(k)
}

// For returns the same launch of another kernel, on the same buffers.
//
// Arguments match by name, and failing that without regard to case and underscores. An integer may have another type
// that holds its value. A buffer of numbers may stand for C's pointer to vectors of them, or to void.
// A variable of a CUDA module that has no argument starts with its first value.
func (j *Job) For(k *Kernel) (*Job, error) {
	from := k.match(j.Args)
	k, err := k.retypedFor(j.Args, from)
	if err != nil {
		return nil, err
	}
	other := &Job{Kernel: k, Range: j.Range, Settings: j.Settings}
	for i, p := range k.Params {
		a, ok := p.Default()
		if from[i] < 0 && !ok {
			return nil, fmt.Errorf("%s takes %s, which %s does not", k.Name, p.Name, j.Kernel.Name)
		}
		if from[i] >= 0 {
			if a, err = j.Args[from[i]].as(p); err != nil {
				return nil, err
			}
		}
		other.Args = append(other.Args, a)
	}
	return other, nil
}

// match returns the argument for each parameter, or -1.
func (k *Kernel) match(args []Arg) []int {
	from := make([]int, len(k.Params))
	for i, p := range k.Params {
		from[i] = slices.IndexFunc(args, func(a Arg) bool { return a.Name == p.Name })
	}
	for i, p := range k.Params {
		for n, a := range args {
			if from[i] < 0 && !slices.Contains(from, n) && words.Fold(a.Name) == words.Fold(p.Name) {
				from[i] = n
			}
		}
	}
	return from
}

// retypedFor loads a kernel that is not Go again, if some parameters are to take their arguments' types.
func (k *Kernel) retypedFor(args []Arg, from []int) (*Kernel, error) {
	f := launch.ForeignOf(k)
	if f == nil {
		return k, nil
	}
	types := map[string]string{}
	for i, p := range k.Params {
		if from[i] < 0 || args[from[i]].hasTypeOf(p) || len(args[from[i]].layout.Scalars) > 1 {
			continue
		}
		a := args[from[i]]
		switch kind := a.layout.Scalars[0].Kind; {
		case a.IsBuffer && (p.Untyped || p.IsBuffer && p.isMadeOf(kind)):
			types[p.Name] = "[]" + kind.String()
		case p.Untyped && !p.IsBuffer && kind.Size() == p.layout.Size:
			types[p.Name] = kind.String()
		}
	}
	if len(types) == 0 {
		return k, nil
	}
	build := Build(f.Recipe)
	build.Types = map[string]string{}
	maps.Copy(build.Types, f.Types)
	maps.Copy(build.Types, types)
	return build.Load(f.File, f.Name)
}

// isMadeOf reports whether all of p's scalars can hold a kind. C keeps 16-bit floats in shorts too.
func (p Param) isMadeOf(k dtype.Kind) bool {
	return !slices.ContainsFunc(p.layout.Scalars, func(s dtype.Scalar) bool {
		return s.Kind != k && (s.Kind.Size() != k.Size() || s.Kind.IsFloat() || k.Storage().IsFloat())
	})
}

func (a Arg) hasTypeOf(p Param) bool {
	return a.IsBuffer == p.IsBuffer && a.layout.IsLike(p.layout)
}

// as returns a's value for another parameter.
func (a Arg) as(p Param) (Arg, error) {
	if a.hasTypeOf(p) {
		a.Param = p
		return a, nil
	}
	isInteger := func(p Param) bool {
		return !p.IsBuffer && len(p.layout.Scalars) == 1 && p.layout.Scalars[0].Kind.IsInteger()
	}
	if !isInteger(a.Param) || !isInteger(p) {
		return Arg{}, fmt.Errorf("emu: %s is given as %s, but taken as %s", p.Name, a.describe(), p.describe())
	}
	have, want := a.layout.Scalars[0].Kind, p.layout.Scalars[0].Kind
	x, ok := want.Exactly(have, have.Load(a.ptr))
	if !ok {
		return Arg{}, fmt.Errorf("emu: %s is %s, which does not fit in %v", a.Name, have.Format(have.Load(a.ptr)), want)
	}
	converted := p.NewArg(1)
	want.Store(unsafe.Pointer(&converted.Bytes()[0]), x)
	return converted, nil
}

func (p Param) describe() string {
	if p.IsBuffer {
		return "a buffer of " + p.Type.String()
	}
	return p.Type.String()
}
