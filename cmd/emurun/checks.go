package main

import (
	"cmp"

	"github.com/gridemu/gridemu/emu"
)

// checkFlags say what counts as a bug.
type checkFlags struct {
	NoCheck        bool       `group:"Checks" help:"Turn off the checks that watch every memory access."`
	Allow          []emu.Kind `group:"Checks" placeholder:"KIND" help:"Leave out race, uninitialized or a kind of warning."`
	Deny           []emu.Kind `group:"Checks" placeholder:"KIND" help:"Make a kind of warning an error."`
	MaxSteps       int        `group:"Checks" placeholder:"N" help:"Steps that a work-group may take without progress."`
	ExcuseReturned bool       `group:"Checks" help:"As in CUDA, barriers and collectives do not wait for work-items that have returned."`
	Limits         string     `group:"Checks" enum:"none,cuda,opencl" default:"none" help:"Keep to the limits of a device: cuda or opencl."`
	MaxGroupSize   uint       `group:"Checks" placeholder:"N" help:"The most work-items in a work-group."`
	MaxLocalBytes  uint       `group:"Checks" placeholder:"N" help:"The most local memory for a work-group."`
}

func (f *checkFlags) settings() emu.Settings {
	limits := map[string]emu.Limits{"cuda": emu.CUDALimits(), "opencl": emu.OpenCLLimits()}[f.Limits]
	limits.GroupSize, limits.LocalBytes = cmp.Or(int(f.MaxGroupSize), limits.GroupSize), cmp.Or(int(f.MaxLocalBytes), limits.LocalBytes)
	return emu.Settings{NoCheck: f.NoCheck, Allowed: f.Allow, Denied: f.Deny, MaxSteps: f.MaxSteps, ExcuseReturned: f.ExcuseReturned, Limits: limits}
}
