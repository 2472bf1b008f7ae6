package emu

import (
	"strings"
	"time"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/grid"
)

// Report is what an executor says about a launch.
type Report struct {
	Executor string // what ran the kernel: for a [Reference], "source" or "native"
	// Fallback says why the kernel did not run in the way that the executor
	// prefers, and what is lost by that. It is empty if it did. A [Reference]
	// sets it only in a program built for a debugger.
	Fallback string
	// Caveat says why the results of a kernel in CUDA may not have an H100's bits. It is empty if they do.
	Caveat   string
	Range    grid.NDRange // with the executor's defaults filled in
	Elapsed  time.Duration
	Findings []Finding // races, other errors, then warnings; each in order of first occurrence
	Origin   Origin    // zero unless a driver, or another Go kernel, gave the results
	Profile  *Profile  // nil unless the launch is [Profiled]
}

// Ran says what code gave the results, such as "generated code" or "the twin k.cl:add".
// It is empty for an executor that does not tell.
func (r *Report) Ran() string {
	switch o := r.Origin; {
	case o.Twin != "" && o.Device == "":
		return "the Go kernel " + o.Twin
	case o.Twin != "":
		return "the twin " + o.Twin
	case o.Math != "":
		return "generated code"
	case r.Executor == "simd":
		return "vector code"
	case r.Executor == "source" || r.Executor == "native":
		return "the reference"
	}
	return ""
}

// Origin is where a device's results came from.
type Origin struct {
	Device  string `json:"device,omitempty"`
	Driver  string `json:"driver,omitempty"`
	Options string `json:"options,omitempty"` // of its compiler
	Math    string `json:"math,omitempty"`    // that it was asked for: exact, default or fast
	Twin    string `json:"twin,omitempty"`    // the hand-written kernel that ran, as FILE:ENTRY; empty for generated code
	// Sources has the SHA-256 of each hand-written file that was compiled, by path.
	Sources map[string]string `json:"sources,omitempty"`
}

type (
	// Finding is one bug, however many work-items hit it. It has a Kind and a
	// Severity; the Count of its occurrences; and of the first one the Buffer and
	// Index if any, the Sites and a Message. Its String reads like a compiler's error.
	Finding = finding.Finding
	// Site is a work-item at a line of source: it has a File and Line, the
	// Global, Local and Group ids, and the Callers that led there.
	Site = finding.Site
	// Kind is a stable name for a class of bug.
	Kind = finding.Kind
	// Severity says whether a finding fails the launch.
	Severity = finding.Severity
)

// The severities. An error fails the launch.
const (
	SeverityError   = finding.Error
	SeverityWarning = finding.Warning
)

// The kinds of finding that are warnings.
const (
	SameValueWrite = finding.SameValueWrite // unordered writes of the same bits
	OrderDependent = finding.OrderDependent // atomics whose result depends on their order
	VolatileRace   = finding.VolatileRace   // unordered volatile accesses of C, of which one is a write
	Conversion     = finding.Conversion     // a float that its integer type cannot hold
	Overflow       = finding.Overflow       // a finite number that rounds to an infinite half
	NaN            = finding.NaN            // an operation made one from operands that were not, and it reached a buffer
)

// The kinds of finding that are errors.
const (
	Race              = finding.Race              // unordered accesses to an element, of which one is a write
	OutOfBounds       = finding.OutOfBounds       // an index or slice outside its buffer
	Misaligned        = finding.Misaligned        // a view or an atomic at a byte that does not suit its type
	Uninitialized     = finding.Uninitialized     // a use of a value from an element that nothing wrote
	BarrierDivergence = finding.BarrierDivergence // a barrier that only part of a work-group reaches
	SubGroup          = finding.SubGroup          // a collective that lacks a lane
	NoProgress        = finding.NoProgress        // a wait or loop that does not end
	Panic             = finding.Panic             // a panic, or a misuse of this package
)

// KernelError is the error of a launch that has error findings.
type KernelError struct {
	Findings []Finding
}

func (e *KernelError) Error() string {
	texts := make([]string, len(e.Findings))
	for i, f := range e.Findings {
		texts[i] = f.String()
	}
	return strings.Join(texts, "\n")
}

// Err returns a [*KernelError] with the report's error findings, or nil.
func (r *Report) Err() error {
	var errs []Finding
	for _, f := range r.Findings {
		if f.Severity == SeverityError {
			errs = append(errs, f)
		}
	}
	if errs == nil {
		return nil
	}
	return &KernelError{errs}
}

// Failure returns the error of a launch, or nil if that is only a [*KernelError]: the launch ran, and the
// report has all that there is to say. [errors.As] would also match a launch that was cut short after a finding.
func Failure(err error) error {
	if _, isBug := err.(*KernelError); isBug { //nolint:errorlint // wrapped, it comes with another error
		return nil
	}
	return err
}
