//go:build !amd64

package jit

import "unsafe"

func enter(uintptr, unsafe.Pointer) { panic("jit: the code is for amd64") }
