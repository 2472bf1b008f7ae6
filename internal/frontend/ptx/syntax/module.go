package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gridemu/gridemu/internal/base/words"
)

// The limits on a module.
const (
	MaxBytes    = 256 << 20 // of its text
	maxVariable = 1 << 30   // bytes
	maxDepth    = 100       // of brackets and braces
	maxName     = 1 << 16   // bytes
	maxSuffixes = 32        // of an opcode or a name

	maxInstructions = 1 << 19 // in one function
	maxOperands     = 1 << 21 // in one function
)

// Parse reads a module, but for the bodies of its functions and its sections. The error is an [*Error].
func Parse(name, text string) (_ *Module, err error) {
	defer catch(&err)
	if len(text) > MaxBytes {
		return nil, &Error{name, 1, fmt.Sprintf("the PTX is over the limit of %s", words.Bytes(MaxBytes))}
	}
	m := &Module{
		Name:      name,
		Text:      strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\x00"),
		Files:     map[int]string{},
		functions: map[string]*Function{},
		sections:  map[string]span{},
		scope:     newScope(nil),
	}
	s := m.scanFrom(span{line: 1})
	if !s.sees(directive, "version") {
		s.fail("this is not PTX, which begins with .version")
	}
	isWide := false
	for s.class != end {
		isWide = s.topLevel() || isWide
	}
	if !isWide {
		return nil, &Error{name, 1, "the PTX lacks .address_size 64: 32-bit addresses are not supported"}
	}
	return m, nil
}

// topLevel parses one directive, and reports whether it says that addresses have 64 bits.
func (s *scanner) topLevel() (isWide bool) {
	line := s.start.line
	switch name := s.take(directive, "a directive"); name {
	case "version":
		s.take(number, "a version")
	case "target":
		for more := true; more; more = s.accept(",") {
			s.Debug = s.take(word, "a target") == "debug" || s.Debug
		}
	case "address_size":
		return s.count() == 64
	case "file":
		s.file(line)
	case "section":
		section := s.take(directive, "a section's name")
		s.sections[section] = s.skipBraces()
	case "pragma", "alias":
		s.skipStatement()
	case "visible", "weak", "common", "extern":
		s.definition(s.take(directive, "a function or a variable"), name == "extern")
	default:
		s.definition(name, false)
	}
	return false
}

func (s *scanner) file(line int) {
	number := s.count()
	var path string
	for i := 0; i < 2 && s.class == quoted; i++ { // a folder may come first
		text := s.advance()
		part, err := strconv.Unquote(text)
		if err != nil { // Windows paths are not always escaped
			part = text[1 : len(text)-1]
		}
		if path == "" || strings.HasPrefix(part, "/") {
			path = part
		} else {
			path += "/" + part
		}
	}
	s.Files[number] = path
	if s.sees(symbol, ",") {
		s.skipLine(line)
	}
}

func (s *scanner) definition(what string, isExtern bool) {
	switch what {
	case "entry", "func":
		s.function(what == "entry")
	case "global", "const", "shared":
		for _, v := range s.declarations(Space(what), s.scope) {
			v.IsExtern = isExtern
			s.Variables = append(s.Variables, v)
		}
	case "tex":
		s.skipStatement()
	default:
		s.fail("the directive .%.40s is not supported here", what)
	}
}

func (s *scanner) function(isEntry bool) {
	f := &Function{IsEntry: isEntry, Line: s.start.line}
	inner := newScope(s.scope)
	s.skipAttribute()
	f.Results = s.params(inner)
	f.Name = s.take(word, "a function's name")
	f.Params = s.params(inner)
	for s.class == directive {
		s.tuning(f)
	}
	if !s.accept(";") {
		at := s.skipBraces()
		m := s.Module
		f.define(func() (*Body, error) { return m.parseBody(at, inner) })
	}
	switch earlier := s.functions[f.Name]; {
	case earlier == nil:
		s.functions[f.Name] = f
		s.Functions = append(s.Functions, f)
	case f.IsDefined():
		*earlier = *f
	}
}

func (s *scanner) skipAttribute() {
	if !s.sees(directive, "attribute") {
		return
	}
	s.advance()
	s.expect("(")
	for depth := 1; depth > 0 && s.class != end; s.advance() {
		if s.sees(symbol, "(") {
			depth++
		} else if s.sees(symbol, ")") {
			depth--
		}
	}
}

func (s *scanner) params(into *scope) (list []*Variable) {
	if !s.accept("(") {
		return nil
	}
	for !s.accept(")") {
		if len(list) > 0 {
			s.expect(",")
		}
		space := Space(s.take(directive, "a parameter"))
		if space != Param && space != Register {
			s.fail("a parameter cannot be in .%.40s", space)
		}
		v := s.declarator(s.specifiers(space))
		into.variables[v.Name] = v
		list = append(list, v)
	}
	return list
}

// tuning parses a directive between a function's parameters and its body.
func (s *scanner) tuning(f *Function) {
	name := s.advance()
	if name == "pragma" {
		s.skipStatement()
		return
	}
	var numbers []int
	for more := s.class == number; more; more = s.accept(",") {
		numbers = append(numbers, s.count())
	}
	switch {
	case len(numbers) > 3:
		s.fail(".%.40s has more than three numbers", name)
	case name == "maxntid":
		f.MaxThreads = numbers
	case name == "reqntid":
		f.RequiredThreads = numbers
	case name == "explicitcluster" || name == "reqnctapercluster":
		f.InClusters = true
	}
}
