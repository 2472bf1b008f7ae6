// Package syntax parses PTX, and resolves its names. It knows no instruction: an opcode is any word.
package syntax

import (
	"fmt"
	"sync"
)

// Module is one file of PTX.
type Module struct {
	Name      string // of the file, for messages
	Text      string
	Debug     bool // it was built for a debugger, and so is not optimised
	Functions []*Function
	Variables []*Variable
	Files     map[int]string // of the source, by number

	functions map[string]*Function
	sections  map[string]span
	scope     *scope
}

// span is a part of a module's text that is parsed when it is needed.
type span struct{ offset, line int }

// Function returns the function or entry with a name, or nil.
func (m *Module) Function(name string) *Function { return m.functions[name] }

// Function is an entry, which is a kernel, or what entries call.
type Function struct {
	Name            string
	Line            int
	IsEntry         bool
	Params, Results []*Variable
	// MaxThreads and RequiredThreads are an entry's limits on a block, for each axis that has one.
	MaxThreads, RequiredThreads []int
	InClusters                  bool // its blocks are launched in those

	body func() (*Body, error)
}

// IsDefined reports whether f has a body.
func (f *Function) IsDefined() bool { return f.body != nil }

// Body parses the body of a function that is defined. So a fault in one function does no harm to the others.
func (f *Function) Body() (*Body, error) { return f.body() }

func (f *Function) define(parse func() (*Body, error)) { f.body = sync.OnceValues(parse) }

// Space is a state space, as PTX spells it.
type Space string

// The spaces.
const (
	Register Space = "reg"
	Param    Space = "param"
	Local    Space = "local"
	Shared   Space = "shared"
	Global   Space = "global"
	Const    Space = "const"
)

// Variable is anything that a declaration names, a register too.
type Variable struct {
	Name  string
	Line  int
	Space Space
	Type  string // of an element, as in "b32"
	Size  int    // in bytes; 0 for an array with no length
	Align int

	IsExtern  bool
	IsPointer bool // a parameter that is declared as one

	Data      []byte         // the start of its first value
	Addresses map[int]string // the symbols whose addresses are in that, by offset
}

// Body is the code of a function.
type Body struct {
	Instructions []*Instruction
	Labels       map[string]*Label // of two with one name, the later
}

// Instruction is one statement of a body.
type Instruction struct {
	Line      int      // in the PTX
	Source    *Source  // nil if the PTX does not say
	Guard     *Operand // the predicate, if it has one
	Opcode    string
	Modifiers []string // without their dots
	Operands  []Operand
}

// Source is a place in the code that the PTX was made from.
type Source struct {
	File, Line, Column int
	InlinedAt          *Source
}

// Label is a place in a body, or a list of them.
type Label struct {
	At      int // the index of an instruction, or their count
	Targets []*Label
}

// Form is what kind of thing an operand is.
type Form uint8

// The forms.
const (
	Integer  Form = iota + 1 // Bits
	Float32                  // Bits
	Float64                  // Bits
	Declared                 // Variable, plus Offset
	Named                    // Name: a special register, a function, or a Label
	Address                  // [Parts[0] + Offset]
	Vector                   // {Parts}
	List                     // (Parts)
	Pair                     // Parts[0]|Parts[1]
	Sink                     // _
)

// Operand is one of an instruction's.
type Operand struct {
	Form     Form
	Negated  bool // by !
	Bits     uint64
	Offset   int64
	Name     string // with any suffix, as in "%tid.x"
	Variable *Variable
	Label    *Label
	Parts    []Operand
}

// Error is a fault in a module's text.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }
