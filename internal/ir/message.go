package ir

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
)

// Message is text with values in it, formatted as by package fmt.
type Message struct {
	Style    Style
	Operands []Operand // for Printf, the first is the format
}

// Style is the function of package fmt that formats a message.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Line
	Formatted
)

// Operand is a constant text, or else a value or a message that takes the next
// scalars of its statement.
type Operand struct {
	Text    string
	Type    reflect.Type
	Message *Message
}

// Format returns the message with the given scalars in it.
func (m *Message) Format(scalars []uint64) string { return m.format(&scalars) }

func (m *Message) format(scalars *[]uint64) string {
	operands := make([]any, len(m.Operands))
	for i, o := range m.Operands {
		switch {
		case o.Message != nil:
			operands[i] = o.Message.format(scalars)
		case o.Type == nil:
			operands[i] = o.Text
		default:
			v := reflect.New(o.Type)
			if layout, err := dtype.LayoutOf(o.Type); err == nil { // an empty struct has none
				for _, s := range layout.Scalars {
					s.Kind.Store(unsafe.Add(v.UnsafePointer(), s.Offset), (*scalars)[0])
					*scalars = (*scalars)[1:]
				}
			}
			operands[i] = v.Elem().Interface()
		}
	}
	switch m.Style {
	case Line:
		return fmt.Sprintln(operands...)
	case Formatted:
		return fmt.Sprintf(m.Operands[0].Text, operands[1:]...)
	default:
		return fmt.Sprint(operands...)
	}
}
