package printf

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/internal/dtype"
)

// hello is the address of the only string.
const hello = 64

func stringAt(address uint64) (string, bool) { return "hello", address == hello }

func sprintf(t *testing.T, format string, args ...any) string {
	t.Helper()
	f, err := Parse(format, stringAt)
	if err != nil {
		t.Fatal(err)
	}
	var values []uint64
	for _, arg := range args {
		switch x := arg.(type) {
		case int:
			values = append(values, uint64(x))
		case float64:
			values = append(values, math.Float64bits(x))
		}
	}
	if len(f.Kinds()) != len(values) {
		t.Fatalf("%q takes %v", format, f.Kinds())
	}
	return f.Format(values)
}

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		format, want string
		args         []any
	}{
		{"", "", nil},
		{"100%% é\xff\n", "100% é\xff\n", nil},
		{"%d %i %u", "-1 2 4294967295", []any{-1, 2, -1}},
		{"%hhd %hu %d %lld", "-1 65535 1 -9223372036854775808", []any{255, -1, 1<<32 + 1, math.MinInt64}},
		{"%#x %#X %#x %#o %#.0o [%.0d]", "0xff 0XFF 0 010 0 []", []any{255, 255, 0, 8, 0, 0}},
		{"[%05d] [%-05d] [%05.2d] [% d]", "[-0003] [3    ] [   03] [ 3]", []any{-3, 3, 3, 3}},
		{"[%*d] [%*d] [%.*f] [%.*f]", "[  1] [1  ] [0.5] [0.500000]", []any{3, 1, -3, 1, 1, 0.5, -1, 0.5}},
		{"%.0f %.0f %#.0f %e", "0 2 2. 1.000000e+100", []any{0.5, 1.5, 2.0, 1e100}},
		{"%g %g %g %#g", "100000 1e+06 1e-05 1.00000", []any{1e5, 999999.5, 1e-5, 1.0}},
		{"%a %A %#a", "0x1.8p+0 -0X1P-1 0x1.p+1", []any{1.5, -0.5, 2.0}},
		{"[%05f] %F %+f", "[ -inf] NAN -0.000000", []any{math.Inf(-1), math.NaN(), math.Copysign(0, -1)}},
		{"%c%3c %c", "A  b \xe9", []any{65, 256 + 98, 0xe9}},
		{"[%s] [%7s] [%-4.2s]", "[hello] [  hello] [he  ]", []any{hello, hello, hello}},
		{"%s, %s", "(null), (a string that is not constant)", []any{0, 1}},
		{"%p [%06p]", "0x10000000000 [ (nil)]", []any{1 << 40, 0}},
		{"%*d", strings.Repeat(" ", maxWidth-1) + "1", []any{math.MaxInt32, 1}},
	} {
		if got := sprintf(t, c.format, c.args...); got != c.want {
			t.Errorf("%q: got %q, want %q", c.format, got, c.want)
		}
	}
}

func TestKinds(t *testing.T) {
	f, err := Parse("%hhd %c %% %*.*f %ld %llu %zu %s %p", stringAt)
	if err != nil {
		t.Fatal(err)
	}
	const narrow, wide = dtype.Int32, dtype.Int64
	if want := []dtype.Kind{narrow, narrow, narrow, narrow, dtype.Float64, wide, wide, wide, wide, wide}; !slices.Equal(f.Kinds(), want) {
		t.Errorf("got %v, want %v", f.Kinds(), want)
	}
}

func TestFormatsThatAreRefused(t *testing.T) {
	for format, want := range map[string]string{
		"a %n":     `"%n"`,
		"100%":     `"%"`,
		"100%\n":   `"%"`,
		"%Lf":      `"%L"`,
		"%1$d":     `"%1$"`,
		"%é":       `"%é"`,
		"%100000d": `"%10000"`,
	} {
		if _, err := Parse(format, stringAt); fmt.Sprint(err) != "its format has "+want {
			t.Errorf("%q: got %v, want %s", format, err, want)
		}
	}
}

// example is a format and its one value.
type example struct {
	format string
	value  any
}

func examples() (list []example) {
	add := func(verbs string, values ...any) {
		for verb := range strings.FieldsSeq(verbs) {
			for _, flags := range []string{"", "-", "+", " ", "#", "0", "+0#", "-0 "} {
				for _, size := range []string{"", "12", ".", ".1", "12.3", ".20"} {
					for _, value := range values {
						list = append(list, example{"%" + flags + size + verb, value})
					}
				}
			}
		}
	}
	add("d u o x X hhd hx lld llu", 0, 1, -1, 200, math.MinInt32, math.MinInt64)
	add("f e E g G", 0.0, -1.0, 0.25, 2.5, 9.9996, 0.0001, 0.00001234, 123456.0, 1e21, 5e-324, math.Inf(1))
	add("a A", 0.0, -1.0, 0.1, 1.25, 1.5, 1.03125, 5e-324, 1e-308, math.MaxFloat64, math.Inf(-1))
	return list
}

// CUDA has the host's C library do the formatting.
func TestAgainstC(t *testing.T) {
	if _, err := exec.LookPath("gcc"); testing.Short() || runtime.GOOS != "linux" || err != nil && os.Getenv("CI") == "" {
		t.Skip("it needs gcc on Linux:", err)
	}
	const source = `#include <stdio.h>
#include <string.h>
int main(void) {
	char format[32];
	union { unsigned long long bits; double real; } x;
	while (scanf(" %llx%31[^\n]", &x.bits, format) == 2) {
		if (strpbrk(format, "fFeEgGaA")) printf(format, x.real);
		else if (strchr(format, 'l')) printf(format, x.bits);
		else printf(format, (unsigned)x.bits);
		puts("");
	}
}`
	program := filepath.Join(t.TempDir(), "printf")
	gcc := exec.Command("gcc", "-x", "c", "-", "-o", program)
	gcc.Stdin = strings.NewReader(source)
	if log, err := gcc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	list := examples()
	var input strings.Builder
	for _, e := range list {
		if x, ok := e.value.(float64); ok {
			fmt.Fprintf(&input, "%x%s\n", math.Float64bits(x), e.format)
		} else {
			fmt.Fprintf(&input, "%x%s\n", uint64(e.value.(int)), e.format)
		}
	}
	cmd := exec.Command(program)
	cmd.Stdin = strings.NewReader(input.String())
	output, err := cmd.Output()
	lines := strings.Split(string(output), "\n")
	if err != nil || len(lines) != len(list)+1 {
		t.Fatalf("got %d lines for %d formats: %v", len(lines), len(list), err)
	}
	for i, e := range list {
		if got := sprintf(t, e.format, e.value); got != lines[i] {
			t.Errorf("%q of %v: got %q, want %q", e.format, e.value, got, lines[i])
		}
	}
}
