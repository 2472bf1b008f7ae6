package grid_test

import (
	"fmt"

	"github.com/gridemu/gridemu/grid"
)

func ExampleCover() {
	r := grid.Cover(grid.Create2D(100, 40), grid.Create2D(16, 16))
	fmt.Println(r.Global, r.NumGroups())
	// Output: (112, 48) (7, 3)
}
