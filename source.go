// Package gridemu is a bit-exact emulator of the GPU kernel model. Programs use
// its package emu; this one only carries source for the translator.
package gridemu

import "embed"

// Source is the Go source of what kernels may call, so that translating one
// needs neither a Go toolchain nor a copy of this module.
//
//go:embed emu/atomic.go emu/buffer.go emu/item.go emu/reduce.go emu/subgroup.go emu/view.go
//go:embed fp16/bfloat16.go fp16/bfloat16_ops.go fp16/doc.go fp16/fused.go fp16/half.go fp16/half2.go fp16/half_ops.go fp16/round.go
//go:embed ckmath/coefficients.go ckmath/doc.go ckmath/double.go ckmath/erf.go ckmath/exp.go ckmath/float.go ckmath/functor.go
//go:embed ckmath/integer.go ckmath/log.go ckmath/order.go ckmath/pow.go ckmath/trig.go internal/base/odd/odd.go
//go:embed ckmath/atan.go ckmath/atan64.go ckmath/coefficients64.go ckmath/double64.go ckmath/erf64.go ckmath/erftable64.go
//go:embed ckmath/exp64.go ckmath/float64.go ckmath/log64.go ckmath/pow64.go ckmath/trig64.go
//go:embed internal/frontend/ptx/isa/coefficients.go internal/frontend/ptx/isa/isa.go internal/frontend/ptx/isa/round.go
//go:embed internal/frontend/ptx/isa/unit.go
//go:embed grid/dim3.go grid/dimensions.go grid/ndrange.go
var Source embed.FS
