package memory

import (
	"fmt"

	"github.com/gridemu/gridemu/emu/finding"
)

// These are the misuses of views and fields, as every executor words them.
const (
	SpacedView = "the elements of a field are apart, so a View of them must keep their size: take a Slice of one first"
	StrayField = "the function given to Field must return the address of a part of its argument"
)

// Misaligned returns the finding for a work-item that needs a byte of r to be at a multiple of an alignment.
func (r *Region) Misaligned(workItem string, offset, alignment int) finding.Finding {
	if r.Elem == nil { // a table, which is no memory
		return finding.Finding{Kind: finding.Misaligned, Message: fmt.Sprintf("%s needs a multiple of %d bytes, but is at byte %d", workItem, alignment, offset)}
	}
	return finding.Finding{
		Kind:    finding.Misaligned,
		Buffer:  r.Name,
		Local:   r.Local,
		Index:   offset / r.Elem.Size,
		Field:   r.Elem.FieldAt(offset % r.Elem.Size),
		Message: fmt.Sprintf("%s needs a multiple of %d bytes from the start of %s, but is at byte %d", workItem, alignment, r.Name, offset),
	}
}
