package kernels

import (
	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/emu"
)

// BlackScholesArgs are the arguments of [BlackScholes].
type BlackScholesArgs struct {
	Price, Strike, Years, Call emu.Buffer[float32]
	Rate, Volatility           float32
	N                          int
}

// BlackScholes values European call options.
// Launch it on at least N work-items, in work-groups of any size.
func BlackScholes(it *emu.Item, a BlackScholesArgs) {
	i := it.GlobalID(0)
	if i >= a.N {
		return
	}
	normal := func(x float32) float32 { return ckmath.FMA(0.5, ckmath.Erf(x*0.70710678), 0.5) }
	price, strike, years := a.Price.At(i), a.Strike.At(i), a.Years.At(i)
	spread := float32(a.Volatility * ckmath.Sqrt(years))
	d := ckmath.FMA(ckmath.FMA(0.5*a.Volatility, a.Volatility, a.Rate), years, ckmath.Log(price/strike)) / spread
	a.Call.Set(i, ckmath.FMA(price, normal(d), -strike*ckmath.Exp(-a.Rate*years)*normal(d-spread)))
}
