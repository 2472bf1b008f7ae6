package syntax

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// What follows this is on line 2.
const heading = ".version 9.0 .target sm_90 .address_size 64\n"

func parse(t *testing.T, text string) *Module {
	t.Helper()
	m, err := Parse("k.ptx", text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func bodyOf(t *testing.T, code string) *Body {
	t.Helper()
	body, err := parse(t, heading+".entry k() {"+code+"}").Function("k").Body()
	if err != nil {
		t.Fatal(err)
	}
	return body
}

// same compares a value with its text.
func same(t *testing.T, want string, values ...any) {
	t.Helper()
	if got := strings.TrimSpace(fmt.Sprintln(values...)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestModule(t *testing.T) {
	m := parse(t, "\uFEFF"+strings.ReplaceAll(`// a comment
.version 9.0
.target sm_90, debug /* and
another */ .address_size 64
.extern .func (.param .b32 result) absent(.param .b64 a);
.func later();
.visible .entry k(.param .u64 .ptr .global .align 16 p, .param .align 8 .b8 s[24])
.maxntid 64, 2 .minnctapersm 1 .reqntid 32 { ret; // }
	.pragma "}";
}
.weak .func later() { ret; }
.file 1 "caf\303\251.cu", 1700000000, 12
.file 2 "folder" "a.h"
.file 3 "folder" "/b.h"
.file 4 "C:\src\c.h"
`, "\n", "\r\n")+"\x00")
	same(t, `true map[1:café.cu 2:folder/a.h 3:/b.h 4:C:\src\c.h]`, m.Debug, m.Files)
	same(t, "3 false true", len(m.Functions), m.Function("absent").IsDefined(), m.Function("later").IsDefined())
	k := m.Function("k")
	same(t, "true 7 [64 2] [32]", k.IsEntry, k.Line, k.MaxThreads, k.RequiredThreads)
	same(t, "true 8 false 24", k.Params[0].IsPointer, k.Params[0].Size, k.Params[1].IsPointer, k.Params[1].Size)
	same(t, "11", m.Function("later").Line)
}

func TestVariables(t *testing.T) {
	for declaration, want := range map[string]string{
		".global .u16 v[2][3];":                               "12 [] map[]",
		".global .attribute(.managed) .v4 .f32 v;":            "16 [] map[]",
		".extern .shared .align 16 .b8 v[];":                  "0 [] map[]",
		".const .s16 v[4] = {1, -2};":                         "8 [1 0 254 255] map[]",
		".const .b8 v[] = {0x10, 010, 0b10, 10U};":            "4 [16 8 2 10] map[]",
		".const .f32 v[3] = {1, -2.0, 0f3F800001};":           "12 [0 0 128 63 0 0 0 192 1 0 128 63] map[]",
		".global .u64 v[2] = {0, generic(w)+4};":              "16 [0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0] map[8:w]",
		".global .u8 v[2] = {0xFF(generic(w)), 0xFF00(w+1)};": "2 [255 0] map[0:w 1:w]",
	} {
		v := parse(t, heading+declaration).Variables[0]
		same(t, want, v.Size, v.Data, v.Addresses)
	}
}

func TestOperands(t *testing.T) {
	in := bodyOf(t, `.reg .b32 %r<3>; .reg .pred p, q;
		@!p op.L2::128B.v2 {%r0, _}, p|q, [%r1+-8], (%r2), %r3, %tid.x, 2*4+1, -0f3F800000, 1e-1;`).Instructions[0]
	same(t, "3 true p op [L2::128B v2]", in.Line, in.Guard.Negated, in.Guard.Variable.Name, in.Opcode, in.Modifiers)
	var forms []Form
	for _, o := range in.Operands {
		forms = append(forms, o.Form)
	}
	if want := []Form{Vector, Pair, Address, List, Named, Named, Integer, Float32, Float64}; !slices.Equal(forms, want) {
		t.Fatalf("got %v, want %v", forms, want)
	}
	o := in.Operands
	same(t, "true q %r1 -8 %tid.x", o[0].Parts[1].Form == Sink, o[1].Parts[1].Name, o[2].Parts[0].Variable.Name, o[2].Offset, o[5].Name)
	same(t, "9 -1 0.1", o[6].Bits, math.Float32frombits(uint32(o[7].Bits)), math.Float64frombits(o[8].Bits))
}

func TestBracesScopeRegistersAndLabels(t *testing.T) {
	body := bodyOf(t, `.reg .b32 %r<2147483647>;
		op %r1, L;
		{ .reg .b64 %r1; L: op %r1, L; }
		op %r1, T;
		L: T: .branchtargets L, absent;`)
	before, inside, after := body.Instructions[0].Operands, body.Instructions[1].Operands, body.Instructions[2].Operands
	same(t, "b32 b64 true", before[0].Variable.Type, inside[0].Variable.Type, after[0].Variable == before[0].Variable)
	same(t, "3 1", before[1].Label.At, inside[1].Label.At)
	if want := []*Label{before[1].Label, nil}; !slices.Equal(after[1].Label.Targets, want) {
		t.Errorf("got %v, want %v", after[1].Label.Targets, want)
	}
}

func TestSources(t *testing.T) {
	code := bodyOf(t, `none;
		.loc 1 10 2
		.loc 2 20 4, function_name $name+3, inlined_at 1 10 2
		.loc 2 30 6, function_name $name, inlined_at 2 20 4
		inner;
		.loc 1 0 0
		same;`).Instructions
	at := code[1].Source
	same(t, "<nil> true", code[0].Source, code[2].Source == at)
	same(t, "2 30 6 20 &{1 10 2 <nil>}", at.File, at.Line, at.Column, at.InlinedAt.Line, at.InlinedAt.InlinedAt)
}

func TestSections(t *testing.T) {
	m := parse(t, heading+`.section .data { .b8 1, -1 here: .b16 0x302, here+1 .b32 .other+4, symbol+1, a-b }`)
	data, err := m.Section("data", func(string) uint64 { return 8 })
	same(t, "[1 255 2 3 3 0 4 0 0 0 9 0 0 0 0 0 0 0] <nil>", data, err)
	data, err = m.Section("absent", nil)
	same(t, "[] <nil>", data, err)
}

func TestAFaultInOneBodySparesTheOthers(t *testing.T) {
	m := parse(t, heading+".entry bad() { ? }\n.entry good() { ret; }")
	_, bad := m.Function("bad").Body()
	_, good := m.Function("good").Body()
	same(t, `k.ptx:2: found "?" where an instruction should be <nil>`, bad, good)
}

// readAll parses a module, and its function k and its section s.
func readAll(text string) error {
	m, err := Parse("k.ptx", text)
	if err != nil {
		return err
	}
	if k := m.Function("k"); k != nil {
		_, err = k.Body()
		return err
	}
	_, err = m.Section("s", func(string) uint64 { return 0 })
	return err
}

func TestFaults(t *testing.T) {
	const many = 100_000
	repeat := strings.Repeat
	entry := func(code string) string { return heading + ".entry k() {\n" + code + "}" }
	for _, c := range []struct{ text, want string }{
		{"", "1: this is not PTX"},
		{"\x7FELF\x02\x00", "1: this is not PTX"},
		{".version 9.0 .address_size 32", "1: the PTX lacks .address_size 64"},
		{heading + "/* a\n\n", "2: this comment has no end"},
		{heading + ".file 1 \"a\\\n\"", "2: this string has no end"},
		{heading + ".file 1" + repeat(` "a"`, many), `2: found "\"a\"" where a directive should be`},
		{heading + ".entry k() {\n{ ret; }\n", "2: this { has no }"},
		{heading + ".entry k(.param .u32 a,", "2: the file ends where a parameter should be"},
		{heading + ".entry k(.global .u32 a);", "2: a parameter cannot be in .global"},
		{heading + ".entry k() .maxntid 1, 1, 1, 1;", "2: .maxntid has more than three numbers"},
		{heading + ".entry _Z1kI" + repeat("P", many) + "iEvv();", "2: this name is over the limit of 64 KiB"},
		{heading + ".unknown;", "2: the directive .unknown is not supported"},
		{heading + ".global v;", `2: found "v" where a type should be`},
		{heading + ".global .u33 v;", "2: a variable cannot be .u33"},
		{heading + ".global .b64 v[2147483647][2147483647];", "2: v has over a gigabyte"},
		{heading + ".global .b8 v[4294967296];", "2: this number is out of range"},
		{heading + ".global .b8 v[1] = {1, 2};", "2: v has more values than elements"},
		{heading + ".global .b8 v[1] = " + repeat("{", many), "2: the braces are too deep"},
		{heading + ".section .s {\n.b128 0 }", "3: a section has only"},
		{heading + ".section .s {\n.b8 1, }", `3: found "}" where a number or a name should be`},
		{entry(".reg .b32 %r<-1>;"), "3: this number is out of range"},
		{entry("op 99999999999999999999;"), "3: 99999999999999999999 is not a number"},
		{entry("op 0f;"), "3: 0f is not a number"},
		{entry("op a b;"), `3: found "b" where ; should be`},
		{entry("op [];"), "3: these brackets have no address"},
		{entry("L:\nL: ret;"), "4: the label L is defined twice"},
		{entry(repeat("{", many) + repeat("}", many)), "3: the braces are too deep"},
		{entry("op " + repeat("[(", many)), "3: the brackets are too deep"},
		{entry("op" + repeat(".x", many)), "3: this has more than 32 modifiers"},
		{entry("op a" + repeat(".x", many)), "3: this has more than 32 modifiers"},
		{entry(repeat("a;", maxInstructions+1)), "3: this function has more than 524,288 instructions"},
	} {
		err := readAll(c.text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), "k.ptx:"+c.want) {
			t.Errorf("%.80q: got %v, want %s", strings.TrimPrefix(c.text, heading), err, c.want)
		}
	}
}
