package ptx

import (
	"sync"

	"github.com/gridemu/gridemu/internal/frontend/golang"
	"github.com/gridemu/gridemu/internal/frontend/gosrc"
	"github.com/gridemu/gridemu/internal/ir"
)

// translated has the functions of package isa that have been asked for, by name.
var translated struct {
	sync.Mutex
	functions map[string]*ir.Func
}

func functionOfISA(name string) (*ir.Func, error) {
	translated.Lock()
	defer translated.Unlock()
	if f := translated.functions[name]; f != nil {
		return f, nil
	}
	program, err := gosrc.FromLibrary("internal/frontend/ptx/isa", name)
	if err != nil {
		return nil, err
	}
	f, err := golang.Function(program)
	if translated.functions == nil {
		translated.functions = map[string]*ir.Func{}
	}
	translated.functions[name] = f
	return f, err
}

// callISA returns the result of a function of package isa.
func (l *lowerer) callISA(name string, args ...*ir.Expr) *ir.Expr {
	f, err := functionOfISA(name)
	if err != nil {
		panic(err)
	}
	result := ir.NewTemp(f.Outputs[0])
	l.Emit(&ir.Call{Func: f, Args: args, Results: []*ir.Var{result}})
	return result.Read()
}
