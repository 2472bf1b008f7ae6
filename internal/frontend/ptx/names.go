package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gridemu/gridemu/internal/base/words"
	"github.com/gridemu/gridemu/internal/frontend/ptx/syntax"
)

// demangled leaves a huge symbol as it is, since that would take quadratic time.
func demangled(symbol string, options ...demangle.Option) string {
	const longest = 8 << 10
	if len(symbol) > longest {
		return symbol
	}
	return demangle.Filter(symbol, options...)
}

// sourceName returns what C++ calls a symbol, without its parameters: "ns::sum<float, 4>", say.
func sourceName(symbol string) string {
	const longest = 16 // as a power of two
	name := demangled(symbol, demangle.NoParams, demangle.NoRust, demangle.MaxLength(longest))
	return strings.ReplaceAll(name, "(anonymous namespace)::", "")
}

// bareName returns the last identifier of a symbol's name, without any template's arguments.
func bareName(symbol string) string {
	name := demangled(symbol, demangle.NoParams, demangle.NoRust, demangle.NoTemplateParams, demangle.MaxLength(16))
	return name[strings.LastIndex(name, ":")+1:]
}

// Entries returns the symbols of the module's kernels.
func (m *Module) Entries() (symbols []string) {
	for _, f := range m.Functions {
		if f.IsEntry && f.IsDefined() {
			symbols = append(symbols, f.Name)
		}
	}
	return symbols
}

// Find returns the symbol of the kernel that a name means, in a file that the user calls so.
// The name may lack its namespace and its template's arguments, or be empty, if only one kernel then fits.
func (m *Module) Find(file, name string) (symbol string, err error) {
	entries := m.Entries()
	if len(entries) == 0 {
		return "", fmt.Errorf("%s has no kernel. If it has a template, name an instance of that, as in '%[1]s:sum<float>'", file)
	}
	for _, fits := range []func(symbol string) bool{
		func(symbol string) bool { return symbol == name },
		func(symbol string) bool { return withoutBlanks(sourceName(symbol)) == withoutBlanks(name) },
		func(symbol string) bool { return name == "" || bareName(symbol) == name },
		func(symbol string) bool { return strings.HasPrefix(sourceName(symbol), name+"<") },
	} {
		found := slices.DeleteFunc(slices.Clone(entries), func(symbol string) bool { return !fits(symbol) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return "", fmt.Errorf("%s has %s: after a colon, name %s", file, words.Count(len(found), "such kernel"), words.Some(m.namesOf(found), "or"))
		}
	}
	return "", fmt.Errorf("%s has no kernel %q: %s", file, name, words.Choose(name, m.namesOf(entries)))
}

func withoutBlanks(name string) string { return strings.ReplaceAll(name, " ", "") }

// namesOf returns a name for each kernel that tells it from the others: for an overload, its symbol.
func (m *Module) namesOf(symbols []string) []string {
	uses := map[string]int{}
	for _, symbol := range m.Entries() {
		uses[sourceName(symbol)]++
	}
	names := slices.Clone(symbols)
	for i, symbol := range symbols {
		if name := sourceName(symbol); uses[name] == 1 {
			names[i] = name
		}
	}
	return names
}

// PointsTo returns the symbol whose address is the first value of a variable of the module, or "".
func (m *Module) PointsTo(variable string) string {
	i := slices.IndexFunc(m.Variables, func(v *syntax.Variable) bool { return v.Name == variable })
	if i < 0 {
		return ""
	}
	return m.Variables[i].Addresses[0]
}
