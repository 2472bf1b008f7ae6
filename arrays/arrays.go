// Package arrays loads and saves named arrays, as NumPy's .npy and .npz files.
package arrays

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/array"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/jobdata"
)

// Array has a Name, a Shape, and numbers of one type in row-major order. [Data] returns them.
type Array = array.Array

// Load returns the arrays of a .npz file, or the one of a .npy file, which is named after it.
func Load(path string) ([]*Array, error) {
	if extension := filepath.Ext(path); strings.EqualFold(extension, ".npy") {
		a, err := array.LoadNpy(path, strings.TrimSuffix(filepath.Base(path), extension))
		if err != nil {
			return nil, err
		}
		return []*Array{a}, nil
	}
	return array.LoadNpz(path, func(string) bool { return true })
}

// Save writes a .npz file, whole or not at all. A bfloat16 is saved as a float32.
func Save(path string, arrays ...*Array) error { return array.SaveNpz(path, arrays) }

func kindOf[T any]() (dtype.Kind, error) {
	l, err := dtype.LayoutOf(reflect.TypeFor[T]())
	if err != nil || len(l.Scalars) != 1 {
		return 0, fmt.Errorf("arrays: %v is not a number or a bool", reflect.TypeFor[T]())
	}
	return l.Scalars[0].Kind, nil
}

// Of returns an array over data, without copying it. With no shape it has one axis.
func Of[T any](name string, data []T, shape ...int) (*Array, error) {
	kind, err := kindOf[T]()
	if err != nil {
		return nil, err
	}
	if shape == nil {
		shape = []int{len(data)}
	}
	if n, err := array.SizeOf(1, shape...); err != nil || n != len(data) {
		return nil, fmt.Errorf("arrays: %s has %d elements, which is not the shape %v", name, len(data), shape)
	}
	return &Array{Name: name, Kind: kind, Shape: shape, Data: unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*kind.Size())}, nil
}

// Data returns an array's numbers. Those of another type are converted, if each survives exactly.
func Data[T any](a *Array) ([]T, error) {
	kind, err := kindOf[T]()
	if err == nil {
		a, err = a.As(kind)
	}
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(a.Data))), a.Len()), nil
}

// Args returns a kernel's arguments, for an [emu.Job], from an array for each.
// Names match without regard to letter case and underscores.
func Args(k *emu.Kernel, arrays ...*Array) ([]emu.Arg, error) {
	data, err := jobdata.For(k)
	if err == nil {
		err = data.Accept(arrays)
	}
	if err != nil {
		return nil, err
	}
	return data.Args()
}

// Buffers returns a job's buffers as arrays, which may share their memory.
func Buffers(job *emu.Job) ([]*Array, error) {
	data, err := jobdata.For(job.Kernel)
	if err != nil {
		return nil, err
	}
	return data.Buffers(job.Args), nil
}
