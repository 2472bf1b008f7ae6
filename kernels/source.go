package kernels

import (
	"embed"

	"github.com/gridemu/gridemu/emu"
)

//go:embed *.go
var source embed.FS

func init() { emu.RegisterSource(source) }
