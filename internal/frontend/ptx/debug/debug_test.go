package debug

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
)

func read(t *testing.T, text string) (*Info, error) {
	t.Helper()
	m, err := syntax.Parse("k.ptx", text)
	if err != nil {
		t.Fatal(err)
	}
	return Read(m)
}

func readFile(t *testing.T, name string) *Info {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	info, err := read(t, string(text))
	if err != nil {
		t.Fatal(err)
	}
	return info
}

// same compares some values with their text.
func same(t *testing.T, want string, values ...any) {
	t.Helper()
	if got := strings.TrimSpace(fmt.Sprintln(values...)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABuildOfNVCC(t *testing.T) {
	const symbol = "_Z4seed4Viewi"
	info := readFile(t, "checking.ptx")
	f := info.Function(symbol)
	view, own := f.Params[0], f.Locals[0]
	same(t, "seed v n", f.Name, view.Name, f.Params[1].Name)
	same(t, "struct { data uint64; n [2]int16 } true", view.Type.Layout().Type, view.Type.HoldsPointer())
	same(t, "float32", view.Type.Fields[0].Type.Elem().Kind)
	same(t, "own __local_depot1 16 [2]int32", own.Name, own.Symbol, own.Offset, own.Type.Layout().Type)
	table, found := info.Variable("table")
	same(t, "true 8 int32", found, table.Type.Size, table.Type.Element().Kind)
	same(t, "<nil> <nil>", info.Function("absent"), readFile(t, "result.ptx").Function(symbol))
}

// unit builds DWARF. An entry begins with the number of one of the abbreviations.
type unit struct {
	text strings.Builder
	size int
}

const abbreviations = `.section .debug_abbrev {
	.b8 1, 0x24, 0, 0x0B, 0x06, 0, 0                          // a number: its size
	.b8 2, 0x13, 1, 0x0B, 0x06, 0, 0                          // a struct: its size, and then its members
	.b8 3, 0x0D, 0, 0x49, 0x13, 0x38, 0x06, 0x03, 0x08, 0, 0  // a member: its type, its offset and its name
	.b8 4, 0x16, 0, 0x49, 0x13, 0, 0                          // another name for a type
	.b8 5, 0x34, 0, 0x49, 0x13, 0x02, 0x0A, 0, 0              // a variable: its type and its place
	.b8 0
}`

const unitHeader = 11 // bytes

// next returns the offset of the next entry.
func (u *unit) next() int { return unitHeader + u.size }

// add returns the offset of a new entry.
func (u *unit) add(abbreviation int, attributes ...int) int {
	at := u.next()
	fmt.Fprintln(&u.text, ".b8", abbreviation)
	for _, n := range attributes {
		fmt.Fprintln(&u.text, ".b32", n)
	}
	u.size += 1 + 4*len(attributes)
	return at
}

// structOf adds a struct whose members are all of one type, side by side.
func (u *unit) structOf(member, memberSize int, names ...string) int {
	at := u.add(2, memberSize*len(names))
	for i, name := range names {
		u.add(3, member, i*memberSize)
		for _, c := range []byte(name + "\x00") {
			u.add(int(c))
		}
	}
	u.add(0)
	return at
}

// typeAt returns the type at an offset, as a variable would have it.
func (u *unit) typeAt(t *testing.T, at int) *Type {
	t.Helper()
	u.add(5, at)
	const place, placeSize = ".b8 9, 3 .b64 v", 10
	const format = ".version 9.0 .address_size 64 %s .section .debug_info { .b32 %d .b16 2 .b32 0 .b8 8 %s %s }"
	info, err := read(t, fmt.Sprintf(format, abbreviations, u.next()+placeSize-4, &u.text, place))
	if err != nil {
		t.Fatal(err)
	}
	v, found := info.Variable("v")
	if !found {
		t.Fatal("there is no variable")
	}
	return v.Type
}

func TestOddTypes(t *testing.T) {
	doubled := func(names ...string) func(u *unit) int {
		return func(u *unit) int {
			at := u.add(1, 1)
			for i := range 31 {
				at = u.structOf(at, 1<<i, names...)
			}
			return at
		}
	}
	for _, c := range []struct {
		name  string
		build func(u *unit) int
		want  string // its size, and its Go type
	}{
		{"names that clash", func(u *unit) int { return u.structOf(u.add(1, 1), 1, "field2_", "type", "type", "$") },
			"4 struct { field2_ uint8; type uint8; field2__ uint8; field3_ uint8 }"},
		{"a name for itself", func(u *unit) int { return u.add(4, u.next()) }, "0 none"},
		{"a struct in itself", func(u *unit) int { return u.structOf(u.next(), 4, "a") }, "4 [1]uint32"},
		{"members that overlap", func(u *unit) int { return u.structOf(u.add(1, 4), 2, "a", "b") }, "4 [1]uint32"},
		{"past the end", func(*unit) int { return 1 << 30 }, "0 none"},
		{"members that double", doubled("a", "b"), "2147483648 uint8"},
		{"bases that double", doubled("__b_1", "__b_2"), "2147483648 uint8"},
		{"a long chain", func(u *unit) int {
			at := u.add(1, 4)
			for range 10_000 {
				at = u.add(4, at)
			}
			return at
		}, "0 none"},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := new(unit)
			typ := u.typeAt(t, c.build(u))
			var goType any = "none"
			if layout := typ.Layout(); layout != nil {
				goType = layout.Type
			}
			same(t, c.want+" false", typ.Size, goType, typ.HoldsPointer())
		})
	}
}

func TestDamageIsRefused(t *testing.T) {
	for name, data := range map[string]string{
		"too short":               ".b8 1",
		"a false length":          ".b32 0x7FFFFFFF .b16 2 .b32 0 .b8 8",
		"an unknown version":      ".b32 7 .b16 99 .b32 0 .b8 8",
		"an unknown abbreviation": ".b32 8 .b16 2 .b32 0 .b8 8, 77",
		"half of an entry":        ".b32 9 .b16 2 .b32 0 .b8 8, 1, 0",
	} {
		_, err := read(t, ".version 9.0 .address_size 64 "+abbreviations+".section .debug_info {"+data+"}")
		if !strings.HasPrefix(fmt.Sprint(err), "k.ptx: its debug information is damaged") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
