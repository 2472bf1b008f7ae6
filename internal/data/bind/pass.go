package bind

import (
	"fmt"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/dtype"
)

// Pass returns the same value for another kernel's parameter, which must have its layout.
func Pass(a emu.Arg, to emu.Param) (emu.Arg, error) {
	have, _ := dtype.LayoutOf(a.Type) // every parameter has one
	want, _ := dtype.LayoutOf(to.Type)
	if to.IsBuffer != a.IsBuffer || !have.IsLike(want) {
		return emu.Arg{}, fmt.Errorf("emu: the two kernels' %s differ in type", to.Name)
	}
	a.Param = to
	return a, nil
}
