package driver

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/launch"
	"github.com/gridemu/gridemu/vendors"
)

// codeFor returns what runs for a kernel in place of generated code, or nil.
// A kernel that is not Go is its own twin, on a device that takes its PTX.
func (e *Executor) codeFor(k *emu.Kernel) *twin {
	f, architecture := launch.ForeignOf(k), e.device.Dialect.Architecture
	if t := e.twinFor(k); t != nil || f == nil || architecture == 0 || architecture < f.Image.Architecture {
		return t
	}
	// A grid barrier would trap in a plain launch. The generator refuses it, and says why.
	if translated, err := launch.IR(k); err != nil || translated.GridBarrier() != nil {
		return nil
	}
	return &twin{
		Twin:  vendors.Twin{File: f.File, Entry: k.Name, LocalBytes: f.LocalBytes},
		code:  Code{Source: f.Image.PTX, Entry: f.Image.Entry, File: f.File, IsPTX: true},
		image: &f.Image,
	}
}

// variable is one of a module's, and the place of its argument on the device.
type variable struct {
	memory Memory
	size   int
	arg    Arg
}

func (l *dispatch) runImage(h *host, kernel Kernel) error {
	module, ok := kernel.(Module)
	if !ok {
		return fmt.Errorf("driver: %s has an Architecture, but its kernel is no Module", l.device.Executor)
	}
	shape, err := l.twinShape()
	if err != nil {
		return err
	}
	if shape.SharedBytes = slices.Max(append([]int{0}, l.twin.LocalBytes...)); shape.SharedBytes > l.device.LocalBytes {
		return Unsupported("it needs %d bytes of shared memory, but the device has %d", shape.SharedBytes, l.device.LocalBytes)
	}
	return l.betweenGuards(h, func(buffers []Arg) error {
		variables, err := l.setVariables(module, buffers)
		if err != nil {
			return err
		}
		if err := l.launchOne(h, kernel, shape, l.pack(buffers)); err != nil {
			return err
		}
		for _, v := range variables {
			if err := l.move(v.arg, Arg{Memory: v.memory}, v.size); err != nil {
				return err
			}
		}
		return nil
	})
}

// pack returns the entry's parameters. A buffer with no elements is a null pointer.
func (l *dispatch) pack(buffers []Arg) (args []Arg) {
	for _, size := range l.twin.image.Sizes {
		args = append(args, Arg{Value: make([]byte, size)})
	}
	for i, place := range l.twin.image.Places {
		switch b := buffers[i]; {
		case place.Variable != "":
		case b.Memory == 0:
			copy(args[place.Param].Value[place.Offset:], l.Args[i])
		case len(l.Args[i]) > 0:
			binary.LittleEndian.PutUint64(args[place.Param].Value[place.Offset:], uint64(b.Memory)+uint64(b.Offset))
		}
	}
	return args
}

// setVariables copies arguments to the module's variables, of which the optimiser may have dropped some.
func (l *dispatch) setVariables(module Module, buffers []Arg) (list []variable, err error) {
	for i, place := range l.twin.image.Places {
		if place.Variable == "" {
			continue
		}
		m, size, err := module.Variable(place.Variable)
		if err != nil {
			return nil, err
		}
		if size = min(size, len(l.Args[i])); size == 0 {
			continue
		}
		list = append(list, variable{m, size, buffers[i]})
		if err := l.move(Arg{Memory: m}, buffers[i], size); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// move copies bytes within the device.
func (l *dispatch) move(to, from Arg, size int) error {
	data := make([]byte, size)
	if err := l.driver.Read(from.Memory, from.Offset, data); err != nil {
		return err
	}
	return l.driver.Write(to.Memory, to.Offset, data)
}
