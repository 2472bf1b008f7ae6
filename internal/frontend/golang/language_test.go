package golang_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/fp16"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

const items = 8

type args struct {
	common
	Cells emu.Buffer[cell]
	Sides [2]side
	Grid  [2][3]int16
	Bias  vec[float32]
	Scale fp16.Half
}

type common struct{ Out emu.Buffer[int] }

type side struct {
	Data emu.Buffer[int]
	Step int8
}

type cell struct {
	Live bool
	At   vec[float32]
	Tags [2]fp16.Half
}

// put mixes values into the work-item's result.
func (c common) put(it *emu.Item, values ...int) {
	for _, v := range values {
		c.Out.Set(it.GlobalID(0), c.Out.At(it.GlobalID(0))*31+v)
	}
}

type vec[T ckmath.Number] struct{ X, Y T }

func (v vec[T]) add(w vec[T]) vec[T] { return vec[T]{v.X + w.X, v.Y + w.Y} }
func (v *vec[T]) flip()              { v.X, v.Y = v.Y, v.X }

func (v vec[T]) as[U ckmath.Number]() vec[U]                  { return vec[U]{U(v.X), U(v.Y)} }
func (v *vec[T]) scale[U ckmath.Number](by U)                 { v.X, v.Y = T(U(v.X)*by), T(U(v.Y)*by) }
func (v vec[T]) through[U, V any](f func(T) U, g func(U) V) V { return g(f(v.X + v.Y)) }

func narrowed[U ckmath.Number](v vec[int]) int { return int(v.as[U]().X) }

type particle struct {
	vec[int]
	square
	mass int
}

type stack struct {
	data [20]int
	n    int
}

func (s *stack) push(x int) { s.data[s.n] = x; s.n++ }
func (s *stack) top() *int  { return &s.data[s.n-1] }
func (s *stack) pop() int   { s.n--; return s.data[s.n] }

type celsius int16

func (c celsius) warm() bool { return c > 3 }

type square struct{ side int }

func (s square) area() int { return s.side * s.side }

type shape interface{ area() int }

func total[S shape](a, b S) int { return a.area() + b.area() }

func divide(a, b int) (q, r int) {
	if q = a / b; q == 0 {
		return 0, a
	}
	r = a % b
	return
}

func fold[T any](f func(T, T) T, xs ...T) T {
	result := xs[0]
	for _, x := range xs[1:] {
		result = f(result, x)
	}
	return result
}

func sizeOf[T any](x T) int {
	switch v := any(x).(type) {
	case int8, uint8:
		return 1
	case float32:
		return int(v)
	default:
		return -1
	}
}

func pairUp[T ckmath.Number](x T) T {
	type both struct{ a, b T }
	p := both{x, T(2)}
	return p.a * p.b
}

func counter(step int) func() int {
	n := 0
	return func() int { n += step; return n }
}

func clobber(a [20]int) int { a[3] = 100; return a[3] + a[4] }

type mode uint8

const (
	slow mode = iota + 1
	_
	fast
	debug = false
)

var (
	weights = [2][3]int{{1, 2, 3}, {2: 9}}
	taps    = []int{3, 5, 7}
	corners = [...]vec[int]{{1, 2}, {Y: 4}}
	squares = func() (t [32]int) {
		for i := range t {
			t[i] = i * i
		}
		return t
	}()
)

