package ptx

import (
	"strconv"

	"github.com/gridemu/gridemu/internal/base/lazy"
	"github.com/gridemu/gridemu/internal/launch"
)

var target = lazy.Regexp(`(?m)^\s*\.target\s+sm_(\d+)`)

// Image returns an entry for a GPU to run as it is. The entry has been translated.
func (m *Module) Image(s *Signature) launch.Image {
	image := launch.Image{PTX: m.Text, Entry: s.Symbol}
	if parts := target().FindStringSubmatch(m.Text); parts != nil {
		image.Architecture, _ = strconv.Atoi(parts[1]) // too large a number becomes the largest
	}
	for _, p := range m.Function(s.Symbol).Params {
		image.Sizes = append(image.Sizes, p.Size)
	}
	for _, p := range s.Params {
		image.Places = append(image.Places, launch.Place{Variable: p.symbol, Param: p.index, Offset: p.offset})
	}
	return image
}
