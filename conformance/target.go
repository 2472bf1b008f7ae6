package conformance

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gridemu/gridemu/arrays"
	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/array"
	"github.com/gridemu/gridemu/internal/compare"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/jobdata"
	"github.com/gridemu/gridemu/internal/words"
)

// target is the results under test.
type target []part

type part struct {
	jobdata.Result
	Tolerance
}

func (c *check) target(results []*arrays.Array) (t target, err error) {
	matched, err := c.data.Results(results, c.job.Args)
	if err != nil {
		return nil, err
	}
	for _, r := range matched {
		p := part{Result: r}
		for _, name := range slices.Sorted(maps.Keys(c.tolerances)) { // "" comes first
			more, covers := c.tolerances[name], r.Kind.IsFloat()
			if name != "" {
				if covers, err = c.data.Covers(name, r); err != nil {
					return nil, err
				}
			}
			if !(more.Relative >= 0 && more.Absolute >= 0) {
				return nil, fmt.Errorf("a tolerance cannot be %v", min(more.Relative, more.Absolute))
			} else if covers {
				p.Tolerance = Tolerance{
					ULPs: cmp.Or(more.ULPs, p.ULPs), Relative: cmp.Or(more.Relative, p.Relative), Absolute: cmp.Or(more.Absolute, p.Absolute),
					AnyOrder: more.AnyOrder || p.AnyOrder, Ignore: more.Ignore || p.Ignore,
				}
			}
		}
		if !p.Ignore {
			t = append(t, p)
		}
	}
	for _, s := range c.shapes {
		i := slices.IndexFunc(matched, func(r jobdata.Result) bool { return words.Fold(r.Name) == words.Fold(s.buffer) })
		if n, err := array.SizeOf(1, s.sizes...); i >= 0 && (err != nil || n != matched[i].Len()) {
			return nil, fmt.Errorf("%s has %s, which is not the shape %v", s.buffer, words.Count(matched[i].Len(), "number"), s.sizes)
		}
	}
	if t == nil {
		return nil, errors.New("every buffer is ignored, so nothing would be compared")
	}
	return t, nil
}

// shaped gives arrays the shapes that they are reported in.
func (c *check) shaped(list []*arrays.Array) []*arrays.Array {
	global := c.job.Range.Global
	for _, a := range list {
		if items, _ := global.TotalWorkItems(); a.Shape[0] == items {
			axes := global.Slice()
			slices.Reverse(axes)
			a.Shape = append(axes, a.Shape[1:]...)
		}
		for _, s := range c.shapes {
			if words.Fold(s.buffer) == words.Fold(a.Name) {
				a.Name, a.Shape = s.buffer, s.sizes
			}
		}
	}
	return list
}

func (t target) size() (n int) {
	for _, p := range t {
		n += p.Len()
	}
	return n
}

// pairs returns the results, and the same parts of a job, both sorted where any order will do.
func (t target) pairs(job *emu.Job) (got, want []*arrays.Array) {
	for _, p := range t {
		got, want = append(got, p.Array), append(want, p.In(job.Args))
	}
	isSame := func(a, b *arrays.Array) bool { return bytes.Equal(a.Data, b.Data) }
	if !slices.ContainsFunc(t, func(p part) bool { return p.AnyOrder }) || slices.EqualFunc(got, want, isSame) {
		return got, want
	}
	var other sync.WaitGroup
	other.Go(func() { got = t.sorted(got) })
	want = t.sorted(want)
	other.Wait()
	return got, want
}

// keyOf orders the scalars of a kind, with -0 before +0.
func keyOf(k dtype.Kind, x uint64) uint64 {
	key := compare.Rank(k, x)
	if k.IsFloat() && (key < 1<<63 || x == 1<<(8*k.Size()-1)) {
		key--
	}
	return key
}

// sorted sorts by whole elements, even where a struct has an array for each field.
func (t target) sorted(list []*arrays.Array) []*arrays.Array {
	result := slices.Clone(list)
	for i, p := range t {
		if !p.AnyOrder {
			continue
		}
		// Most elements differ in their first scalar, which is kept at hand.
		type element struct {
			key   uint64
			index int
		}
		first := slices.IndexFunc(t, func(other part) bool { return other.Param() == p.Param() })
		order := make([]element, p.Len()/p.Width())
		for n := range order {
			order[n] = element{keyOf(t[first].Kind, list[first].At(n*t[first].Width())), n}
		}
		slices.SortFunc(order, func(x, y element) int {
			sign := cmp.Compare(x.key, y.key)
			for j := first; sign == 0 && j < len(t); j++ {
				other := &t[j]
				for n := 1 - min(j-first, 1); sign == 0 && other.Param() == p.Param() && n < other.Width(); n++ {
					sign = cmp.Compare(keyOf(other.Kind, list[j].At(x.index*other.Width()+n)), keyOf(other.Kind, list[j].At(y.index*other.Width()+n)))
				}
			}
			return sign
		})
		size := p.Width() * p.Kind.Size()
		result[i] = &arrays.Array{Name: list[i].Name + " (sorted)", Kind: p.Kind, Shape: list[i].Shape, Data: slices.Clone(list[i].Data)}
		for to, from := range order {
			copy(result[i].Data[to*size:], list[i].Data[from.index*size:][:size])
		}
	}
	return result
}

// mismatch returns how the results differ from a job's, or nil.
func (t target) mismatch(job *emu.Job) *Mismatch {
	m := &Mismatch{Causes: []Cause{}}
	got, want := t.pairs(job)
	for i, p := range t {
		if b := compare.Arrays(got[i], want[i], p.Tolerance); b != nil {
			m.Count, m.MaxULP, m.Buffers, m.parts = m.Count+b.Count, max(m.MaxULP, b.Worst.ULP), append(m.Buffers, b), append(m.parts, i)
		}
	}
	if m.Count == 0 {
		return nil
	}
	return m
}
