// Package ptx translates a kernel in PTX, as NVIDIA's and other compilers make it, to the IR.
//
// Calls are inlined, branches become structured code, and each register is a variable. Package
// pointer then turns addresses into accesses. An instruction means what it does on an H100.
package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridemu/gridemu/internal/base/bug"
	"github.com/gridemu/gridemu/internal/frontend/ptx/debug"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// Module is a file of PTX, with what its debug information says.
type Module struct {
	*syntax.Module
	info *debug.Info
}

// Parse reads a module. The name is for messages.
func Parse(name, text string) (_ *Module, err error) {
	defer bug.Catch(&err, "PTX parser")
	m, err := syntax.Parse(name, text)
	if err != nil {
		return nil, err
	}
	info, err := debug.Read(m)
	return &Module{m, info}, err
}

// Options say what a kernel is translated for.
type Options struct {
	Mode pointer.Mode
	// Trusted is set if the kernel's source has been checked, so that barriers need not be told apart.
	Trusted bool
	// Shown is set if the user's variables are to be kept, for a trace.
	Shown bool
	// SharedBytes is the size of dynamic shared memory.
	SharedBytes int
}

// Translate returns the IR of an entry. Its signature may come from another build of the same source.
func (m *Module) Translate(s *Signature, options Options) (_ *ir.Kernel, err error) {
	defer bug.Catch(&err, "PTX translator")
	entry := m.Function(s.Symbol)
	if entry == nil || !entry.IsEntry || !entry.IsDefined() {
		return nil, fmt.Errorf("%s has no entry %s", m.Name, s.Symbol)
	}
	l := newLowerer(m, s, options)
	l.program.IsTraced = options.Shown
	if err := l.entry(entry); err != nil {
		return nil, err
	}
	if err := l.program.Resolve(); err != nil {
		return nil, fmt.Errorf("%s cannot be translated: %w", s.Name, err)
	}
	if err := refusalsIn(l.program.Body); err != nil {
		return nil, err
	}
	return l.program.Kernel, nil
}

// Unsupported is what a kernel does that cannot be translated.
//
// It starts as the message of a panic, so it is no error in code that turns out to be dead.
type Unsupported struct {
	At   string // the user's line
	What string // such as the name of an instruction
	Why  string // may be empty
}

func (u Unsupported) Error() string {
	if u.Why == "" {
		return fmt.Sprintf("%s: %s is not supported", u.At, u.What)
	}
	return fmt.Sprintf("%s: %s is not supported: %s", u.At, u.What, u.Why)
}

// Format implements [ir.Message].
func (u Unsupported) Format([]uint64) string { return u.Error() }

func (u Unsupported) String() string { return u.Error() }

func refusalsIn(body []ir.Stmt) error {
	const most = 10
	var list []error
	for s := range ir.Every[*ir.Panic](body) {
		if u, ok := s.Message.(Unsupported); ok && len(list) < most && !slices.Contains(list, error(u)) {
			list = append(list, u)
		}
	}
	return errors.Join(list...)
}

// refuse gives up on the current instruction.
func refuse(what, why string) { panic(Unsupported{What: what, Why: why}) }

// refusing emits what build does, or if that refuses, a panic that says why.
func (l *lowerer) refusing(what string, build func()) {
	before, site := l.Body, l.Site
	defer func() {
		value := recover()
		u, ok := value.(Unsupported)
		if !ok && value != nil {
			panic(value)
		}
		if ok {
			l.Body, l.Site = before, site
			u.At, u.What = site.Path()[0].String(), cmp.Or(u.What, what)
			l.Emit(&ir.Panic{Message: u})
		}
	}()
	build()
}
