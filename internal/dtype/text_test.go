package dtype

import "testing"

func TestExactly(t *testing.T) {
	for _, c := range []struct {
		from Kind
		text string
		to   Kind
		ok   bool
	}{
		{Int32, "-1", Int64, true}, {Int32, "-1", Uint64, false}, {Int64, "-1", Uint8, false},
		{Uint64, "9223372036854775808", Int64, false}, {Uint8, "200", Int8, false}, {Uint16, "127", Int8, true},
		{Int32, "16777216", Float32, true}, {Int32, "16777217", Float32, false}, {Int32, "70000", Half, false},
		{Int64, "9223372036854775807", Float64, false}, {Uint64, "18446744073709551615", Float64, false},
		{Float64, "0.1", Float32, false}, {Float64, "-0", Half, true}, {Float64, "NaN", Half, true}, {Float32, "-Inf", Half, true},
		{Float64, "-3", Int8, true}, {Float64, "2.5", Int8, false}, {Float64, "NaN", Int32, false}, {Float32, "+Inf", Uint64, false},
		{Float64, "-1", Uint32, false}, {Uint8, "2", Bool, false},
	} {
		x, err := c.from.Parse(c.text)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := c.to.Parse(c.text)
		if y, ok := c.to.Exactly(c.from, x); ok != c.ok || ok && y != want {
			t.Errorf("%v %s as %v: got %s, %v", c.from, c.text, c.to, c.to.Format(y), ok)
		}
	}
}
