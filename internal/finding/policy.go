package finding

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gridemu/gridemu/internal/words"
)

var (
	// fatal are the kinds after which a work-item cannot go on.
	fatal    = []Kind{OutOfBounds, BarrierDivergence, SubGroup, NoProgress, Panic}
	errs     = slices.Concat([]Kind{Race, Uninitialized}, fatal)
	warnings = []Kind{SameValueWrite, OrderDependent, Conversion, Overflow}
)

// Policy changes which findings are reported, and how.
type Policy struct {
	Allowed []Kind // are not reported
	Denied  []Kind // are errors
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

var excuse = regexp.MustCompile(`//\s*gridemu:allow\s+([a-z-]+(?:,\s*[a-z-]+)*)`)

// Admit gives f its severity, and reports whether it is to be reported.
func (p Policy) Admit(f *Finding) bool {
	if f.Severity = Error; slices.Contains(warnings, f.Kind) && !slices.Contains(p.Denied, f.Kind) {
		f.Severity = Warning
	}
	excuses := func(at Position) bool {
		if !strings.Contains(at.Text, "gridemu:allow") {
			return false
		}
		match := excuse.FindStringSubmatch(at.Text)
		return match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), string(f.Kind))
	}
	return slices.Contains(fatal, f.Kind) || !slices.Contains(p.Allowed, f.Kind) &&
		!slices.ContainsFunc(f.Sites, func(s Site) bool { return excuses(s.Position) || slices.ContainsFunc(s.Callers, excuses) })
}

// Arrange drops the warnings that follow from a race, and puts races first, since
// they may cause anything else. Warnings go last.
func Arrange(list []Finding) []Finding {
	racy := map[string]bool{}
	for _, f := range list {
		if f.Kind == Race {
			racy[f.Buffer] = true
		}
	}
	list = slices.DeleteFunc(list, func(f Finding) bool {
		return f.Kind == SameValueWrite && racy[f.Buffer] || f.Kind == OrderDependent && len(racy) > 0
	})
	rank := func(f Finding) int { return slices.Index([]bool{f.Kind == Race, f.Severity == Error, true}, true) }
	slices.SortStableFunc(list, func(a, b Finding) int { return rank(a) - rank(b) })
	return list
}
