package ptx_test

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/data/array"
	"github.com/gridemu/gridemu/internal/frontend/ptx/isa"
)

func loadArrays(t *testing.T, file string) []*array.Array {
	t.Helper()
	arrays, err := array.LoadAll(file)
	if err != nil || len(arrays) == 0 {
		t.Fatalf("%s has %d arrays: %v", file, len(arrays), err)
	}
	return arrays
}

// TestFusion runs kernels in which ptxas fuses or folds, or nearly does.
func TestFusion(t *testing.T) {
	input := loadArrays(t, "testdata/ptxas/in.npz")[0]
	for _, want := range loadArrays(t, "testdata/ptxas/out.npz") {
		t.Run(want.Name, func(t *testing.T) {
			k, err := buffers.Load("testdata/ptxas/probes.ptx", want.Name)
			if err != nil {
				t.Fatal(err)
			}
			in, out := k.Params[0].NewArg(len(input.Data)/8), k.Params[1].NewArg(len(want.Data)/8)
			copy(in.Bytes(), input.Data)
			block := grid.Create1D(input.Shape[0])
			job := &emu.Job{Kernel: k, Range: grid.Cover(block, block), Args: []emu.Arg{in, out}}
			if _, err := job.Run(t.Context(), emu.Reference{}); err != nil {
				t.Fatal(err)
			}
			got := &array.Array{Kind: want.Kind, Data: out.Bytes()}
			for i := range want.Len() {
				if got.At(i) != want.At(i) {
					t.Fatalf("%s is %x, want %x", want.Label(i), got.At(i), want.At(i))
				}
			}
		})
	}
}

// TestFusionAcrossStatements has cases whose answers are from the machine code of ptxas 13.0.
// With x0 = 1 + 2^-12 and x1 = -(1 + 2^-11), x0*x0 + x1 is 2^-24 if it is fused, and otherwise 0.
func TestFusionAcrossStatements(t *testing.T) {
	const fused, apart = 0x33800000, 0
	for code, want := range map[string]uint64{
		"mul.f32 y0,x0,x0; add.f32 y0,y0,x1":                                                                 fused,
		"mul.f32 y0,x0,x0; add.sat.f32 y0,y0,x1":                                                             fused,
		"mul.f32 y0,x0,x0; bra NEXT; NEXT: add.f32 y0,y0,x1":                                                 fused,
		"mul.f32 x0,x0,x0; add.f32 y0,x0,x1; mov.f32 x0,x1; st.global.f32 [from],x0":                         fused,
		"mul.f32 x0,x0,x0; add.f32 y0,x0,x1; @p2 ret; st.global.f32 [from],x0":                               apart,
		"mul.f32 y0,x0,x0; @p2 ret; add.f32 y0,y0,x1":                                                        apart,
		"mul.f32 y0,x0,x0; div.rn.f32 x0,x0,x1; add.f32 y0,y0,x1":                                            apart,
		"mul.f32 y0,x0,x0; membar.gl; add.f32 y0,y0,x1":                                                      apart,
		"mul.f32 y0,x0,0f3F800800; div.rn.f32 x0,x0,x1; add.f32 y0,y0,x1":                                    fused,
		".reg .f32 q; mul.f32 q,x0,0f3F800800; @p2 bra NEXT; st.global.f32 [from],x0; NEXT: add.f32 y0,q,x1": fused,
		".reg .f32 q; mul.f32 q,x0,x0; @p2 bra NEXT; st.global.f32 [from],x0; NEXT: add.f32 y0,q,x1":         apart,
		"mul.f32 y0,0f3F800800,0f3F800800; add.f32 y0,y0,x1":                                                 apart,
	} {
		p := &probe{spelling: code, own: []string{code}}
		for _, typ := range []string{"f32", "f32", "pred"} {
			p.source(typ)
		}
		p.result("f32")
		if got := apply(t, p, []uint64{0x3F800800, 0xBF801000, 0})[0]; got != want {
			t.Errorf("%s gives %x, want %x", code, got, want)
		}
	}
}

