// Package compare finds where two arrays of results differ.
package compare

import (
	"bytes"
	"fmt"
	"math"

	"github.com/gridemu/gridemu/internal/array"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/words"
)

// Mismatch is how one array differs from what was wanted.
type Mismatch struct {
	Name  string  `json:"name"`
	Count int     `json:"count"`
	Total int     `json:"total"`
	First Element `json:"first"`
	Worst Element `json:"worst"`
}

// Element is one scalar that differs.
type Element struct {
	Index    []int  `json:"index"`
	Got      string `json:"got"`
	Want     string `json:"want"`
	GotBits  string `json:"got_bits"`
	WantBits string `json:"want_bits"`
	// ULP counts the steps from one value to the other in the array's own type.
	ULP uint64 `json:"ulp"`

	label string
}

// block is how many scalars are first compared as bytes, which is much faster.
const block = 1024

// Arrays compares arrays of one kind and length, and returns nil if they are
// equal. Any NaN equals any NaN, and +0 differs from -0. The result has want's
// name and shape.
func Arrays(got, want *array.Array) *Mismatch {
	kind, size, n := want.Kind, want.Kind.Size(), want.Len()
	var count, first, worst int
	var worstULP uint64
	for start := 0; start < n; start += block {
		end := min(start+block, n)
		if bytes.Equal(got.Data[start*size:end*size], want.Data[start*size:end*size]) {
			continue
		}
		for i := start; i < end; i++ {
			g, w := got.At(i), want.At(i)
			if kind.Equal(g, w) {
				continue
			}
			if count++; count == 1 {
				first, worst = i, i
			}
			if ulp := distance(kind, g, w); ulp > worstULP {
				worst, worstULP = i, ulp
			}
		}
	}
	if count == 0 {
		return nil
	}
	return &Mismatch{want.Name, count, n, element(got, want, first), element(got, want, worst)}
}

// distance returns the number of steps between two scalars. The two zeros are
// one point, and NaN lies past +Inf.
func distance(k dtype.Kind, a, b uint64) uint64 {
	a, b = rank(k, a), rank(k, b)
	return max(a, b) - min(a, b)
}

// rank numbers the scalars of a kind in increasing order.
func rank(k dtype.Kind, x uint64) uint64 {
	const middle = 1 << 63
	sign := uint64(1) << (8*k.Size() - 1)
	switch {
	case k.IsSigned():
		return middle + x
	case !k.IsFloat():
		return x
	case math.IsNaN(k.Float(x)):
		return middle + (sign - 1)
	case x&sign != 0:
		return middle - x&^sign
	}
	return middle + x
}

func element(got, want *array.Array, i int) Element {
	k, g, w := want.Kind, got.At(i), want.At(i)
	bits := func(x uint64) string {
		return fmt.Sprintf("0x%0*X", 2*k.Size(), x&(1<<(8*k.Size())-1))
	}
	return Element{want.Coordinates(i), k.Format(g), k.Format(w), bits(g), bits(w), distance(k, g, w), want.Label(i)}
}

func (e Element) String() string {
	return fmt.Sprintf("%s got %s (%s), want %s (%s): %s", e.label, e.Got, e.GotBits, e.Want, e.WantBits, words.Count(e.ULP, "ULP"))
}

func (m *Mismatch) String() string {
	return fmt.Sprintf("mismatch in %s: %s of %s differ\n  first: %v\n  worst: %v",
		m.Name, words.Number(m.Count), words.Count(m.Total, "element"), m.First, m.Worst)
}
