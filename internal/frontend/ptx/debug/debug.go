// Package debug reads the names and types that a build for a debugger has in its DWARF.
package debug

import (
	"debug/dwarf"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
)

// Info is what is known of a module's source. A nil Info knows nothing. It is safe for concurrent use.
type Info struct {
	mu        sync.Mutex
	data      *dwarf.Data
	locations []byte
	symbols   []string // an address is one more than an index here, in its upper half, and an offset

	functions map[string]dwarf.Offset // by symbol
	variables map[string]dwarf.Offset
	described map[string]*Function
	types     map[dwarf.Offset]*Type
}

// Function is one of the source's.
type Function struct {
	Name   string
	Params []Variable
	Locals []Variable // with those of the calls that were inlined
	Calls  []Call     // that were inlined, each before those within it
}

// Call is one that was inlined: the code from one label to another.
type Call struct {
	Name       string
	From, To   string
	File, Line int // of the call
}

// Variable is one of the source's. It is in registers, or in a symbol such as a function's frame.
type Variable struct {
	Name      string
	Type      *Type
	IsConst   bool
	File      int // that declares it
	Registers []string
	Symbol    string
	Offset    int
}

// attrLinkageName is the older attribute for a symbol, which NVIDIA's compilers use.
const attrLinkageName dwarf.Attr = 0x2007

// Read returns nil for a module that has no DWARF.
func Read(m *syntax.Module) (*Info, error) {
	info := &Info{
		functions: map[string]dwarf.Offset{},
		variables: map[string]dwarf.Offset{},
		described: map[string]*Function{},
		types:     map[dwarf.Offset]*Type{},
	}
	var sections [4][]byte
	for i, name := range []string{"debug_abbrev", "debug_info", "debug_str", "debug_loc"} {
		var err error
		if sections[i], err = m.Section(name, info.address); err != nil {
			return nil, err
		}
	}
	abbreviations, entries, strings := sections[0], sections[1], sections[2]
	if len(entries) == 0 {
		return nil, nil //nolint:nilnil // as documented
	}
	info.locations = sections[3]
	var err error
	if info.data, err = dwarf.New(abbreviations, nil, nil, entries, nil, nil, nil, strings); err == nil {
		err = info.index()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: its debug information is damaged: %w", m.Name, err)
	}
	return info, nil
}

func (info *Info) address(symbol string) uint64 {
	info.symbols = append(info.symbols, symbol)
	return uint64(len(info.symbols)) << 32
}

func (info *Info) index() error {
	for r := info.data.Reader(); ; {
		e, err := r.Next()
		switch {
		case e == nil:
			return err
		case e.Tag == dwarf.TagSubprogram && e.Val(dwarf.AttrLowpc) != nil:
			if symbol := info.symbolOf(e); symbol != "" {
				info.functions[symbol] = e.Offset
			}
		case e.Tag == dwarf.TagVariable:
			var v Variable
			if info.locate(&v, e); v.Symbol != "" {
				info.variables[v.Symbol] = e.Offset
			}
		}
	}
}

func (info *Info) symbolOf(e *dwarf.Entry) string {
	for _, attr := range []dwarf.Attr{attrLinkageName, dwarf.AttrLinkageName, dwarf.AttrName} {
		if name := value[string](info, e, attr); name != "" {
			return name
		}
	}
	return ""
}

// entry returns the one at an offset, and a reader of what follows it. A damaged one is empty.
func (info *Info) entry(at dwarf.Offset) (*dwarf.Entry, *dwarf.Reader) {
	r := info.data.Reader()
	r.Seek(at)
	if e, _ := r.Next(); e != nil {
		return e, r
	}
	return new(dwarf.Entry), r
}

// children returns the entries that are directly in one.
func (info *Info) children(at dwarf.Offset) (list []*dwarf.Entry) {
	parent, r := info.entry(at)
	for parent.Children {
		e, _ := r.Next()
		if e == nil || e.Tag == 0 {
			break
		}
		list = append(list, e)
		r.SkipChildren()
	}
	return list
}

// value returns an attribute of an entry, or of the declaration that it completes; or else zero.
func value[T any](info *Info, e *dwarf.Entry, attr dwarf.Attr) (result T) {
	const mostLinks = 4
	for range mostLinks {
		if result, ok := e.Val(attr).(T); ok {
			return result
		}
		origin, ok := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, ok = e.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			break
		}
		e, _ = info.entry(origin)
	}
	return result
}

