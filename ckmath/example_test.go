package ckmath_test

import (
	"fmt"

	"github.com/gridemu/gridemu/ckmath"
)

func ExampleFMA() {
	x := float32(0.1)
	fmt.Println(float32(x*10)-1, ckmath.FMA(x, 10, -1))
	// Output: 0 1.4901161e-08
}
