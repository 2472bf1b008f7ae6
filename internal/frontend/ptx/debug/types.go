package debug

import (
	"debug/dwarf"
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Type is a type of C++, without its qualifiers. One that is none of those below is opaque: a union, say.
// A nil Type is void.
type Type struct {
	Size int
	Kind dtype.Kind // of a number

	IsPointer bool // or a reference
	IsArray   bool
	Fields    []Field // of a struct, in order, with those of its bases

	elem       func() *Type
	depth      int  // of the arrays and structs in it
	hasPointer bool // within it
}

// hold notes that t has a part of some type.
func (t *Type) hold(part *Type) {
	t.depth = max(t.depth, part.depth+1)
	t.hasPointer = t.hasPointer || part.HoldsPointer()
}

// Elem returns what a pointer points to, or what an array holds. An array of arrays has only one axis.
func (t *Type) Elem() *Type { return t.elem() }

// Field is a part of a struct.
type Field struct {
	Name   string
	Offset int
	Type   *Type
}

// The limits on a type. One that is past them is opaque.
const (
	maxTypeDepth = 100
	maxTypeSize  = 1 << 32
	maxFields    = 1 << 12
)

// typeOf returns the type that an entry has.
func (info *Info) typeOf(e *dwarf.Entry, depth int) *Type {
	at := value[dwarf.Offset](info, e, dwarf.AttrType)
	if at == 0 {
		return nil
	}
	t, ok := info.types[at]
	if !ok {
		info.types[at] = new(Type) // in case it holds itself
		t = info.readType(at, depth+1)
		info.types[at] = t
	}
	return t
}

// isConst reports whether the type that an entry has is const, or an array of what is.
func (info *Info) isConst(e *dwarf.Entry) bool {
	for range maxTypeDepth {
		e, _ = info.entry(value[dwarf.Offset](info, e, dwarf.AttrType))
		if e.Tag != dwarf.TagArrayType && e.Tag != dwarf.TagTypedef && e.Tag != dwarf.TagVolatileType {
			break
		}
	}
	return e.Tag == dwarf.TagConstType
}

func (info *Info) readType(at dwarf.Offset, depth int) *Type {
	e, _ := info.entry(at)
	size := value[int64](info, e, dwarf.AttrByteSize)
	if depth > maxTypeDepth || size < 0 || size > maxTypeSize {
		return new(Type)
	}
	t := &Type{Size: int(size)}
	switch e.Tag {
	case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		return info.typeOf(e, depth)
	case dwarf.TagUnspecifiedType:
		return nil
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		t.Size, t.IsPointer = 8, true
		t.elem = func() *Type {
			info.mu.Lock()
			defer info.mu.Unlock()
			return info.typeOf(e, 0)
		}
	case dwarf.TagBaseType:
		t.Kind = numberKind(value[int64](info, e, dwarf.AttrEncoding), t.Size)
	case dwarf.TagEnumerationType:
		t.Kind = numberKind(signed, t.Size)
	case dwarf.TagArrayType:
		info.readArray(t, e, depth)
	case dwarf.TagStructType, dwarf.TagClassType:
		if t.Kind = narrowFloats[value[string](info, e, dwarf.AttrName)]; t.Kind == 0 || t.Size != t.Kind.Size() {
			t.Kind, t.Fields = 0, info.fields(t, e, depth)
		}
		for _, f := range t.Fields {
			t.hold(f.Type)
		}
	default:
	}
	if t.depth > maxTypeDepth {
		return &Type{Size: t.Size}
	}
	return t
}

var narrowFloats = map[string]dtype.Kind{"__half": dtype.Half, "__nv_bfloat16": dtype.BFloat16}

// DWARF's encodings of numbers.
const (
	boolean    = 2
	floating   = 4
	signed     = 5
	signedChar = 6
)

func numberKind(encoding int64, size int) dtype.Kind {
	kinds := []dtype.Kind{dtype.Uint8, dtype.Uint16, dtype.Uint32, dtype.Uint64}
	switch encoding {
	case boolean:
		kinds = []dtype.Kind{dtype.Bool}
	case floating:
		kinds = []dtype.Kind{dtype.Half, dtype.Float32, dtype.Float64}
	case signed, signedChar:
		kinds = []dtype.Kind{dtype.Int8, dtype.Int16, dtype.Int32, dtype.Int64}
	}
	for _, k := range kinds {
		if k.Size() == size {
			return k
		}
	}
	return 0
}

func (info *Info) readArray(t *Type, e *dwarf.Entry, depth int) {
	elem := info.typeOf(e, depth)
	if elem == nil || elem.Size == 0 {
		return
	}
	size := int64(elem.Size)
	for _, axis := range info.children(e.Offset) {
		length, _ := axis.Val(dwarf.AttrCount).(int64)
		if last, ok := axis.Val(dwarf.AttrUpperBound).(int64); ok {
			length = last + 1
		}
		if length < 0 || length > maxTypeSize/max(size, 1) {
			return
		}
		size *= length
	}
	if elem.IsArray {
		elem = elem.Elem()
	}
	t.Size, t.IsArray = int(size), true
	t.elem = func() *Type { return elem }
	t.hold(elem)
}

// fields returns those of a struct, or nil if some are bits, or they overlap or are too many.
func (info *Info) fields(t *Type, e *dwarf.Entry, depth int) []Field {
	list := []Field{}
	end := 0
	for _, member := range info.children(e.Offset) {
		location := member.Val(dwarf.AttrDataMemberLoc)
		isData := member.Tag == dwarf.TagMember || member.Tag == dwarf.TagInheritance
		if isData && member.Val(dwarf.AttrBitSize) != nil {
			return nil
		}
		if !isData || location == nil {
			continue
		}
		f := Field{Name: value[string](info, member, dwarf.AttrName), Type: info.typeOf(member, depth)}
		if code, ok := location.([]byte); ok {
			f.Offset = plus(code)
		} else if offset, ok := location.(int64); ok {
			f.Offset = int(offset)
		}
		if f.Type == nil {
			return nil
		}
		parts := []Field{f}
		isBase := member.Tag == dwarf.TagInheritance || f.Name == "" || strings.HasPrefix(f.Name, "__b_")
		if f.Type.Fields != nil && (isBase || len(f.Type.Fields) == 0) {
			parts = nil
			for _, inner := range f.Type.Fields {
				inner.Offset += f.Offset
				parts = append(parts, inner)
			}
		}
		for _, part := range parts {
			if part.Offset < end || part.Offset > t.Size-part.Type.Size || len(list) == maxFields {
				return nil
			}
			if end = part.Offset + part.Type.Size; part.Type.Size > 0 {
				list = append(list, part)
			}
		}
	}
	return list
}
