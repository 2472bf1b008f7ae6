package vendors_test

import (
	"fmt"

	"github.com/gridemu/gridemu/vendors"
)

func ExampleAdapterFor() {
	adapter := vendors.AdapterFor(vendors.Platform{Vendor: "NVIDIA Corporation"})
	fmt.Println(adapter.Vendor(), adapter.SubGroupWidth(vendors.Device{Type: vendors.GPU}))
	// Output: NVIDIA 32
}
