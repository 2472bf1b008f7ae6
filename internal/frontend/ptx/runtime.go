package ptx

import (
	"bytes"
	"fmt"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/frontend/ptx/printf"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
	"github.com/gridemu/gridemu/internal/ir"
)

// callRuntime lowers a call of a function that the driver would supply.
func (l *lowerer) callRuntime(name string, results, args []syntax.Operand) {
	parameter := func(o syntax.Operand) *ir.Expr {
		if o.Variable == nil || o.Variable.Space != syntax.Param {
			refuse("", "an argument is not in .param")
		}
		return l.addressOf(o.Variable, 0)
	}
	switch {
	case name == "vprintf" && len(args) == 2 && len(results) == 1:
		l.printf(l.load(parameter(args[0]), dtype.Int64), l.load(parameter(args[1]), dtype.Int64), parameter(results[0]))
	case name == "__assertfail" && len(args) > 0:
		l.Emit(&ir.Panic{Message: assertion{l.strings}, Values: []*ir.Expr{l.load(parameter(args[0]), dtype.Int64)}})
	case name == "malloc" || name == "free":
		refuse(name+" in a kernel", "")
	default:
		refuse("the call of "+sourceName(name), "the function is not defined in this file")
	}
}

// texts has the data of a kernel's tables, by address.
type texts map[uint64][]byte

// at returns the string at an address.
func (t texts) at(address uint64) (_ string, ok bool) {
	for start, data := range t {
		if address-start < uint64(len(data)) {
			text, _, _ := bytes.Cut(data[address-start:], []byte{0})
			return string(text), true
		}
	}
	return "", false
}

// assertion is the message for one that fails, given the address of its text.
type assertion struct{ texts }

func (assertion) String() string { return "an assertion fails" }

func (a assertion) Format(address []uint64) string {
	text, _ := a.at(address[0])
	return fmt.Sprintf("assert(%s) fails", text)
}

// printf lowers a call that has the addresses of a format, of its values, and of its result.
func (l *lowerer) printf(format, values, result *ir.Expr) {
	l.Emit(l.program.WithText(format, values, func(b *ir.Builder, text string, isConstant bool, values *ir.Expr) {
		l.Builder = ir.Builder{Site: b.Site}
		l.refusing("printf", func() {
			if !isConstant {
				refuse("", "its format is not a constant string")
			}
			message, err := printf.Parse(text, l.strings.at)
			if err != nil {
				refuse("", err.Error())
			}
			show := &ir.Print{Message: message}
			offset := 0
			for _, k := range message.Kinds() {
				offset = (offset + k.Size() - 1) &^ (k.Size() - 1)
				show.Values = append(show.Values, l.load(with(ir.Add, values, offset), k))
				offset += k.Size()
			}
			l.Emit(show)
		})
		b.Emit(l.Body...)
	}))
	l.store(result, constant(dtype.Int32, 0))
}
