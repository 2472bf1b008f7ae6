package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/gridemu/gridemu/grid"
	"github.com/gridemu/gridemu/kernels"
)

type listCommand struct{}

type listing struct {
	OK      bool           `json:"ok"`
	Kernels []listedKernel `json:"kernels"`
}

type listedKernel struct {
	Name    string              `json:"name"`
	Summary string              `json:"summary"`
	Local   grid.WorkDimensions `json:"local"`
	Args    []listedArg         `json:"args"`
}

type listedArg struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Buffer bool   `json:"buffer"`
}

func (listCommand) Run(out console) error {
	l := listing{OK: true}
	for _, entry := range kernels.Library() {
		k := listedKernel{Name: entry.Name, Summary: entry.Summary, Local: entry.Local}
		for _, p := range entry.Kernel().Params {
			k.Args = append(k.Args, listedArg{p.Name, p.Type.String(), p.IsBuffer})
		}
		l.Kernels = append(l.Kernels, k)
	}
	return out.show(l)
}

func (l listing) print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, k := range l.Kernels {
		var args []string
		for _, a := range k.Args {
			if a.Buffer {
				a.Name += "[]"
			}
			args = append(args, a.Name)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", k.Name, strings.Join(args, " "), k.Summary)
	}
	table.Flush()
}