// apply returns the one result of a probe for each row of operands.
func apply(t *testing.T, p *probe, operands []uint64) []uint64 {
	t.Helper()
	k, err := p.load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	rows := len(operands) / len(p.sources)
	padding := -rows & (blockSize - 1)
	operands = slices.Concat(operands, make([]uint64, padding*len(p.sources)))
	results, err := p.run(t.Context(), emu.Reference{}, k, rows+padding, operands)
	if err != nil {
		t.Fatal(err)
	}
	return results[:rows]
}

func hexadecimal(t *testing.T, text string) uint64 {
	t.Helper()
	n, err := strconv.ParseUint(text, 16, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestEdges(t *testing.T) {
	text, err := os.ReadFile("testdata/edges.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		spelling, list, _ := strings.Cut(line, ": ")
		cases := strings.Fields(list)
		var operands, want []uint64
		for _, c := range cases {
			sources, result, _ := strings.Cut(c, "=")
			for source := range strings.SplitSeq(sources, ",") {
				operands = append(operands, hexadecimal(t, source))
			}
			want = append(want, hexadecimal(t, result))
		}
		for i, got := range apply(t, newProbe(spelling), operands) {
			if got != withOneNaN(resolve("D", spelling), want[i]) {
				t.Errorf("%s gives %x, want %s", spelling, got, cases[i])
			}
		}
	}
}

// term is what the result for an operand adds to a digest of consecutive operands. It ends as splitmix64 does.
func term(operand, result uint64) uint64 {
	z := result ^ operand*0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// TestEvery16Bits compares digests of an H100's results for every operand below 2^16.
func TestEvery16Bits(t *testing.T) {
	operands := make([]uint64, 1<<16)
	for i := range operands {
		operands[i] = uint64(i)
	}
	for spelling, want := range map[string]uint64{
		"ex2.approx.f16 T,T":                0x8789bd7906bcc22c,
		"ex2.approx.ftz.bf16 T,T":           0xd331e5633fde355b,
		"tanh.approx.f16 T,T":               0xdcb4078b25be1775,
		"tanh.approx.bf16 T,T":              0x9e95a78da914b495,
		"cvt.rn.satfinite.e4m3x2.f16x2 D,T": 0x1a3d19186c2c1dc0,
		"cvt.rn.satfinite.e5m2x2.f16x2 D,T": 0x4c3ce8db44f86601,
		"cvt.rn.f16x2.e4m3x2 D,T":           0xb6d0e829c1eeab1d,
		"cvt.rn.f16x2.e5m2x2 D,T":           0x634f0ff87db45fff,
	} {
		var got uint64
		for i, result := range apply(t, newProbe(spelling), operands) {
			got += term(operands[i], result)
		}
		if got != want {
			t.Errorf("%s has the digest %x, want %x", spelling, got, want)
		}
	}
}

// TestUnit compares digests of an H100's results for every float32 from 0.5 up to 2.
// That is too many for the reference, so it calls the functions that the reference translates.
func TestUnit(t *testing.T) {
	if testing.Short() {
		t.Skip("each function has 2^24 operands")
	}
	for _, c := range []struct {
		name  string
		apply func(float32) float32
		want  uint64
	}{
		{"rcp", isa.Reciprocal, 0x0d65876c1adbef36},
		{"rsqrt", isa.Rsqrt, 0xf0a6c10c6596fcbd},
		{"sqrt", isa.Sqrt, 0x74ff8c3091eed370},
		{"ex2", isa.Exp2, 0xa1d18ddb8eb68744},
		{"lg2", isa.Log2, 0x6afe919109a86a1b},
		{"sin", isa.Sin, 0xfb01fe605230374b},
		{"cos", isa.Cos, 0x55c5e3b15049d4dc},
		{"tanh", isa.Tanh, 0x56911c2d71da508e},
	} {
		var got uint64
		for bits := math.Float32bits(0.5); bits < math.Float32bits(2); bits++ {
			got += term(uint64(bits), uint64(math.Float32bits(c.apply(math.Float32frombits(bits)))))
		}
		if got != c.want {
			t.Errorf("%s has the digest %x, want %x", c.name, got, c.want)
		}
	}
}
