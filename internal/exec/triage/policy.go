// Package triage decides which findings are reported, merges their occurrences, and puts them in order.
package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/base/words"
)

var (
	// fatal are the kinds after which a work-item cannot go on.
	fatal    = []finding.Kind{finding.OutOfBounds, finding.Misaligned, finding.BarrierDivergence, finding.SubGroup, finding.NoProgress, finding.Panic}
	errs     = slices.Concat([]finding.Kind{finding.Race, finding.Uninitialized}, fatal)
	warnings = []finding.Kind{finding.SameValueWrite, finding.OrderDependent, finding.VolatileRace, finding.Conversion, finding.Overflow, finding.NaN}
)

// Policy changes which findings are reported, and how.
type Policy struct {
	Allowed []finding.Kind // are not reported
	Denied  []finding.Kind // are errors
}

// Validate reports why p cannot be followed.
func (p Policy) Validate() error {
	for _, kind := range slices.Concat(p.Allowed, p.Denied) {
		switch all := slices.Concat(errs, warnings); {
		case !slices.Contains(all, kind):
			return fmt.Errorf("%q is not a kind of finding: %s", kind, words.Choose(kind, all))
		case !slices.Contains(p.Allowed, kind):
		case slices.Contains(fatal, kind):
			return fmt.Errorf("%s cannot be allowed, since the kernel cannot go on after it", kind)
		case slices.Contains(p.Denied, kind):
			return fmt.Errorf("%s is both allowed and denied", kind)
		}
	}
	return nil
}

var excuse = lazy.Regexp(`//\s*gridemu:allow\s+([a-z-]+(?:,\s*[a-z-]+)*)`)

// Admit gives f its severity, and reports whether it is to be reported.
func (p Policy) Admit(f *finding.Finding) bool {
	if f.Severity = finding.Error; slices.Contains(warnings, f.Kind) && !slices.Contains(p.Denied, f.Kind) {
		f.Severity = finding.Warning
	}
	excuses := func(at finding.Position) bool {
		if !strings.Contains(at.Text, "gridemu:allow") {
			return false
		}
		match := excuse().FindStringSubmatch(at.Text)
		return match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), string(f.Kind))
	}
	return slices.Contains(fatal, f.Kind) || !slices.Contains(p.Allowed, f.Kind) &&
		!slices.ContainsFunc(f.Sites, func(s finding.Site) bool { return excuses(s.Position) || slices.ContainsFunc(s.Callers, excuses) })
}

// Arrange drops the warnings that follow from a race, and puts races first, since
// they may cause anything else. Warnings go last.
func Arrange(list []finding.Finding) []finding.Finding {
	racy := map[string]bool{}
	for _, f := range list {
		if f.Kind == finding.Race {
			racy[f.Buffer] = true
		}
	}
	list = slices.DeleteFunc(list, func(f finding.Finding) bool {
		return (f.Kind == finding.SameValueWrite || f.Kind == finding.VolatileRace) && racy[f.Buffer] || f.Kind == finding.OrderDependent && len(racy) > 0
	})
	rank := func(f finding.Finding) int {
		return slices.Index([]bool{f.Kind == finding.Race, f.Severity == finding.Error, true}, true)
	}
	slices.SortStableFunc(list, func(a, b finding.Finding) int { return rank(a) - rank(b) })
	return list
}
