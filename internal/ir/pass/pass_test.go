package pass_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/inexact"
	"github.com/gridemu/gridemu/internal/ir/pass"
	"github.com/gridemu/gridemu/internal/ir/ranges"
	"github.com/gridemu/gridemu/internal/testutil/irtest"
)

var update = flag.Bool("update", false, "write the golden files")

const (
	ints   = "In, Out emu.Buffer[int32]; N int"
	floats = "In, Out emu.Buffer[float32]"
	ckmath = `import "github.com/gridemu/gridemu/ckmath"`
	spins  = "if it.LocalID(0) == 1 { emu.AtomicStore(a.Out, 0, 1) }; for emu.AtomicLoad(a.Out, 0) == 0 {}"
)

// example is a small kernel for one pass, and a target that needs the pass.
type example struct {
	fields, body, declaration string
	build                     func(*irtest.Kernel) // adds what Go cannot say
	target                    pass.Target
}

// vector is a target like vector code's, for one work-group of 8 with N as 3.
func vector() pass.Target {
	r := grid.NDRange{Global: grid.Create1D(8), Local: grid.Create1D(8), SubGroup: 8}
	args := [][]byte{make([]byte, 32), make([]byte, 32), binary.LittleEndian.AppendUint64(nil, 3)}
	return pass.Target{Width: 8, Specializes: true, Launch: &ranges.Launch{Range: r, Args: args}}
}

var examples = map[string]example{
	"inexact": {
		fields: floats,
		body:   "p := a.In.At(0) * a.In.At(1); a.Out.Set(0, p+a.In.At(2))",
		target: pass.Target{Arithmetic: inexact.Profile{Contract: "left", Results: "half"}},
	},
	"inline": {
		fields:      ints,
		body:        "a.Out.Set(0, clamp(a.In.At(0), 9))",
		declaration: "func clamp(x, most int32) int32 { if x > most { return most }; return x }",
	},
	"estimate": {
		fields:      floats,
		body:        "a.Out.Set(0, ckmath.Rsqrt(a.In.At(0)))",
		declaration: ckmath,
		target:      pass.Target{Estimates: true},
	},
	"fit-numbers": {
		fields:      floats,
		body:        "a.Out.Set(0, ckmath.Exp(a.In.At(0)))",
		declaration: ckmath,
		target:      pass.Target{Keeps: pass.IsCompiled, Numbers: pass.Numbers{NoFloat64: true, Inexact: true}},
	},
	"promote": {fields: ints, build: func(k *irtest.Kernel) {
		stack := k.IR.AddMemory(ir.Memory{Name: "stack", Space: ir.PrivateSpace, Elem: dtype.Int32.Layout(), Len: 2})
		k.Store(k.Element(stack, ir.Int(1)), k.Element(1, ir.Int(0)).Load())
		k.Store(k.Element(2, ir.Int(0)), irtest.As(dtype.Int32, k.Byte(stack, irtest.Linear(irtest.ID(ir.LocalID), 2, 0), dtype.Int16).Load()))
	}},
	"reduce-atomics": {fields: "In, Out emu.Buffer[uint32]", target: pass.Target{Width: 32}, build: func(k *irtest.Kernel) {
		at := k.Element(2, ir.Int(0))
		at.Class = ir.AtomicAccess
		k.Emit(&ir.Atomic{Op: ir.AtomicInc, At: at, Operand: ir.NewConst(dtype.Uint32, 9)})
	}},
	"reduce-collectives": {
		fields: ints,
		body:   "if it.All(a.N > 0) { a.Out.Set(0, emu.ShuffleDown(it, a.In.At(0), 1)) }",
		target: pass.Target{Width: 32, Warp: 32},
	},
	"expand": {fields: ints, build: func(k *irtest.Kernel) {
		load := func(i int) *ir.Expr { return k.Element(1, ir.Int(i)).Load() }
		isSmall := func(x *ir.Expr) *ir.Expr { return irtest.Op(ir.Lt, x, ir.NewConst(x.Kind, 9)) }
		chosen := irtest.Op(ir.Select, isSmall(load(1)), load(2), load(3))
		k.Emit(&ir.Loop{Cond: irtest.Op(ir.AndThen, isSmall(load(0)), isSmall(chosen)), Body: []ir.Stmt{&ir.Fence{Site: k.Site}}})
	}},
	"through-memory": {
		fields: ints,
		body:   "a.Out.Set(0, emu.Shuffle(it, int32(it.Ballot(a.N > 0)), 2))",
		target: pass.Target{Width: 32},
	},
	"guard-masks": {
		fields: ints,
		body:   "if it.LaneID() < a.N { it.SubGroupBarrierSync(3) } else { it.SubGroupBarrierSync(3) }",
		target: pass.Target{Width: 32},
	},
	"remove-exits": {
		fields: ints,
		body:   `if a.In.At(0) > 0 { panic("no") }; it.Barrier(); if a.In.At(1) > 0 { return }; a.Out.Set(0, 1)`,
		target: vector(),
	},
	"specialize": {
		fields: ints,
		body:   "a.Out.Set(it.LocalIndex()+it.GroupID(0), int32(a.N*it.LocalSize(0)))",
		target: vector(),
	},
	"unroll": {
		fields: ints,
		body:   "for i := range a.N { a.Out.Set(i, 1) }; for i := range 17 { a.Out.Set(i, 2) }",
		target: vector(),
	},
	"split-arrays": {
		fields: ints,
		body:   "p := [2]int32{a.In.At(0), 1}; q := p; a.Out.Set(0, p[0]+q[it.LocalID(0)%2])",
		target: vector(),
	},
	"analyze": {
		fields: ints,
		body:   "if i := it.GlobalID(0); i < a.In.Len() && i < a.N { a.Out.Set(i, 1) }",
		target: vector(),
	},
	"take-turns": {
		fields: ints,
		body:   spins,
		target: pass.Target{Width: 32, Progress: pass.TakesTurns},
	},
	"converge": {
		fields: ints,
		body:   "for i := range it.LocalID(0) { if i == a.N { return }; it.Barrier() }",
		target: pass.Target{Width: 32},
	},
}