var accepted = map[string]func(*emu.Item, args){
	"generic methods": func(it *emu.Item, a args) {
		v := vec[int]{100 * it.GlobalID(0), 3}
		v.scale(float32(1.5))
		v.scale[int8](2)
		bound, unbound := v.as[int8], vec[int].as[uint8]
		warm := v.through(func(x int) celsius { return celsius(x) }, celsius.warm)
		a.put(it, v.X, v.Y, int(bound().X), int(unbound(v).X), narrowed[uint8](v), narrowed[int16](v))
		if warm {
			a.put(it, particle{vec: v}.as[int]().Y)
		}
	},
	"promoted fields as keys": func(it *emu.Item, a args) {
		p := particle{Y: it.GlobalID(0), mass: 5, side: 3}
		a.put(it, p.X, p.Y, p.mass, p.area())
	},
	"arguments": func(it *emu.Item, a args) {
		i := it.GlobalID(0)
		s := a.Sides[i%2]
		a.Grid[0][i%3] += int16(i)
		a.put(it, s.Data.At(1), s.Data.Len(), int(s.Step), int(a.Grid[i%2][i%3]), int(a.Bias.Y), int(a.Scale.Bits()))
	},
	"buffers as values": func(it *emu.Item, a args) {
		from, to := a.Sides[0].Data, a.Sides[1].Data.Slice(1, 2)
		for range it.GlobalID(0) {
			from, to = to, from
		}
		var none emu.Buffer[int]
		a.put(it, from.At(0), to.Len(), none.Len())
	},
	"struct elements": func(it *emu.Item, a args) {
		i := it.LocalID(0)
		s := emu.Local[cell](it, "cells", items)
		c := a.Cells.At(i)
		c.Live, c.At, c.Tags[i%2] = i > 2, a.Bias.add(vec[float32]{1, float32(i)}), a.Scale.Add(a.Scale)
		s.Set(i, emu.ShuffleXor(it, c, 1))
		it.Barrier()
		if other := s.At(items - 1 - i); other.Live {
			a.put(it, int(other.At.Y), int(other.Tags[1].Int32()))
		}
	},
	"methods": func(it *emu.Item, a args) {
		v := vec[int]{it.GlobalID(0), 7}
		add, flip := v.add, (*vec[int]).flip
		flip(&v)
		w := struct {
			vec[int]
			celsius
		}{add(v), celsius(v.Y)}
		if w.flip(); w.warm() {
			a.put(it, w.X, w.Y)
		}
		var s shape = square{v.Y}
		a.put(it, s.area(), total(square{2}, square{v.X}))
	},
	"pointers": func(it *emu.Item, a args) {
		s := new(stack)
		for i := range it.GlobalID(0) + 2 {
			s.push(i)
			*s.top() *= 3
		}
		p := &s.data[s.n-2]
		x := s.pop() - 2*s.pop()
		*p++
		var q *int
		if q == nil {
			q = p
		}
		a.put(it, x, *q, clobber(s.data), s.data[3])
	},
	"results": func(it *emu.Item, a args) {
		q, r := divide(it.GlobalID(0), 3)
		q, other := r, q
		x, y := divide(divide(4*(q+10*other)+7, 4))
		a.put(it, q, r, x, y)
	},
	"generics": func(it *emu.Item, a args) {
		i := it.GlobalID(0)
		h := fold(fp16.Half.Add, a.Scale, fp16.From[fp16.Half](float32(i)))
		a.put(it, fold(ckmath.Plus, i, 2, 3), int(h.Int32()), sizeOf(uint8(i)), sizeOf(float32(i)), sizeOf(i), int(pairUp(int8(i*20))), int(pairUp(float32(i)/4)))
		a.put(it, ckmath.Scales(i)(3), ckmath.Max(i, 3, 5), ckmath.LCM(i, 4, 6), ckmath.NextPowerOfTwo(i), ckmath.IntegerDivideCeil(i, 3))
	},
	"closures": func(it *emu.Item, a args) {
		next, sum := counter(it.GlobalID(0)), 0
		each := func(f func(int)) {
			for i := range 3 {
				f(i)
			}
		}
		each(func(i int) { each(func(j int) { sum += i*j + next() }) })
		a.put(it, sum)
	},
	"tables": func(it *emu.Item, a args) {
		i := it.GlobalID(0)
		row := weights[i%2]
		row[0]++
		for _, t := range taps {
			a.put(it, t)
		}
		a.put(it, row[0], row[2], len(taps), corners[i%2].Y, squares[i*4], fold(ckmath.Plus, squares[:i+1]...), int("kernel"[i%6]), int(fast), kernels.Tile)
	},
	"ranges": func(it *emu.Item, a args) {
		xs := [4]int{1, 2, it.GlobalID(0), 4}
		var i, x int
		for i, x = range xs {
			xs[3] = x + 10
		}
		for j, y := range &xs {
			xs[3] += y
			j += 2
			a.put(it, j)
		}
		for k := range uint8(xs[2]) {
			a.put(it, int(k-3))
		}
		scratch := make([]int, 3)
		scratch[1] = x
		clear(xs[:2])
		a.put(it, i, x, xs[1], xs[3], scratch[1], cap(scratch[1:2]))
	},
	"comparisons": func(it *emu.Item, a args) {
		i := it.GlobalID(0)
		if [2]vec[int]{{1, 2}, {Y: i}} == corners || (vec[float64]{X: math.NaN()}) == (vec[float64]{X: math.NaN()}) {
			a.put(it, 1)
		}
		switch v := (vec[int]{i / 2, 2}); v {
		case corners[0]:
			a.put(it, 2)
		case vec[int]{3, 2}:
			a.put(it, 3)
		}
	},
	"order of loads": func(it *emu.Item, a args) {
		i := it.GlobalID(0)
		bump := func() int { a.Out.Set(i, a.Out.At(i)+i+1); return 2 }
		x := a.Out.At(i) + bump()*a.Out.At(i) + bump()
		if i > 3 && bump() > 0 || bump() < 0 {
			x++
		}
		for n := 0; bump() > n; n++ {
			x++
		}
		a.put(it, x)
	},
	"dead code": func(it *emu.Item, a args) {
		if debug {
			fmt.Println(strings.Repeat("x", 3))
		}
		a.put(it, int(slow))
	},
}

