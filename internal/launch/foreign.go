package launch

// Foreign is what a kernel has that is not written in Go. Its own translations are those of its result build.
type Foreign struct {
	File, Name string   // as it was loaded
	Sources    []string // the user's files that it was made from
	Recipe

	// Checking is the build that findings come from, and Shown the same with the user's variables, for traces.
	Checking, Shown *Translations
	// Lenient is the result build, for a launch that has passed the checks but fails there. It is nil if there is only one build.
	Lenient *Translations
	// IsOptimised is set if the checking build is, so that a finding may be the optimiser's doing.
	IsOptimised bool

	Image Image // of the result build

	// MaxThreads and RequiredThreads are its limits on a block, for each axis that has one.
	MaxThreads, RequiredThreads []int
}

// Recipe is how a foreign kernel is built. Package emu has the same fields as its Build.
type Recipe struct {
	Options    []string          `json:"options,omitempty"`
	Math       string            `json:"math,omitempty"`
	LocalBytes []int             `json:"local_bytes,omitempty"`
	Types      map[string]string `json:"types,omitempty"`
}

// Of returns t as the translations of the foreign kernel's result build.
func (f *Foreign) Of(t *Translations) *Translations {
	t.foreign = f
	return t
}

// ForeignOf returns nil for a kernel in Go.
func ForeignOf(k Kernel) *Foreign { return k.self().foreign }

// Image is a kernel as an NVIDIA GPU takes it.
type Image struct {
	PTX, Entry   string
	Architecture int   // the oldest that takes it, as in 90
	Sizes        []int // of the entry's parameters
	Places       []Place
}

// Place is where one of a launch's arguments goes: in a variable of the module, or else in a parameter of the entry.
type Place struct {
	Variable      string
	Param, Offset int
}
