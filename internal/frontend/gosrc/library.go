package gosrc

import (
	"errors"
	"fmt"
	"go/ast"
)

// FromLibrary loads a function of one of gridemu's own packages, given that package's folder, in place of a kernel.
func FromLibrary(dir, name string) (*Program, error) {
	request := newGoFile(name, fmt.Appendf(nil, "package request; import . %q; var _ = %s", Module+dir, name), false)
	l := newLoader(&folder{files: []*goFile{request}}, request, func(string) (*folder, error) { return nil, errors.ErrUnsupported })
	l.follow(l.root, l.index(l.root, request)["_"][0])
	l.check(l.root)
	l.Name = name
	value := request.parse().Decls[1].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0]
	if !l.useFunc(l.Uses[Root(value)]) {
		return nil, fmt.Errorf("package %s has no function %s", dir, name)
	}
	return l.Program, nil
}
