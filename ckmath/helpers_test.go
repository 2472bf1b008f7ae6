package ckmath_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/ckmath"
)

// agree checks that f returns want, or panics if that is nil or does not fit in a T.
func agree[T ckmath.Integer](t *testing.T, name string, x, y T, f func(x, y T) T, want *big.Int) {
	t.Helper()
	fits := want != nil && fmt.Sprint(T(want.Int64())) == want.String() || want != nil && fmt.Sprint(T(want.Uint64())) == want.String()
	defer func() {
		if message, _ := recover().(string); fits == strings.HasPrefix(message, "ckmath: ") {
			t.Fatalf("%s(%T %v, %v) should be %v; its panic is %q", name, x, x, y, want, message)
		}
	}()
	if got := f(x, y); fmt.Sprint(got) != want.String() {
		t.Errorf("%s(%T %v, %v) = %v, want %v", name, x, x, y, got, want)
	}
}

func checkIntegers[T ckmath.Integer](t *testing.T, values ...T) {
	t.Helper()
	wide := func(x T) *big.Int { n, _ := new(big.Int).SetString(fmt.Sprint(x), 10); return n }
	for _, x := range values {
		a := wide(x)
		power := big.NewInt(1)
		for power.Cmp(a) < 0 {
			power.Lsh(power, 1)
		}
		agree(t, "NextPowerOfTwo", x, x, func(x, _ T) T { return ckmath.NextPowerOfTwo(x) }, power)
		for _, y := range values {
			b := wide(y)
			var floor, ceil, multiple *big.Int
			if y != 0 {
				q := new(big.Rat).SetFrac(a, b) // has a positive denominator, for which Div is a floor
				floor = new(big.Int).Div(q.Num(), q.Denom())
				ceil = new(big.Int).Div(new(big.Int).Neg(q.Num()), q.Denom())
				multiple = new(big.Int).Mul(ceil.Neg(ceil), b)
			}
			gcd, lcm := new(big.Int).GCD(nil, nil, a, b), new(big.Int).Mul(a, b)
			if lcm.Sign() != 0 {
				lcm.Abs(lcm).Div(lcm, gcd)
			}
			agree(t, "IntegerDivideFloor", x, y, ckmath.IntegerDivideFloor, floor)
			agree(t, "IntegerDivideCeil", x, y, ckmath.IntegerDivideCeiler, ceil)
			agree(t, "IntegerLeastMultiple", x, y, ckmath.IntegerLeastMultiple, multiple)
			agree(t, "GCD", x, y, func(x, y T) T { return ckmath.GCD(x, y) }, gcd)
			agree(t, "LCM", x, y, func(x, y T) T { return ckmath.LCM(x, y) }, lcm)
		}
	}
}

func TestIntegers(t *testing.T) {
	var signed []int8
	var unsigned []uint8
	for i := 0; i < 256; i += 1 + i%2*2 {
		signed, unsigned = append(signed, int8(i), int8(^i)), append(unsigned, uint8(i), uint8(^i))
	}
	checkIntegers(t, signed...)
	checkIntegers(t, unsigned...)
	checkIntegers[int32](t, 0, 1, -1, 2, -7, 65536, 1<<30+1, math.MaxInt32, math.MinInt32)
	checkIntegers[int64](t, 0, 1, -1, 6, -4, 1<<32, 1<<32+1, 1<<62, math.MaxInt64, math.MinInt64)
	checkIntegers[uint64](t, 0, 1, 6, 1<<32, 1<<32+1, 1<<63, 1<<63+1, math.MaxUint64)

	got := fmt.Sprint(ckmath.LCM(2, 3, 4), ckmath.GCD(12, 18, -8), ckmath.LCM(1<<62-1, 1<<62, 0), ckmath.GCD[int32](math.MinInt32, 0, 6))
	if got != "12 2 0 2" {
		t.Errorf("with three arguments: %s", got)
	}
}

func TestOperandRules(t *testing.T) {
	nan, minus := math.NaN(), math.Copysign(0, -1)
	for i, c := range [][2]float64{
		{ckmath.Max(nan, 1), 1}, {ckmath.Max(1, nan), nan}, {ckmath.Max(0, minus), minus}, {ckmath.Max(3.0), 3},
		{ckmath.Min(nan, 1), 1}, {ckmath.Min(1, nan), nan}, {ckmath.Min(minus, 0), 0}, {ckmath.Min(3.0), 3},
		{ckmath.Max(1, nan, 3, 2), 3}, {ckmath.Max(4, 1, nan), nan}, {ckmath.Min(5, 2, nan, 3), 2}, {ckmath.Min(0, 1, minus), minus},
		{ckmath.Maximize(0, minus), 0}, {ckmath.Maximize(1, nan), nan}, {ckmath.Maximize(1.0, 2), 2},
		{ckmath.Minimize(minus, 0), minus}, {ckmath.Minimize(nan, 1), 1}, {ckmath.Minimize(2.0, 1), 1},
		{ckmath.Clamp(nan, 1, 2), 1}, {ckmath.Clamp(0.0, 3, 2), 2}, {ckmath.Clamp(0, nan, 2), 2}, {ckmath.Clamp(0, 1, nan), nan},
		{ckmath.Clamp(minus, 0, 1), 0}, {ckmath.Clamp(1.5, 1, 2), 1.5},
		{ckmath.Scales(3.0)(2), 6}, {ckmath.Plus(3.0, 2), 5}, {ckmath.Minus(3.0, 2), 1},
		{ckmath.Plus(ckmath.Multiplies(1+0x1p-30, 1-0x1p-30), -1), 0},
	} {
		if fmt.Sprint(c[0]) != fmt.Sprint(c[1]) {
			t.Errorf("case %d is %v, want %v", i, c[0], c[1])
		}
	}
	if !ckmath.Less(1, 2) || ckmath.Less(nan, 1) || !ckmath.Equal(0, minus) || ckmath.Equal(nan, nan) {
		t.Error("Less or Equal is wrong")
	}
}
