package fp16

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Parse returns the T nearest to a number in any form that [strconv.ParseFloat]
// reads, in a single rounding. Its errors are also that function's: a number
// that overflows gives an infinity and [strconv.ErrRange].
func Parse[T Float[T]](text string) (T, error) {
	x, err := strconv.ParseFloat(text, 64)
	a := Round[T](x, ToNearestEven)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(x) || math.IsInf(x, 0) {
		return a, err
	}
	// If x is a tie, the text may be a little to either side of it.
	below, above := Round[T](math.Nextafter(x, math.Inf(-1)), ToNearestEven), Round[T](math.Nextafter(x, math.Inf(1)), ToNearestEven)
	if below.Ne(above) {
		if exact, ok := new(big.Rat).SetString(text); ok {
			a = [...]T{below, a, above}[1+exact.Cmp(new(big.Rat).SetFloat64(x))]
		}
	}
	if a.IsInf() != 0 {
		return a, &strconv.NumError{Func: "ParseFloat", Num: strings.Clone(text), Err: strconv.ErrRange}
	}
	return a, nil
}

// shortest returns the decimal with the fewest digits that rounds to a. A whole
// number of up to five digits is not shortened, since that would only add zeros.
func shortest[T Float[T]](a T) float64 {
	x := a.Float64()
	if a.IsNaN() || a.IsInf() != 0 || math.Abs(x) < 1e5 && x == math.Trunc(x) {
		return x
	}
	var buffer [32]byte
	for digits := 1; ; digits++ {
		decimal, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'g', digits, 64)), 64)
		if Round[T](decimal, ToNearestEven) == a {
			return decimal
		}
	}
}

func appendShortest[T Float[T]](b []byte, a T) []byte {
	return strconv.AppendFloat(b, shortest(a), 'g', -1, 64)
}

func format[T Float[T]](f fmt.State, verb rune, a T) {
	x := a.Float64()
	if _, fixed := f.Precision(); !fixed && strings.ContainsRune("vsgG", verb) {
		x = shortest(a)
	}
	if verb == 's' {
		verb = 'v'
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), x)
}
