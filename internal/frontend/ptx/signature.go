package ptx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/internal/base/bug"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/dtype/params"
	"github.com/gridemu/gridemu/internal/frontend/ptx/debug"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
)

// Signature is how a kernel is launched.
type Signature struct {
	Name, Symbol string
	Params       []Param
	// MaxThreads and RequiredThreads are its limits on a block, for each axis that has one.
	MaxThreads, RequiredThreads []int

	// arrays describes the variables in shared memory and the tables, by symbol, for a build that cannot.
	arrays map[string]debug.Variable
}

// Param is a part of an entry's parameter, or a variable of the module that the host can set.
type Param struct {
	params.Param

	index, offset int // of the entry's parameter, and in it
	symbol        string
	isConstant    bool
}

// Signature returns that of an entry.
func (m *Module) Signature(symbol string) (_ *Signature, err error) {
	defer bug.Catch(&err, "PTX translator")
	entry := m.Function(symbol)
	s := &Signature{
		Name:            m.namesOf([]string{symbol})[0],
		Symbol:          symbol,
		MaxThreads:      entry.MaxThreads,
		RequiredThreads: entry.RequiredThreads,
		arrays:          map[string]debug.Variable{},
	}
	reached, err := m.reach(entry)
	if err != nil {
		return nil, err
	}
	if err := s.addParams(m, entry); err != nil {
		return nil, err
	}
	for _, v := range reached.variables {
		s.addVariable(m, v)
	}
	return s, nil
}

func (s *Signature) addParams(m *Module, entry *syntax.Function) error {
	described := cmp.Or(m.info.Function(entry.Name), new(debug.Function)).Params
	pointers := pointersOf(entry)
	total := 0
	for i, p := range entry.Params {
		name := fmt.Sprint("p", i)
		switch total += p.Size; {
		case p.Size == 0 || total > maxParamBytes:
			return fmt.Errorf("%s:%d: a parameter has from 1 to %d bytes, and so have all together", m.Name, p.Line, maxParamBytes)
		case len(described) == len(entry.Params) && described[i].Type != nil && described[i].Type.Size == p.Size:
			s.addParts(cmp.Or(described[i].Name, name), described[i].Type, i, 0)
		case p.Size == 8 && (p.IsPointer || pointers[p]):
			s.add(Param{Name: name, IsBuffer: true, IsUntyped: true, index: i}, nil)
		default:
			s.add(Param{Name: name, IsUntyped: p.Size <= 8 && p.Type != "b8", index: i}, layoutOf(p))
		}
	}
	return nil
}

const maxParamBytes = 32764

// add gives a parameter its type, which is bytes if that is nil.
func (s *Signature) add(p Param, layout *dtype.Layout) {
	p.Layout = cmp.Or(layout, dtype.Uint8.Layout())
	p.Type = p.Layout.Type
	s.Params = append(s.Params, p)
}

// addParts adds a value, or if it holds pointers, each of its parts.
func (s *Signature) addParts(name string, t *debug.Type, index, offset int) {
	p := Param{Name: name, index: index, offset: offset}
	switch {
	case t.Size == 0 || t.Fields != nil && len(t.Fields) == 0:
	case t.IsPointer:
		elem := t.Elem().Element().Layout()
		p.IsBuffer, p.IsUntyped = true, elem == nil
		s.add(p, elem)
	case !t.HoldsPointer():
		s.add(p, t.Layout())
	case t.IsArray:
		for i := range t.Size / t.Elem().Size {
			s.addParts(fmt.Sprintf("%s[%d]", name, i), t.Elem(), index, offset+i*t.Elem().Size)
		}
	default:
		for _, f := range t.Fields {
			s.addParts(name+"."+f.Name, f.Type, index, offset+f.Offset)
		}
	}
}

