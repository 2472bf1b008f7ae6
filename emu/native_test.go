package emu_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gridemu/gridemu/emu"
)

// These kernels do what only compiled Go can.

var native = emu.Reference{Native: true}

func TestGoexit(t *testing.T) {
	mustFind(t, native, func(it *emu.Item, _ ints) {
		it.Barrier()
		if it.LocalID(0)%3 == 1 {
			runtime.Goexit() // here
		}
		it.Barrier()
	}, line(64, 16), ints{}, emu.Panic, "20 times in 4 work-groups", "Goexit")
}

func TestRecoverDoesNotHideAFault(t *testing.T) {
	mustFind(t, native, func(it *emu.Item, a ints) {
		defer it.Barrier()
		defer func() { _ = recover() }()
		a.Out.Set(it.LocalID(0), 1) // here
	}, line(4, 4), zeros(2), emu.OutOfBounds)
}

func TestBufferThatWasNotGiven(t *testing.T) {
	other := emu.BufferOf([]int{0})
	mustFind(t, native, func(*emu.Item, ints) {
		other.Set(0, 1) // here
	}, line(1, 1), ints{}, emu.Panic, "a buffer that it was not given")
	mustFind(t, native, func(*emu.Item, ints) {
		emu.AtomicAdd(other, 0, 1) // here
	}, line(1, 1), ints{}, emu.Panic, "a buffer that it was not given")
	mustFind(t, native, func(_ *emu.Item, a ints) {
		a.Out.Data()[0] = 1 // here
	}, line(1, 1), ints{Out: other}, emu.Panic, "Data is for the host")
	if other.At(0) != 0 {
		t.Error("the kernel wrote to it")
	}
}

func TestLaunchFromALockedThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	a := zeros(1)
	mustRun(t, native, func(it *emu.Item, a ints) {
		it.Barrier()
		emu.AtomicAdd(a.Out, 0, 1)
	}, line(64, 8), a)
	if a.Out.At(0) != 64 {
		t.Errorf("got %d", a.Out.At(0))
	}
}

func TestKernelThatMakesNoCallIsAbandoned(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var released atomic.Bool
	unwound := make(chan struct{})
	a := zeros(1)
	_, err := emu.Launch(ctx, native, func(it *emu.Item, a ints) {
		if it.LocalID(0) == 2 {
			defer close(unwound)
			for cancel(); !released.Load(); {
				time.Sleep(time.Millisecond)
			}
			a.Out.Set(0, 1)
		}
	}, line(4, 4), a)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	mustSay(t, err, "native_test.go:", "work-item 2 of work-group 0", "left running")
	released.Store(true)
	if <-unwound; a.Out.At(0) != 0 {
		t.Error("the kernel wrote to a buffer after its launch returned")
	}
}
