package launch

import (
	"sync"

	"github.com/gridemu/gridemu/emu/arithmetic"
	"github.com/gridemu/gridemu/internal/base/cache"
	"github.com/gridemu/gridemu/internal/exec/interp"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/inexact"
)

// Kernel is an *emu.Kernel.
type Kernel interface{ self() *Translations }

// Translations are the forms of one kernel, each made when first wanted. They are safe for concurrent use.
type Translations struct {
	ir       func() (*ir.Kernel, error)
	programs *cache.Cache[programKey, *interp.Program]
	foreign  *Foreign
}

type programKey struct {
	rules    arithmetic.Rules
	narrated bool
}

// NewTranslations returns those of the kernel that translate gives. It is called at most once.
func NewTranslations(translate func() (*ir.Kernel, error)) *Translations {
	return &Translations{
		ir:       sync.OnceValues(translate),
		programs: cache.New[programKey, *interp.Program](4, nil),
	}
}

func (t *Translations) self() *Translations { return t }

// IR returns a kernel's IR, which is shared and must not be changed.
// If the kernel cannot be translated, the error wraps emu.ErrUnsupported.
func IR(k Kernel) (*ir.Kernel, error) { return k.self().ir() }

// Program returns the interpreter's code for a kernel. Narrated code also tells of assignments and branches.
func Program(k Kernel, rules arithmetic.Rules, narrated bool) (*interp.Program, error) {
	t := k.self()
	return t.programs.Get(programKey{rules, narrated}, func() (*interp.Program, error) {
		translated, err := t.ir()
		if err != nil {
			return nil, err
		}
		return interp.Compile(translated, inexact.Profile(rules), narrated)
	})
}
