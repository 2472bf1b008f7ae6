package ir

import (
	"fmt"
	"slices"
)

// This file says what each statement is made of. All that walks or copies statements goes through it.

// Unhandled returns what to panic with, when a switch has no case for a node or an operation.
func Unhandled[T any](node T) string { return fmt.Sprintf("no case for the %T %[1]v", node) }

// MapOperands replaces each operand of s itself, in order, by what f returns.
func MapOperands(s Stmt, f func(*Expr) *Expr) {
	switch s := s.(type) {
	case *Assign:
		mapOperand(&s.Index, f)
		mapOperand(&s.Value, f)
	case *Store:
		mapAccess(&s.To, f)
		mapOperand(&s.Value, f)
	case *If:
		mapOperand(&s.Cond, f)
	case *Loop:
		mapOperand(&s.Cond, f)
	case *Return:
		mapList(s.Values, f)
	case *Call:
		mapList(s.Args, f)
	case *Local:
		mapOperand(&s.Length, f)
	case *CheckSlice:
		s.Buffer.mapOperands(f)
		mapOperand(&s.First, f)
		mapOperand(&s.Count, f)
	case *Barrier:
		mapOperand(&s.Active, f)
	case *Atomic:
		mapAccess(&s.At, f)
		mapOperand(&s.Operand, f)
		mapOperand(&s.Expected, f)
	case *Collective:
		mapOperand(&s.Mask, f)
		mapOperand(&s.Predicate, f)
		mapOperand(&s.Lane, f)
		mapOperand(&s.Width, f)
		mapList(s.Sent, f)
	case *Print:
		mapList(s.Values, f)
	case *Panic:
		mapList(s.Values, f)
	case *Block, *Jump, *Fence:
	}
}

func mapList(operands []*Expr, f func(*Expr) *Expr) {
	for i := range operands {
		mapOperand(&operands[i], f)
	}
}

// resultsOf returns the field or the list that has the variables which s assigns.
func resultsOf(s Stmt) (one **Var, list []*Var) {
	switch s := s.(type) {
	case *Assign:
		return &s.Var, nil
	case *Barrier:
		return &s.Any, nil
	case *Atomic:
		return &s.Old, nil
	case *Call:
		return nil, s.Results
	case *Collective:
		return nil, s.Results
	case *Store, *If, *Loop, *Block, *Jump, *Return, *Local, *CheckSlice, *Fence, *Print, *Panic:
	}
	return nil, nil
}

// bodiesOf returns the lists of statements in s, in order. Each is nil if s has no such list.
func bodiesOf(s Stmt) [2]*[]Stmt {
	switch s := s.(type) {
	case *If:
		return [2]*[]Stmt{&s.Then, &s.Else}
	case *Loop:
		return [2]*[]Stmt{&s.Body, &s.Next}
	case *Block:
		return [2]*[]Stmt{&s.Body}
	case *Assign, *Store, *Jump, *Return, *Call, *Local, *CheckSlice, *Barrier, *Fence, *Atomic, *Collective, *Print, *Panic:
	}
	return [2]*[]Stmt{}
}

// AccessOf returns the access that s itself makes, or nil.
func AccessOf(s Stmt) *Access {
	switch s := s.(type) {
	case *Store:
		return s.To
	case *Atomic:
		return s.At
	case *Assign, *If, *Loop, *Block, *Jump, *Return, *Call, *Local, *CheckSlice, *Barrier, *Fence, *Collective, *Print, *Panic:
	}
	return nil
}

// TargetOf returns the statement that s jumps to a label of, or nil.
func TargetOf(s Stmt) Stmt {
	if jump, ok := s.(*Jump); ok {
		return jump.To.Target
	}
	if panics, ok := s.(*Panic); ok && panics.Leaves != nil {
		return panics.Leaves
	}
	return nil
}

// Clone returns a copy of s that shares its expressions, and the lists of statements in it.
func Clone(s Stmt) Stmt {
	switch s := s.(type) {
	case *Assign:
		return new(*s)
	case *Store:
		return new(*s)
	case *If:
		return new(*s)
	case *Loop:
		return new(*s)
	case *Block:
		return new(*s)
	case *Jump:
		return new(*s)
	case *Local:
		return new(*s)
	case *CheckSlice:
		return new(*s)
	case *Barrier:
		return new(*s)
	case *Fence:
		return new(*s)
	case *Atomic:
		return new(*s)
	case *Return:
		return &Return{s.Site, slices.Clone(s.Values)}
	case *Call:
		return &Call{s.Site, s.Func, slices.Clone(s.Args), slices.Clone(s.Results)}
	case *Print:
		return &Print{s.Site, s.Message, slices.Clone(s.Values)}
	case *Panic:
		return &Panic{s.Site, s.Message, slices.Clone(s.Values), s.IsAccess, s.Leaves}
	case *Collective:
		clone := *s
		clone.Sent = slices.Clone(s.Sent)
		clone.Results = slices.Clone(s.Results)
		return &clone
	}
	panic(Unhandled(s))
}
