package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
)

// release is set when an archive is built.
var release string

type versionCommand struct{}

func (versionCommand) Run(out console) error { return out.show(thisVersion()) }

type version struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
	Go      string `json:"go"`
	System  string `json:"system"`
}

func thisVersion() version {
	v := version{true, release, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		v.Version = cmp.Or(release, info.Main.Version, "(devel)")
	}
	return v
}

func (v version) String() string { return fmt.Sprint("emurun ", v.Version, " ", v.Go, " ", v.System) }

func (v version) print(w io.Writer) { fmt.Fprintln(w, v) }