func launch(t *testing.T, e emu.Executor, kernel func(*emu.Item, args), options ...emu.Option) ([]int, *emu.Report, error) {
	t.Helper()
	a := args{
		common{emu.BufferOf(make([]int, items))}, emu.BufferOf(make([]cell, items)),
		[2]side{{emu.BufferOf([]int{4, 5}), -1}, {emu.BufferOf([]int{6, 7, 8}), 2}},
		[2][3]int16{{1, 2, 3}, {4, 5, 6}}, vec[float32]{0.5, 9}, fp16.FromFloat32(3),
	}
	report, err := emu.Launch(t.Context(), e, kernel, grid.NDRange{Global: grid.Create1D(items)}, a, options...)
	if report.Fallback != "" {
		t.Fatal(report.Fallback)
	}
	return a.Out.Data(), report, err
}

func TestSourceEqualsCompiled(t *testing.T) {
	for name, kernel := range accepted {
		t.Run(name, func(t *testing.T) {
			want, _, err1 := launch(t, emu.Reference{Native: true}, kernel)
			got, _, err2 := launch(t, emu.Reference{}, kernel)
			if err := errors.Join(err1, err2); err != nil || !slices.Equal(got, want) || slices.Max(want)|slices.Min(want) == 0 {
				t.Errorf("got %v, want %v: %v", got, want, err)
			}
		})
	}
}

func TestPrints(t *testing.T) {
	var output strings.Builder
	_, _, err := launch(t, emu.Reference{}, func(it *emu.Item, a args) {
		if i := it.GlobalID(0); i < 2 {
			fmt.Print("item ", i, i > 0, ": ")
			fmt.Printf("%5.2f %x %+v %s|", a.Bias.X, uint8(250+i), a.Bias, fmt.Sprintf("<%d>", i))
			_, _ = fmt.Println(a.Scale, a.Grid[i], float32(0.1))
		}
	}, emu.Output(&output))
	want := "item 0 false:  0.50 fa {X:0.5 Y:9} <0>|3 [1 2 3] 0.1\nitem 1 true:  0.50 fb {X:0.5 Y:9} <1>|3 [4 5 6] 0.1\n"
	if err != nil || output.String() != want {
		t.Errorf("got %q, want %q: %v", &output, want, err)
	}
}

func TestFaults(t *testing.T) {
	for want, kernel := range map[string]func(*emu.Item, args){
		"bad 7 of 8": func(it *emu.Item, _ args) {
			if i := it.GlobalID(0); i == 7 {
				panic(fmt.Errorf("bad %d of %d", i, items))
			}
		},
		"negative shift": func(it *emu.Item, _ args) {
			_ = 1 << (5 - it.GlobalID(0))
		},
		"ckmath: division by zero": func(it *emu.Item, _ args) {
			ckmath.IntegerDivideFloor(3, it.GlobalID(0))
		},
		"nil pointer": func(_ *emu.Item, _ args) {
			var s *stack
			s.push(1)
		},
		"out-of-bounds": func(it *emu.Item, _ args) {
			_ = weights[1][it.GlobalID(0)]
		},
	} {
		for _, e := range []emu.Reference{{}, {Native: true}} {
			if _, report, err := launch(t, e, kernel); len(report.Findings) != 1 || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "language_test.go:") {
				t.Errorf("%s: got %v, want %q", report.Executor, err, want)
			}
		}
	}
}
