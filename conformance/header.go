package conformance

import (
	"maps"
	"slices"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/internal/launch"
)

// formatVersion is the latest of recordings. docs/conformance.md describes them.
const formatVersion = 2

// The names of the arrays in a recording.
const (
	headerName  = "case"
	inPrefix    = "in."
	outPrefix   = "out."
	blankPrefix = "blank." // the elements that began unwritten, in a buffer that had others
	leftPrefix  = "left."  // the scalars that the executor left unwritten
)

// header is what a recording has beside its arrays. Paths in it start from its folder.
type header struct {
	Version int    `json:"version"`
	Kernel  string `json:"kernel"`
	File    string `json:"file,omitempty"` // of the kernel, unless it is the library's
	// Build is how that is compiled, if it is not Go.
	Build *launch.Recipe `json:"build,omitempty"`

	Global   [3]int `json:"global"`
	Local    [3]int `json:"local"`
	Offset   [3]int `json:"offset"`
	SubGroup int    `json:"sub_group"`

	Unwritten []string         `json:"unwritten,omitempty"`
	Overlaps  []map[string]int `json:"overlaps,omitempty"` // the byte at which each buffer begins
	Tracked   bool             `json:"tracked,omitempty"`  // the results mark what is unwritten, and do not just have zeros there

	Allowed        []emu.Kind      `json:"allowed,omitempty"`
	ExcuseReturned bool            `json:"excuse_returned,omitempty"`
	NoCheck        bool            `json:"no_check,omitempty"`
	MaxSteps       int             `json:"max_steps,omitempty"`
	Arithmetic     emu.Arithmetic  `json:"arithmetic"`
	Tolerances     map[string]rule `json:"tolerances,omitempty"`
	Together       [][]string      `json:"together,omitempty"` // buffers that share an order

	Executor string `json:"executor"`
	emu.Origin
	Fallback string `json:"fallback,omitempty"`
	Error    string `json:"error,omitempty"` // the executor's findings, in place of results
}

// misleadsVersion1 reports whether a reader of version 1 could give the wrong verdict for the header's sake.
func (h *header) misleadsVersion1() bool {
	return h.Build != nil || h.Together != nil || h.Fallback != "" || h.Error != "" || slices.ContainsFunc(slices.Collect(maps.Values(h.Tolerances)), rule.hasZero)
}

// options returns those of the check.
func (h *header) options() []Option {
	options := []Option{Arithmetic(h.Arithmetic), func(s *settings) { s.together = append(s.together, h.Together...) }}
	for _, name := range slices.Sorted(maps.Keys(h.Tolerances)) {
		options = append(options, tolerate(name, h.Tolerances[name]))
	}
	return options
}
