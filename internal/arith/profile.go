// Package arith rewrites a kernel to compute as an inexact compiler would.
package arith

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridemu/gridemu/internal/ir"
)

// Profile is how floats are computed. The zero Profile keeps the rules of the model.
type Profile struct {
	// Contract fuses a product with the sum that takes it. If both terms are products,
	// "left" fuses the first, as nvcc and clang do, and "right" the second. Or it has a
	// letter for each such sum in the kernel, in order: L, R, or - for neither.
	Contract string
	// Flush turns subnormal float32s into zeros: "all" that an operation takes or gives,
	// as CUDA does; only its "results"; or all "but-products", as NVIDIA's OpenCL does
	// with contraction off.
	Flush string
	// Reciprocal divides float32s by multiplying by the reciprocal.
	Reciprocal bool

	// Approximate moves each float32 quotient, root and function by OpenCL's bound
	// on its error; Intrinsics by the larger bounds of CUDA's fast math.
	Approximate, Intrinsics bool
	// Reorder moves each partial sum by about as much as another order would.
	Reorder bool
	// Noise picks the ways in which they move: 0 is all up, 1 all down, and any other is mixed.
	Noise uint64
}

// Flushes are the ways to flush.
var Flushes = []string{"all", "but-products", "results"}

func (p *Profile) switches() []struct {
	name string
	on   *bool
} {
	return []struct {
		name string
		on   *bool
	}{{"reciprocal", &p.Reciprocal}, {"approximate", &p.Approximate}, {"intrinsics", &p.Intrinsics}, {"reorder", &p.Reorder}}
}

// String returns the text that UnmarshalText reads, such as "contract=left,flush=all".
func (p Profile) String() string {
	var words []string
	if p.Contract != "" {
		words = append(words, "contract="+p.Contract)
	}
	if p.Flush != "" {
		words = append(words, "flush="+p.Flush)
	}
	for _, s := range p.switches() {
		if *s.on {
			words = append(words, s.name)
		}
	}
	if p.Noise != 0 {
		words = append(words, fmt.Sprint("noise=", p.Noise))
	}
	if words == nil {
		return "exact"
	}
	return strings.Join(words, ",")
}

// MarshalText implements encoding.TextMarshaler.
func (p Profile) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText also takes "contract" and "nvcc" for "contract=left", and "flush" for "flush=all".
func (p *Profile) UnmarshalText(text []byte) error {
	*p = Profile{}
	for word := range strings.SplitSeq(string(text), ",") {
		name, value, hasValue := strings.Cut(strings.TrimSpace(word), "=")
		noise, notNumber := strconv.ParseUint(value, 10, 64)
		known := true
		switch {
		case name == "contract" && hasValue:
			p.Contract = value
		case !hasValue && (name == "contract" || name == "nvcc"):
			p.Contract = "left"
		case name == "flush":
			p.Flush = cmp.Or(value, "all")
		case name == "noise" && notNumber == nil:
			p.Noise = noise
		default:
			known = word == "exact"
		}
		for _, s := range p.switches() {
			if s.name == name && !hasValue {
				*s.on, known = true, true
			}
		}
		if !known {
			return fmt.Errorf("%q is not a kind of arithmetic: choose from exact, nvcc, contract[=HOW], flush[=HOW], reciprocal, approximate, intrinsics, reorder and noise=N", word)
		}
	}
	return nil
}

// Survey is what a kernel does that a profile can change.
type Survey struct {
	Fusions                    []Fusion
	Float32s, Quotients, Roots bool
	Sums                       bool // of three terms or more
	Functions                  []string
}

// Fusion is a sum with a product as its left or right term, or both.
type Fusion struct {
	Site        *ir.Site
	Left, Right bool
}

// Apply returns the kernel under a profile, which only the interpreter can run, and its survey.
func Apply(k *ir.Kernel, p Profile) (*ir.Kernel, Survey, error) {
	if p.Flush != "" && !slices.Contains(Flushes, p.Flush) {
		return nil, Survey{}, fmt.Errorf("flush=%s must be one of %s", p.Flush, strings.Join(Flushes, ", "))
	}
	k = ir.Inline(k, isOperation)
	c := &contractor{how: p.Contract}
	k.Body = c.block(k.Body, map[*ir.Var]product{})
	if p.Contract != "" && p.Contract != "left" && p.Contract != "right" && (len(p.Contract) != len(c.fusions) || strings.Trim(p.Contract, "LR-") != "") {
		return nil, Survey{}, fmt.Errorf("contract=%s must be left, right, or L, R or - for each of the %d sums of products in %s", p.Contract, len(c.fusions), k.Name)
	}
	d := &disturber{Profile: p, Survey: Survey{Fusions: c.fusions}, kernel: k, aliases: ir.AliasesOf(k), partial: map[*ir.Var]bool{}}
	d.findPartialSums()
	k.Body = d.block(k.Body)
	return k, d.Survey, nil
}

// isOperation reports whether f stands for one operation of a device, whatever it is made of.
func isOperation(f *ir.Func) bool {
	name, _, _ := strings.Cut(f.Name, "[")
	return f.Site.Library && name != "ckmath.Plus" && name != "ckmath.Minus" && name != "ckmath.Multiplies"
}
