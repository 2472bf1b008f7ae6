// Package leaktest counts the handles that an executor holds in a real driver.
package leaktest

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/kernels"
	"github.com/gridemu/gridemu/vendors/internal/dynamic"
)

// Executor is one that holds handles.
type Executor interface {
	emu.Executor
	Close() error
}

// Run makes 10,000 launches. changes has 1 for each function that makes a handle, and -1 for each that frees one.
func Run[E Executor](t *testing.T, library func() (dynamic.Library, error), changes map[string]int64, open func() (E, error), mustExist bool) {
	var held atomic.Int64
	l, err := library()
	for name, change := range changes {
		if original := l[name]; err == nil {
			defer func() { l[name] = original }()
			l[name] = purego.NewCallback(func(a, b, c, d, e, f, g, h, i uintptr) uintptr {
				held.Add(change)
				result, _, _ := purego.SyscallN(original, a, b, c, d, e, f, g, h, i)
				return result
			})
		}
	}
	e, err := open()
	if err != nil && (!mustExist || os.Getenv("CI") == "") {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	var settled int64
	for n := range 10_004 {
		job, _ := kernels.Library()[n%2].Example(300 + 1000*(n/2%2))
		if _, err := job.Run(t.Context(), e); err != nil {
			t.Fatal(err)
		} else if n == 3 {
			settled = held.Load()
		}
	}
	last := held.Load()
	if err := e.Close(); err != nil || settled == 0 || last != settled || held.Load() != 0 {
		t.Errorf("it held %d handles at first, %d at last, and %d when closed: %v", settled, last, held.Load(), err)
	}
}
