//go:build !amd64

package fp16

func narrowVectors([]Half, []float32) int { return 0 }

func widenVectors([]float32, []Half) int { return 0 }
