package fp16_test

import (
	"fmt"

	"github.com/gridemu/gridemu/fp16"
)

func ExampleHalf() {
	x := fp16.FromFloat32(2048)
	fmt.Println(x.Add(fp16.FromFloat32(1)), x.Mul(x), x.Bits())
	// Output: 2048 +Inf 26624
}
