// Package printf formats values as C's function does.
package printf

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/dtype"
)

// Format is text with conversions in it.
type Format struct {
	text        string
	conversions []conversion
	stringAt    func(address uint64) (text string, ok bool)
}

// conversion is one such as %-8.3f, which is at some bytes of its format.
type conversion struct {
	start, end       int
	flags            string
	width, precision string // digits or a star; a precision has its point
	length           string
	verb             byte
}

var conversions = lazy.Regexp(`%([-+ #0]*)(\*|\d{0,4})(\.\*|\.\d{0,4})?(hh|h|ll|l|z|t|j)?(.?)`)

// Parse reads a format. stringAt gives the text for a %s.
func Parse(text string, stringAt func(address uint64) (text string, ok bool)) (*Format, error) {
	f := &Format{text: text, stringAt: stringAt}
	for _, at := range conversions().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		if len(group(5)) != 1 || !strings.ContainsAny(group(5), "%cdiouxXpeEfFgGaAs") {
			return nil, fmt.Errorf("its format has %q", group(0))
		}
		f.conversions = append(f.conversions, conversion{at[0], at[1], group(1), group(2), group(3), group(4), group(5)[0]})
	}
	return f, nil
}

// Kinds returns those of the values that the format takes.
func (f *Format) Kinds() (kinds []dtype.Kind) {
	for _, c := range f.conversions {
		for range strings.Count(c.width+c.precision, "*") {
			kinds = append(kinds, dtype.Int32)
		}
		switch {
		case c.verb == '%':
		case strings.IndexByte("eEfFgGaA", c.verb) >= 0:
			kinds = append(kinds, dtype.Float64)
		case c.size() == 8:
			kinds = append(kinds, dtype.Int64)
		default:
			kinds = append(kinds, dtype.Int32)
		}
	}
	return kinds
}

// size returns the bytes of an integer or a pointer.
func (c conversion) size() int {
	switch {
	case c.verb == 's' || c.verb == 'p':
		return 8
	case c.length == "" || c.verb == 'c':
		return 4
	case c.length[0] == 'h':
		return 4 >> len(c.length)
	}
	return 8
}

func (f *Format) String() string { return f.text }

// Format returns the text with the given values in it.
func (f *Format) Format(values []uint64) string {
	next := func() uint64 {
		x := values[0]
		values = values[1:]
		return x
	}
	var out strings.Builder
	done := 0
	for _, c := range f.conversions {
		out.WriteString(f.text[done:c.start])
		done = c.end
		s := c.resolve(next)
		if c.verb == '%' {
			out.WriteByte('%')
		} else {
			out.WriteString(s.pad(f.convert(&s, next())))
		}
	}
	return out.String() + f.text[done:]
}

// style is a conversion whose numbers are known. A precision that is not given is negative.
type style struct {
	conversion
	width, precision int
}

const maxWidth = 9999

func (c conversion) resolve(next func() uint64) style {
	number := func(text string) int {
		if text == "*" {
			return min(max(int(int32(next())), -maxWidth), maxWidth)
		}
		n, _ := strconv.Atoi(text) // no digits mean 0
		return n
	}
	s := style{conversion: c, width: number(c.width), precision: -1}
	if c.precision != "" {
		s.precision = number(c.precision[1:])
	}
	if s.width < 0 {
		s.flags, s.width = s.flags+"-", -s.width
	}
	return s
}

func (s *style) has(flag string) bool { return strings.Contains(s.flags, flag) }

// pad joins a sign or a base to some digits. Any zeros go between them.
func (s *style) pad(prefix, digits string) string {
	missing := max(s.width-len(prefix)-len(digits), 0)
	switch {
	case s.has("-"):
		return prefix + digits + strings.Repeat(" ", missing)
	case s.has("0"):
		return prefix + strings.Repeat("0", missing) + digits
	}
	return strings.Repeat(" ", missing) + prefix + digits
}

func (s *style) padWithBlanks() { s.flags = strings.ReplaceAll(s.flags, "0", "") }

