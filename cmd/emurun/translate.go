package main

import (
	"fmt"
	"io"

	"github.com/gridemu/gridemu/emu"
)

type translateCommand struct {
	kernelFlag
	compilerFlags
	To emu.Language `enum:"opencl,cuda,ir" default:"ir" help:"The language: opencl, cuda or ir."`
}

type translation struct {
	OK     bool   `json:"ok"`
	Source string `json:"source"`
}

func (t translation) print(w io.Writer) { fmt.Fprint(w, t.Source) }

func (c *translateCommand) Run(out console) error {
	kernel, _, err := c.find(c.build())
	if err != nil {
		return err
	}
	source, err := kernel.Source(c.To)
	if err != nil {
		return err
	}
	return out.show(translation{true, source})
}
