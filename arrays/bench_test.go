package arrays_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/gridemu/gridemu/arrays"
)

func BenchmarkRead(b *testing.B) {
	b.Chdir(b.TempDir())
	for _, n := range []int{100, 1_000_000, 10_000_000} {
		numbers, text := make([]float32, n), []byte(nil)
		for i := range numbers {
			numbers[i] = rand.Float32()
			text = fmt.Appendln(text, numbers[i])
		}
		a, _ := arrays.Of("x", numbers)
		if err := errors.Join(arrays.Save("x.npz", a), arrays.Save("x.safetensors", a), os.WriteFile("x.txt", text, 0o600)); err != nil {
			b.Fatal(err)
		}
		for _, file := range []string{"x.npz", "x.safetensors", "x.txt"} {
			b.Run(fmt.Sprint(file, "/", n), func(b *testing.B) {
				for b.Loop() {
					if got, err := arrays.Read[float32](file); len(got) != n {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/number")
			})
		}
	}
}