func (s *style) sign(isNegative bool) string {
	switch {
	case isNegative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

func (f *Format) convert(s *style, x uint64) (prefix, digits string) {
	switch s.verb {
	case 'c':
		s.padWithBlanks()
		return "", string([]byte{byte(x)})
	case 's':
		s.padWithBlanks()
		text, ok := f.stringAt(x)
		if x == 0 {
			return "", "(null)"
		}
		if !ok {
			return "", "(a string that is not constant)"
		}
		if s.precision >= 0 {
			text = text[:min(len(text), s.precision)]
		}
		return "", text
	case 'p':
		if x == 0 {
			s.padWithBlanks()
			return "", "(nil)"
		}
		return "0x", strconv.FormatUint(x, 16)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		prefix, digits = s.integer(x)
	default:
		prefix, digits = s.float(math.Float64frombits(x))
	}
	if s.verb < 'a' {
		return strings.ToUpper(prefix), strings.ToUpper(digits)
	}
	return prefix, digits
}

func (s *style) integer(x uint64) (prefix, digits string) {
	size, base := dtype.Unsigned(s.size()).Wrap(x), 10
	switch s.verb {
	case 'd', 'i':
		signed := int64(dtype.Signed(s.size()).Wrap(x))
		prefix, size = s.sign(signed < 0), uint64(max(signed, -signed))
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
	}
	if size != 0 || s.precision != 0 {
		digits = strconv.FormatUint(size, base)
	}
	if s.precision >= 0 {
		s.padWithBlanks()
		digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	}
	if s.has("#") && base == 8 && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	if s.has("#") && base == 16 && size != 0 {
		prefix = "0x"
	}
	return prefix, digits
}

func (s *style) float(x float64) (prefix, digits string) {
	prefix, x = s.sign(math.Signbit(x)), math.Abs(x)
	verb, precision := s.verb|0x20, s.precision
	switch {
	case math.IsNaN(x):
		s.padWithBlanks()
		return prefix, "nan"
	case math.IsInf(x, 0):
		s.padWithBlanks()
		return prefix, "inf"
	case verb == 'a':
		return prefix + "0x", s.hexadecimal(x)
	case precision < 0:
		precision = 6
	}
	if verb != 'g' {
		return prefix, s.withPoint(strconv.FormatFloat(x, verb, precision, 64))
	}
	precision = max(precision, 1)
	digits = strconv.FormatFloat(x, 'e', precision-1, 64)
	if power, _ := strconv.Atoi(digits[strings.IndexByte(digits, 'e')+1:]); power >= -4 && power < precision {
		digits = strconv.FormatFloat(x, 'f', precision-1-power, 64)
	}
	fraction, exponent := cutExponent(digits)
	if !s.has("#") && strings.Contains(fraction, ".") {
		fraction = strings.TrimSuffix(strings.TrimRight(fraction, "0"), ".")
	}
	return prefix, s.withPoint(fraction + exponent)
}

// hexadecimal is for %a. As in glibc, the first digit is 0 for a subnormal, and 2 where rounding carries.
func (s *style) hexadecimal(x float64) string {
	const places, leastPower = 13, -1022
	power := 0
	if x != 0 {
		power = max(math.Ilogb(x), leastPower)
	}
	kept := places
	if s.precision >= 0 {
		kept = min(s.precision, places)
	}
	digits := fmt.Sprintf("%0*x", 1+kept, uint64(math.RoundToEven(math.Ldexp(x, 4*kept-power))))
	fraction := digits[1:] + strings.Repeat("0", max(s.precision-kept, 0))
	if s.precision < 0 {
		fraction = strings.TrimRight(fraction, "0")
	}
	if fraction != "" || s.has("#") {
		fraction = "." + fraction
	}
	return fmt.Sprintf("%c%sp%+d", digits[0], fraction, power)
}

func cutExponent(digits string) (fraction, exponent string) {
	fraction, _, _ = strings.Cut(digits, "e")
	return fraction, digits[len(fraction):]
}

// withPoint adds one to a number that has none, if the flag # asks for that.
func (s *style) withPoint(digits string) string {
	if !s.has("#") || strings.Contains(digits, ".") {
		return digits
	}
	fraction, exponent := cutExponent(digits)
	return fraction + "." + exponent
}
