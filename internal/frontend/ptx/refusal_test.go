package ptx_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
)

// In these modules, what follows the heading is on line 2, and a kernel's code begins on line 3.
const moduleHeading = ".version 9.0 .target sm_90 .address_size 64\n"

// entryWith returns a module that has some declarations, and a kernel with some code.
func entryWith(declarations, code string) string {
	const start = " .entry k(.param .u64 out) { .reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<999999>; .reg .b64 %d<9>;" +
		" ld.param.u64 %d0, [out]; mov.u32 %r0, %tid.x; setp.eq.u32 %p0, %r0, 0;\n"
	return moduleHeading + declarations + start + code + "\n}"
}

// numbered returns n copies of a pattern, in which # is a count from 0, and ^ is one more.
func numbered(n int, pattern string) (copies []string) {
	for i := range n {
		text := strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
		copies = append(copies, strings.ReplaceAll(text, "^", fmt.Sprint(i+1)))
	}
	return copies
}

func countingUp(n int, pattern string) string { return strings.Join(numbered(n, pattern), "") }

func countingDown(n int, pattern string) string {
	copies := numbered(n, pattern)
	slices.Reverse(copies)
	return strings.Join(copies, "")
}

func TestBrokenAndHugeKernelsAreRefused(t *testing.T) {
	const many = 10_000
	for _, c := range []struct{ name, declarations, code, want string }{
		{"an unknown opcode", "", "\nfrob.u32 %r1;", "k.ptx:4: the instruction frob.u32 is not supported"},
		{"a long opcode", "", strings.Repeat("x", many) + ";", "xxx... is not supported"},
		{"an unknown modifier", "", "add.odd.u32 %r1, 1, 2;", "k.ptx:3: the instruction add.odd.u32 is not supported: its modifier .odd is not known"},
		{"too few operands", "", "add.u32 %r1, 1;", "it lacks an operand"},
		{"too many operands", "", "add.u32 %r1, 1, 2, 3;", "it has more operands than are known"},
		{"a result that is a number", "", "add.u32 1, 1, 2;", "its result does not go in a register"},
		{"a guard that is a number", "", "@%r0 ret;", "a predicate and a number are mixed up"},
		{"an odd vector", "", "mov.b32 %r1, {%h0, %h1, %h2};", "a vector does not fit its type"},
		{"a wide register", "", ".reg .b128 w; mov.b64 w, 0;", "k.ptx:3: the register w is not supported"},
		{"a fault in a callee", ".func f() { ? }", "call f;", `k.ptx:2: found "?"`},
		{"wrong arguments", ".func f() { ret; }", "call f, (%r0);", "it does not fit the function's parameters"},

		{"no such label", "", "\nbra L;", "at line 4 of the PTX, a branch to what is not a label"},
		{"no label at all", "", "bra;", "at line 3 of the PTX, a branch to what is not a label"},
		{"two ways into a loop", "", "@%p0 bra B;\nA: st.u32 [%d0], 1; B: @%p0 bra A;", "at line 4 of the PTX, a loop with a jump into its middle"},
		{"deep branches", "", countingUp(many, "@%p0 bra L#;") + countingDown(many, "L#: st.u32 [%d0], #;"), "at k.ptx:3, its branches are more than 2000 deep"},
		{"deep loops", "", countingUp(many, "L#: st.u32 [%d0], #;") + countingDown(many, "@%p0 bra L#;"), "at line 3 of the PTX, a nest of more than 200 loops"},
		{"huge tables of labels", "", "T: .branchtargets T" + strings.Repeat(", T", many) + strings.Repeat("; @%p0 brx.idx %r0, T", many) + ";", "at line 3 of the PTX, a choice among more than"},

		{"recursion", ".func f() { call f; }", "call f;", "k.ptx:2: recursion in f is not supported"},
		{"mutual recursion", ".func g(); .func f() { call g; } .func g() { call f; }", "call f;", "k.ptx:2: recursion in f is not supported"},
		{"deep calls", ".func f500() {}" + countingDown(500, ".func f#() { call f^; }"), "call f0;", "k.ptx:2: k cannot be translated: its calls are more than 100 deep"},
		{"calls that double", ".func f60() {" + strings.Repeat("ret;", 1000) + "}" + countingDown(60, ".func f#() { call f^; call f^; }"), "call f0;", "more than 524,288 instructions once its calls are inlined"},

		{"a huge private array", "", ".local .b8 a[1000000000]; st.u32 [a], 0;", "over the limit of 256 KiB"},
		{"a huge shared array", ".shared .b8 a[1000000000];", "st.u32 [a], 0;", "k.ptx:3: the array a is not supported: it is over the limit of 4 MiB"},
		{"a huge table", ".global .b8 $a[1000000000];", "ld.u32 %r1, [$a];", "over the limit of 16 MiB"},
		{"many large arrays", "", countingUp(200, ".local .b8 a#[250000]; st.u32 [a#], 0;"), "more than 32 MiB in all"},
		{"a long chain of copies", "", "L:" + countingUp(many, "mov.u32 %r1#, %r1^;") + "add.u32 %r110000, %r0, %r10; @%p0 bra L; st.u32 [%d0], %r10;", "its pointers take too long to follow"},
		{"many shared arrays", countingUp(200, ".shared .b32 a#;"), countingUp(200, "st.u32 [a#], 0;"), "more than 127 arrays in shared memory"},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := firstRefusal(t, entryWith(c.declarations, c.code), pointer.Checked)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 300 {
				t.Errorf("got %.400v, want %q", err, c.want)
			}
		})
	}
}

func TestLongKernelsAreTranslated(t *testing.T) {
	const many = 3000 // more than may be within one another
	for name, code := range map[string]string{
		"jumps":    countingUp(many, "bra L#; L#: st.u32 [%d0], #;"),
		"branches": countingUp(many, "@%p0 bra L#; st.u32 [%d0], #; L#:"),
		"loops":    countingUp(many, "L#: st.u32 [%d0], #; @%p0 bra L#;"),
	} {
		if err := firstRefusal(t, entryWith("", code), pointer.Checked); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// A file that is cut between two declarations is still PTX.
func TestAFileThatIsCutShort(t *testing.T) {
	for _, text := range seedBuilds(t) {
		for end := 0; end < len(text); end += 13 {
			err := firstRefusal(t, text[:end], pointer.Checked)
			isInBraces := strings.Count(text[:end], "{") > strings.Count(text[:end], "}")
			if err == nil && isInBraces || err != nil && !strings.HasPrefix(err.Error(), "k.ptx:") {
				t.Errorf("with %d bytes, got %v", end, err)
			}
		}
	}
}
