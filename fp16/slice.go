package fp16

// Narrow sets each element of dst to the T nearest to that of src. It panics if
// their lengths differ.
func Narrow[T Format](dst []T, src []float32) {
	checkLengths(len(dst), len(src))
	switch dst := any(dst).(type) {
	case []Half:
		for i := narrowVectors(dst, src); i < len(src); i++ {
			dst[i] = FromFloat32(src[i])
		}
	case []BFloat16:
		for i, f := range src {
			dst[i] = BFloat16FromFloat32(f)
		}
	}
}

// Widen sets each element of dst to the value of that of src. It panics if their
// lengths differ.
func Widen[T Format](dst []float32, src []T) {
	checkLengths(len(dst), len(src))
	switch src := any(src).(type) {
	case []Half:
		for i := widenVectors(dst, src); i < len(src); i++ {
			dst[i] = src[i].Float32()
		}
	case []BFloat16:
		for i, a := range src {
			dst[i] = a.Float32()
		}
	}
}

func checkLengths(dst, src int) {
	if dst != src {
		panic("fp16: the two slices have different lengths")
	}
}
