// Package finding describes what is wrong with a kernel, as data and as text.
package finding

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gridemu/gridemu/internal/base/words"
)

// Kind is a stable name for a class of bug.
type Kind string

// The kinds. Package emu documents them.
const (
	Race              Kind = "race"
	OutOfBounds       Kind = "out-of-bounds"
	Misaligned        Kind = "misaligned"
	Uninitialized     Kind = "uninitialized"
	BarrierDivergence Kind = "barrier-divergence"
	SubGroup          Kind = "sub-group"
	NoProgress        Kind = "no-progress"
	Panic             Kind = "panic"

	SameValueWrite Kind = "same-value-write"
	OrderDependent Kind = "order-dependent"
	VolatileRace   Kind = "volatile-race"
	Conversion     Kind = "conversion"
	Overflow       Kind = "overflow"
	NaN            Kind = "nan"
)

// Severity says whether a finding fails the launch.
type Severity string

// The severities. An Error fails a launch.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Position is a line of source.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text,omitempty"` // the line itself, if the source is at hand
}

func (p Position) String() string { return filepath.Base(p.File) + ":" + strconv.Itoa(p.Line) }

// Site is a work-item at a line of source.
type Site struct {
	Position
	Global  [3]int     `json:"global"`
	Local   [3]int     `json:"local"`
	Group   [3]int     `json:"group"`
	Callers []Position `json:"callers,omitempty"` // the calls that led there, innermost first
}

// Finding is one bug, however many work-items hit it. The index, the sites and
// the message are those of one occurrence, as a rule the first.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Count    int      `json:"count"`
	Groups   int      `json:"groups"`             // work-groups that it occurred in
	AtLeast  bool     `json:"at_least,omitempty"` // the launch ended early, so the counts may be low
	Buffer   string   `json:"buffer,omitempty"`   // an argument's field, or a local array's name
	Local    bool     `json:"local,omitempty"`    // Buffer is in local memory
	Index    int      `json:"index"`              // into Buffer, if there is one
	Field    string   `json:"field,omitempty"`    // of that element, as in ".Pos.X", if the rest of it has no part in the bug
	Sites    []Site   `json:"sites"`
	Message  string   `json:"message"`
	Terms    Terms    `json:"terms,omitempty"` // that its text has
}

// String formats f like a compiler's error.
func (f Finding) String() string {
	var b strings.Builder
	if len(f.Sites) > 0 {
		fmt.Fprintf(&b, "%v: ", f.Sites[0].Position)
	}
	if f.Severity == Warning {
		b.WriteString("warning: ")
	}
	b.WriteString(string(f.Kind))
	switch {
	case f.Local:
		fmt.Fprintf(&b, " on %s %s[%d]%s", f.Terms.local(), f.Buffer, f.Index, f.Field)
	case f.Buffer != "":
		fmt.Fprintf(&b, " on %s[%d]%s", f.Buffer, f.Index, f.Field)
	}
	if f.Count > 1 {
		b.WriteString(": ")
		if f.AtLeast {
			b.WriteString("at least ")
		}
		fmt.Fprintf(&b, "%s in %s", words.Count(f.Count, "time"), words.Count(f.Groups, f.Terms.For("work-group")))
	}
	shown := ""
	for _, site := range f.Sites {
		if text := site.excerpt(); text != shown {
			b.WriteString(text)
			shown = text
		}
	}
	return b.String() + "\n  " + f.Message
}

// excerpt returns the site's source and its callers, each on a new line.
func (s Site) excerpt() string {
	var b strings.Builder
	if s.Text != "" {
		fmt.Fprintf(&b, "\n%6d |  %s", s.Line, s.Text)
	}
	for _, caller := range s.Callers {
		fmt.Fprintf(&b, "\n%6s |  called from %v", "", caller)
	}
	return b.String()
}
