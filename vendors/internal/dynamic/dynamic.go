// Package dynamic calls C libraries that are loaded at run time, without cgo.
package dynamic

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Library is the functions of a loaded library, which stays loaded.
type Library map[string]uintptr

// Load opens the first of the files that it can, and finds the functions in it.
func Load(files []string, functions ...string) (Library, error) {
	var errs []error
	for _, file := range files {
		find, err := open(file)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		l := Library{}
		for _, name := range functions {
			if l[name], err = find(name); err != nil {
				return nil, fmt.Errorf("%s is too old: %w", file, err)
			}
		}
		return l, nil
	}
	return nil, errors.Join(errs[:min(len(errs), 1)]...)
}

// Call calls a function whose arguments are all integers and pointers.
//
//go:uintptrescapes
func (l Library) Call(name string, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(l[name], args...)
	return result
}

// CString returns text with a zero after it.
func CString(text string) *byte { return &append([]byte(text), 0)[0] }

// Text returns the text in a buffer that C has filled.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(text))
}

// GoString returns the text at a pointer.
func GoString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