func (s *Signature) addVariable(m *Module, v *syntax.Variable) {
	described, isDescribed := m.info.Variable(v.Name)
	described.Name = cmp.Or(described.Name, bareName(v.Name))
	s.arrays[v.Name] = described
	switch {
	case v.Space == syntax.Shared || v.Size == 0 || v.Addresses != nil || isMadeByCompiler(v.Name):
		return
	case isDescribed && (described.IsConst || isLibrary(m.Files[described.File])):
		return
	}
	p := Param{Name: described.Name, IsBuffer: true, symbol: v.Name, isConstant: v.Space == syntax.Const}
	if slices.ContainsFunc(s.Params, func(other Param) bool { return other.Name == p.Name }) {
		p.Name = "::" + sourceName(v.Name)
	}
	p.Initial = &params.Initial{Data: v.Data, Size: v.Size}
	elem := described.Type.Element().Layout()
	if elem == nil || v.Size%elem.Size != 0 {
		elem, p.IsUntyped = formats[v.Type].layout(), true
	}
	s.add(p, elem)
}

func isMadeByCompiler(symbol string) bool {
	return strings.Contains(symbol, "$") || strings.HasPrefix(symbol, "__")
}

// layoutOf returns that of a parameter that only the PTX describes. An integer is more often signed than not.
func layoutOf(p *syntax.Variable) *dtype.Layout {
	f := formats[p.Type]
	if f.kind.IsInteger() && p.Type != "b8" {
		f.kind = dtype.Signed(f.kind.Size())
	}
	if layout := f.layout(); layout != nil && layout.Size == p.Size {
		return layout
	}
	return (&debug.Type{Size: p.Size}).Layout()
}

// pointersOf guesses which of an entry's parameters are pointers: those that some address is derived from.
func pointersOf(entry *syntax.Function) map[*syntax.Variable]bool {
	body, _ := entry.Body() // it has been parsed
	writers := map[*syntax.Variable][]*syntax.Instruction{}
	var pending []syntax.Operand
	for _, in := range body.Instructions {
		for i, o := range in.Operands {
			if i == 0 && o.Variable != nil {
				writers[o.Variable] = append(writers[o.Variable], in)
			} else if o.Form == syntax.Address && !slices.Contains(in.Modifiers, "param") {
				pending = append(pending, o.Parts[0])
			}
		}
	}
	isConverted := func(o syntax.Operand) bool {
		return slices.ContainsFunc(writers[o.Variable], func(in *syntax.Instruction) bool { return in.Opcode == "cvta" })
	}
	pointers := map[*syntax.Variable]bool{}
	for i := 0; i < len(pending); i++ {
		v := pending[i].Variable
		if v == nil || pointers[v] {
			continue
		}
		pointers[v] = true
		for _, in := range writers[v] {
			sources := in.Operands[1:]
			switch converted := slices.IndexFunc(sources, isConverted); {
			case len(sources) == 0:
			case in.Opcode == "add" && converted >= 0:
				pending = append(pending, sources[converted])
			case in.Opcode == "add" || in.Opcode == "mov" || in.Opcode == "cvta" || in.Opcode == "selp":
				pending = append(pending, sources...)
			case in.Opcode == "mad":
				pending = append(pending, sources[len(sources)-1])
			case in.Opcode == "ld" && slices.Contains(in.Modifiers, "param"):
				pending = append(pending, sources[0].Parts...)
			}
		}
	}
	return pointers
}

// Retype gives a buffer, or any untyped parameter, the type that its data has.
func (s *Signature) Retype(name string, k dtype.Kind, isBuffer bool) error {
	i := slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name && (p.IsUntyped || p.IsBuffer && isBuffer) })
	if i < 0 {
		return fmt.Errorf("%s has no argument %s whose type is open", s.Name, name)
	}
	p := &s.Params[i]
	size, wanted := p.Layout.Size, k.Size()
	if p.IsBuffer {
		size = 8
	}
	if isBuffer {
		wanted = 8
	}
	if size != wanted || p.Initial != nil && (!isBuffer || p.Initial.Size%k.Size() != 0) {
		return fmt.Errorf("%s has %d bytes, which do not suit data of type %v", name, size, k)
	}
	p.IsBuffer, p.Layout, p.Type = isBuffer, k.Layout(), k.GoType()
	return nil
}
