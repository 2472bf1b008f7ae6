package check

import (
	"iter"
	"slices"
	"sync/atomic"

	"github.com/gridemu/gridemu/ckmath"
	"github.com/gridemu/gridemu/internal/memory"
)

const pageCells = 1 << 10

// shadow is the checker's state for buffers that overlap, of which some may be written.
// A cell is the most bytes that no access takes a part of: as a rule, an element.
type shadow struct {
	regions  []*memory.Region
	data     []byte
	cellSize int
	pages    []atomic.Pointer[page] // nil until touched
	commuter commuter
}

type page struct {
	words           []word
	histories       []*history
	memory.Snapshot // it is saved before anything in the page is written
}

func shadowsOf(regions []*memory.Region) (shadows []*shadow) {
	arrays := make([][]byte, len(regions))
	for i, r := range regions {
		arrays[i] = r.Bytes()
	}
	for _, span := range memory.Spans(arrays) {
		if slices.ContainsFunc(span.Parts, func(p memory.Part) bool { return !regions[p.Index].ReadOnly }) {
			shadows = append(shadows, newShadow(span, regions))
		}
	}
	return shadows
}

func newShadow(span memory.Span, regions []*memory.Region) *shadow {
	s := &shadow{data: span.Bytes}
	for _, part := range span.Parts {
		r := regions[part.Index]
		s.regions = append(s.regions, r)
		s.cellSize = ckmath.GCD(s.cellSize, r.Elem.Size, r.Grain, part.Offset)
	}
	s.pages = make([]atomic.Pointer[page], (len(s.data)/s.cellSize-1)/pageCells+1)
	return s
}

func (s *shadow) holds(r *memory.Region) bool { return slices.Contains(s.regions, r) }

// cells returns the first cell of a region, and the number in each of its elements.
func (s *shadow) cells(r *memory.Region) (first, each int) {
	return int(uintptr(r.Base)-uintptr(s.regions[0].Base)) / s.cellSize, r.Elem.Size / s.cellSize
}

func (s *shadow) pageData(n int) []byte {
	data := s.data[n*pageCells*s.cellSize:]
	return data[:min(len(data), pageCells*s.cellSize)]
}

func (s *shadow) newPage(n int) *page {
	data := s.pageData(n)
	memory.Reserve(8 * len(data) / s.cellSize)
	words := make([]word, len(data)/s.cellSize)
	clear(words) // fresh memory that is read before it is written takes two page faults
	p := &page{words: words}
	p.Reset(data)
	s.pages[n].CompareAndSwap(nil, p)
	return s.pages[n].Load()
}

// restore undoes a run, and hands its suspects to the judge.
func (s *shadow) restore() {
	s.commuter = 0
	for i := range s.pages {
		if p := s.pages[i].Load(); p != nil {
			p.Restore()
			p.histories = nil
			for n, w := range p.words {
				p.words[n] = min(w&(suspect|judged), 1) * judged
			}
		}
	}
}

// forgetAccesses is for when all that has been done is ordered before all that will be.
func (s *shadow) forgetAccesses() {
	for i := range s.pages {
		if p := s.pages[i].Load(); p != nil {
			for n := range p.words {
				p.words[n] &= lasting
			}
		}
	}
}

// setAside undoes a run in memory alone, and returns what puts its results back.
func (s *shadow) setAside() (results []*memory.Snapshot) {
	for n := range s.pages {
		p := s.pages[n].Load()
		if p == nil {
			continue
		}
		p.histories = nil
		if p.IsSaved() {
			result := new(memory.Snapshot)
			result.Reset(s.pageData(n))
			result.Save()
			results = append(results, result)
			p.Restore()
		}
	}
	return results
}

// inherit gives a new shadow the suspects of another of the same memory.
func (s *shadow) inherit(from *shadow) {
	isJudged := func(w word) bool { return w&judged != 0 }
	for n := range s.pages {
		if p := from.pages[n].Load(); p != nil && slices.ContainsFunc(p.words, isJudged) {
			copy(s.newPage(n).words, p.words)
		}
	}
}

// savedPages yields the pages of a region that may have been written, each after the
// number that its first cell has in the region. For the first page that may be negative.
func (s *shadow) savedPages(r *memory.Region) iter.Seq2[int, *page] {
	return func(yield func(int, *page) bool) {
		first, each := s.cells(r)
		for n := first / pageCells; n*pageCells < first+r.Len*each; n++ {
			p := s.pages[n].Load()
			if p != nil && p.IsSaved() && !yield(n*pageCells-first, p) {
				return
			}
		}
	}
}

// commit records for later launches which elements this one wrote.
func (s *shadow) commit() {
	for _, r := range s.regions {
		if r.Written == nil {
			continue
		}
		_, each := s.cells(r)
		for start, p := range s.savedPages(r) {
			p.commit(r, start, each)
		}
	}
}

//go:norace
func (p *page) commit(r *memory.Region, start, each int) {
	for cell := max(start, 0); cell < min(start+len(p.words), r.Len*each); cell++ {
		if p.words[cell-start]&written == 0 {
			continue
		}
		if each == 1 {
			r.Written[cell] = 1
		} else if r.Grain != 0 || cell%each == 0 {
			r.Written[cell/each] = 1
		}
	}
}