// onlyLook are the passes that change nothing. They have tests of their own.
var onlyLook = []string{"plan", "find-waits"}

var positions = regexp.MustCompile(` +; \S+\n`)

func text(k *ir.Kernel) string {
	_, code, _ := strings.Cut(k.String(), "\n\n")
	return positions.ReplaceAllString(code, "\n")
}

// TestGolden compares each pass's example, just before the pass and just after, with testdata/PASS.ir.
func TestGolden(t *testing.T) {
	for _, name := range pass.Names() {
		if slices.Contains(onlyLook, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			e, ok := examples[name]
			if !ok {
				t.Fatal("the pass has no example")
			}
			got := e.effect(t, name)
			file := filepath.Join("testdata", name+".ir")
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(file); err != nil || got != string(want) {
				t.Errorf("%s is not as follows; if that is right, run with -update (%v)\n%s", file, err, got)
			}
		})
	}
}

// effect returns the example's code on each side of a pass.
func (e example) effect(t *testing.T, name string) (effect string) {
	builder := irtest.Load(t, e.fields, e.body, e.declaration)
	if e.build != nil {
		e.build(builder)
	}
	k := builder.Finish()
	original := text(k)
	before := original
	_, err := pass.Trace(k, e.target, func(done string, k *ir.Kernel) {
		after := text(k)
		if done == name && after != before {
			effect = "; before\n" + before + "\n; after\n" + after
			if name == "fit-numbers" { // the function that it replaces is long
				effect = "; after\n" + after
			}
		}
		before = after
	})
	if err != nil || effect == "" || text(k) != original {
		t.Fatalf("the pass did nothing, or changed the front end's kernel: %v", err)
	}
	return effect
}

func TestPlanSeesTheInlinedKernel(t *testing.T) {
	e := examples["inline"]
	refusal := errors.New("no")
	_, err := pass.Lower(irtest.Load(t, e.fields, e.body, e.declaration).Finish(), pass.Target{Plan: func(k *ir.Kernel) error {
		if len(k.Callees()) > 0 {
			t.Error("there is still a call")
		}
		return refusal
	}})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}

func TestAWaitIsRefusedWithItsLine(t *testing.T) {
	_, err := pass.Lower(irtest.Load(t, ints, spins).Finish(), pass.Target{Width: 32, Progress: pass.RefusesWaits})
	if err == nil || !strings.Contains(err.Error(), "the loop at k.go:5 waits") {
		t.Errorf("got %v", err)
	}
}

func TestAFaultNamesItsPass(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "after the pass plan") || !strings.Contains(got, "the condition is missing") {
			t.Errorf("got %s", got)
		}
	}()
	_, _ = pass.Lower(irtest.New(t, ints).Finish(), pass.Target{Plan: func(k *ir.Kernel) error {
		k.Body = append(k.Body, &ir.If{Site: k.Site})
		return nil
	}})
}