// Function returns the one with a symbol, or nil.
func (info *Info) Function(symbol string) *Function {
	if info == nil {
		return nil
	}
	info.mu.Lock()
	defer info.mu.Unlock()
	at, ok := info.functions[symbol]
	if !ok || info.described[symbol] != nil {
		return info.described[symbol]
	}
	e, r := info.entry(at)
	f := &Function{Name: value[string](info, e, dwarf.AttrName)}
	for depth := 1; e.Children && depth > 0; {
		inner, _ := r.Next()
		switch {
		case inner == nil:
			depth = 0
		case inner.Tag == 0:
			depth--
		case inner.Tag == dwarf.TagInlinedSubroutine:
			f.Calls = append(f.Calls, info.call(inner))
		case inner.Tag == dwarf.TagFormalParameter && depth == 1:
			f.Params = append(f.Params, info.variable(inner))
		case inner.Tag == dwarf.TagFormalParameter, inner.Tag == dwarf.TagVariable:
			f.Locals = append(f.Locals, info.variable(inner))
		}
		if inner != nil && inner.Children {
			depth++
		}
	}
	info.described[symbol] = f
	return f
}

func (info *Info) call(e *dwarf.Entry) Call {
	from, _ := info.symbolAt(value[uint64](info, e, dwarf.AttrLowpc))
	to, _ := info.symbolAt(value[uint64](info, e, dwarf.AttrHighpc))
	return Call{
		Name: value[string](info, e, dwarf.AttrName),
		From: from,
		To:   to,
		File: int(value[int64](info, e, dwarf.AttrCallFile)),
		Line: int(value[int64](info, e, dwarf.AttrCallLine)),
	}
}

// symbolAt is the inverse of address.
func (info *Info) symbolAt(address uint64) (symbol string, offset int) {
	if i := address>>32 - 1; i < uint64(len(info.symbols)) {
		return info.symbols[i], int(uint32(address))
	}
	return "", 0
}

// Variable returns the one that is all of a symbol, if it is known.
func (info *Info) Variable(symbol string) (_ Variable, found bool) {
	if info == nil {
		return Variable{}, false
	}
	info.mu.Lock()
	defer info.mu.Unlock()
	at, found := info.variables[symbol]
	if !found {
		return Variable{}, false
	}
	e, _ := info.entry(at)
	return info.variable(e), true
}

func (info *Info) variable(e *dwarf.Entry) Variable {
	v := Variable{
		Name:    value[string](info, e, dwarf.AttrName),
		Type:    info.typeOf(e, 0),
		IsConst: info.isConst(e),
		File:    int(value[int64](info, e, dwarf.AttrDeclFile)),
	}
	info.locate(&v, e)
	return v
}

// The operations of DWARF's expressions that are read here.
const (
	opAddress  = 0x03
	opPlus     = 0x23
	opRegister = 0x90
)

// locate says where a variable is, as far as that is plain.
func (info *Info) locate(v *Variable, e *dwarf.Entry) {
	switch location := e.Val(dwarf.AttrLocation).(type) {
	case []byte:
		info.evaluate(v, location)
	case int64:
		const rangeBytes = 16
		list := info.locations[min(uint64(location), uint64(len(info.locations))):]
		for len(list) > rangeBytes+2 && slices.Max(list[:rangeBytes]) > 0 {
			length := int(binary.LittleEndian.Uint16(list[rangeBytes:]))
			list = list[rangeBytes+2:]
			length = min(length, len(list))
			info.evaluate(v, list[:length])
			list = list[length:]
		}
	}
}

func (info *Info) evaluate(v *Variable, code []byte) {
	switch {
	case len(code) > 1 && code[0] == opRegister:
		number, n := binary.Uvarint(code[1:])
		var name []byte // its number is its name in ASCII
		for ; number != 0; number >>= 8 {
			name = slices.Insert(name, 0, byte(number))
		}
		if 1+n == len(code) {
			v.Registers = append(v.Registers, string(name))
		}
	case len(code) > 8 && code[0] == opAddress:
		v.Symbol, v.Offset = info.symbolAt(binary.LittleEndian.Uint64(code[1:]))
		v.Offset += plus(code[9:])
	}
}

// plus returns what an expression adds, if that is how it starts.
func plus(code []byte) int {
	if len(code) == 0 || code[0] != opPlus {
		return 0
	}
	n, _ := binary.Uvarint(code[1:])
	return int(uint32(n))
}
