package kernels

import "github.com/gridemu/gridemu/emu"

// MandelbrotArgs are the arguments of [Mandelbrot].
type MandelbrotArgs struct {
	Out    emu.Buffer[int32] // H rows of W
	W, H   int
	X0, Y0 float32 // the point of the first pixel
	Step   float32 // the distance between pixels
}

// Mandelbrot counts, up to 256, the steps of z = z*z + c that each pixel takes to
// leave the circle of radius 2. Neighbours take different numbers, and so diverge.
// Launch it on at least W by H work-items, in work-groups of any size.
func Mandelbrot(it *emu.Item, a MandelbrotArgs) {
	const maxSteps = 256
	x, y := it.GlobalID(0), it.GlobalID(1)
	if x >= a.W || y >= a.H {
		return
	}

	cr := a.X0 + float32(float32(x)*a.Step)
	ci := a.Y0 + float32(float32(y)*a.Step)
	var zr, zi float32
	var steps int32
	for steps < maxSteps && float32(zr*zr)+float32(zi*zi) <= 4 {
		zr, zi = float32(zr*zr)-float32(zi*zi)+cr, float32(2*zr*zi)+ci
		steps++
	}
	a.Out.Set(y*a.W+x, steps)
}
