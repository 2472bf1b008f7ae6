package syntax

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
)

// scope is the names between two braces.
type scope struct {
	outer     *scope
	variables map[string]*Variable
	families  map[string]family // by the start of their names
	labels    map[string]*Label
}

// family is registers that are declared as in %r<12>. Each is made when it is first named.
type family struct {
	model Variable
	count int
}

func newScope(outer *scope) *scope { return &scope{outer: outer, variables: map[string]*Variable{}} }

// variable returns the one with a name, or nil.
func (sc *scope) variable(name string) *Variable {
	prefix := strings.TrimRight(name, "0123456789")
	for ; sc != nil; sc = sc.outer {
		if v := sc.variables[name]; v != nil {
			return v
		}
		f, ok := sc.families[prefix]
		if !ok {
			continue
		}
		if n, err := strconv.Atoi(name[len(prefix):]); err == nil && n < f.count {
			v := new(f.model)
			v.Name = name
			sc.variables[name] = v
			return v
		}
	}
	return nil
}

// sizes has the bytes of each type that a variable can have.
var sizes = map[string]int{
	"pred": 1, "b8": 1, "u8": 1, "s8": 1,
	"b16": 2, "u16": 2, "s16": 2, "f16": 2, "bf16": 2,
	"b32": 4, "u32": 4, "s32": 4, "f32": 4, "f16x2": 4, "bf16x2": 4,
	"b64": 8, "u64": 8, "s64": 8, "f64": 8, "texref": 8, "samplerref": 8, "surfref": 8,
	"b128": 16,
}

// declarations parses the rest of a statement that declares variables, and adds them to a scope.
func (s *scanner) declarations(space Space, into *scope) (list []*Variable) {
	model := s.specifiers(space)
	for more := true; more; more = s.accept(",") {
		v := s.declarator(model)
		if space == Register && s.accept("<") {
			if into.families == nil {
				into.families = map[string]family{}
			}
			into.families[v.Name] = family{*v, s.count()}
			s.expect(">")
			continue
		}
		if s.accept("=") {
			s.initializer(v, 0)
			if v.Size == 0 {
				v.Size = len(v.Data)
			}
			if len(v.Data) > v.Size {
				s.fail("%.40s has more values than elements", v.Name)
			}
		}
		into.variables[v.Name] = v
		list = append(list, v)
	}
	s.expect(";")
	return list
}

func (s *scanner) specifiers(space Space) Variable {
	v := Variable{Space: space, Line: s.start.line}
	lanes := 1
	for s.skipAttribute(); s.class == directive; s.skipAttribute() {
		switch name := s.advance(); {
		case name == "align":
			v.Align = s.count()
		case name == "ptr":
			v.IsPointer = true
		case name == "v2" || name == "v4":
			lanes = int(name[1] - '0')
		case sizes[name] > 0:
			v.Type = name
		case !v.IsPointer: // a pointer may have the space that it points to
			s.fail("a variable cannot be .%.40s", name)
		}
	}
	if v.Type == "" {
		s.unexpected("a type")
	}
	v.Size = lanes * sizes[v.Type]
	return v
}

func (s *scanner) declarator(model Variable) *Variable {
	v := &model
	v.Name = s.take(word, "a name")
	for s.accept("[") {
		length := 0
		if s.class == number {
			length = s.count()
		}
		s.expect("]")
		if v.Size *= length; v.Size > maxVariable {
			s.fail("%.40s has over a gigabyte", v.Name)
		}
	}
	return v
}

// initializer appends to a variable's data.
func (s *scanner) initializer(v *Variable, depth int) {
	if depth > maxDepth {
		s.fail("the braces are too deep")
	}
	if s.accept("{") {
		for !s.accept("}") {
			s.initializer(v, depth+1)
			if !s.sees(symbol, "}") {
				s.expect(",")
			}
		}
		return
	}
	var bits uint64
	if s.class == word {
		s.addressIn(v)
	} else {
		value := s.literal()
		bits = value.As(v.Type)
		if s.accept("(") { // one byte of an address
			s.addressIn(v)
			s.expect(")")
		}
	}
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], bits)
	v.Data = append(v.Data, bytes[:sizes[v.Type]]...)
}

// addressIn notes that the next element of a variable is an address.
func (s *scanner) addressIn(v *Variable) {
	name := s.take(word, "a name")
	if name == "generic" && s.accept("(") {
		name = s.take(word, "a name")
		s.expect(")")
	}
	s.offset()
	if v.Addresses == nil {
		v.Addresses = map[int]string{}
	}
	v.Addresses[len(v.Data)] = name
}

// As returns the bits of a literal, as a value of a type.
func (o Operand) As(typeName string) uint64 {
	switch {
	case typeName == "f32" && o.Form == Float64:
		return uint64(math.Float32bits(float32(math.Float64frombits(o.Bits))))
	case typeName == "f64" && o.Form == Float32:
		return math.Float64bits(float64(math.Float32frombits(uint32(o.Bits))))
	case typeName == "f32" && o.Form == Integer:
		return uint64(math.Float32bits(float32(int64(o.Bits))))
	case typeName == "f64" && o.Form == Integer:
		return math.Float64bits(float64(int64(o.Bits)))
	}
	return o.Bits
}

// count parses a size or a number of things.
func (s *scanner) count() int {
	n := s.literal()
	if n.Form != Integer || n.Bits > math.MaxInt32 {
		s.fail("this number is out of range")
	}
	return int(n.Bits)
}

// literal parses a number, which may have a minus sign.
func (s *scanner) literal() Operand {
	isNegative := s.accept("-")
	if s.class != number {
		s.unexpected("a number")
	}
	o, err := parseNumber(s.text)
	if err != nil {
		s.fail("%.40s is not a number", s.text)
	}
	s.advance()
	switch {
	case !isNegative:
	case o.Form == Integer:
		o.Bits = -o.Bits
	case o.Form == Float32:
		o.Bits ^= 1 << 31
	default:
		o.Bits ^= 1 << 63
	}
	return o
}

func parseNumber(text string) (o Operand, err error) {
	switch prefix := text[:min(len(text), 2)]; {
	case strings.EqualFold(prefix, "0f"):
		o.Form = Float32
		o.Bits, err = strconv.ParseUint(text[2:], 16, 32)
	case strings.EqualFold(prefix, "0d"):
		o.Form = Float64
		o.Bits, err = strconv.ParseUint(text[2:], 16, 64)
	case strings.ContainsAny(text, ".eE") && !strings.EqualFold(prefix, "0x"):
		var f float64
		f, err = strconv.ParseFloat(text, 64)
		o.Form, o.Bits = Float64, math.Float64bits(f)
	default:
		o.Form = Integer
		o.Bits, err = strconv.ParseUint(strings.TrimSuffix(text, "U"), 0, 64)
	}
	return o, err
}

// offset parses any terms that are added to or taken from what came before, each a product of integers.
func (s *scanner) offset() (sum int64) {
	for s.accept("+") || s.sees(symbol, "-") {
		sum += s.product(int64(s.literal().Bits))
	}
	return sum
}

func (s *scanner) product(first int64) int64 {
	for s.accept("*") {
		first *= int64(s.literal().Bits)
	}
	return first
}
