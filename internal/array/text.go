package array

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/internal/words"
)

// Parse returns the scalar for a number as people write it. A float is the nearest
// one. An integer may be written as a float, as NumPy does.
func Parse(text string, kind dtype.Kind, lossy bool) (uint64, error) {
	x, err := kind.Parse(text)
	if err == nil {
		return x, nil
	}
	f, syntax := strconv.ParseFloat(text, 64)
	if errors.Is(syntax, strconv.ErrSyntax) {
		return 0, err
	}
	x, exact := kind.Exactly(dtype.Float64, dtype.Float64.Round(f))
	if exact && syntax == nil && !kind.IsFloat() && max(f, -f) < 1<<53 {
		return x, nil
	} else if lossy {
		return kind.Nearest(dtype.Float64, dtype.Float64.Round(f)), nil
	}
	return 0, Inexact{err}
}

// collector makes an array of some columns of a table.
type collector struct {
	*Array
	first, end int // of its columns
	count      int
}

func (c *collector) add(x uint64) error {
	size := c.Kind.Size()
	if c.count*size == len(c.Data) {
		if len(c.Data) >= MaxBytes {
			return fmt.Errorf("it has more numbers than the limit of %d GiB", MaxBytes>>30)
		}
		more := memory.Allocate(max(2*len(c.Data), 1024))
		copy(more, c.Data)
		c.Data = more
	}
	c.Kind.Store(unsafe.Pointer(&c.Data[c.count*size]), x)
	c.count++
	return nil
}

// collect reads the rest of a table. Only if one collector has every column may the last row be short.
func (t *table) collect(lossy bool, collectors ...*collector) (arrays []*Array, err error) {
	width, rows, short := len(t.row), 0, 0
	mayWrap := len(collectors) == 1 && collectors[0].end-collectors[0].first == width && width > 2 && t.headers == nil
	marks := decimalMarks{maybePair: t.separator == "," && width == 2, hasOneName: t.hasTitle}
	for ; t.row != nil && err == nil; rows++ {
		switch {
		case short > 0:
			return nil, fmt.Errorf("line %d has fewer numbers than the %d of the first row", short, width)
		case len(t.row) < width && mayWrap:
			short = t.number
		case len(t.row) != width:
			return nil, fmt.Errorf("line %d has %s, but the first row has %d", t.number, words.Count(len(t.row), "number"), width)
		}
		marks.see(t)
		for _, c := range collectors {
			for i := c.first; i < min(c.end, len(t.row)); i++ {
				x, err := marks.parse(t.row[i], c.Kind, lossy)
				if err == nil {
					err = c.add(x)
				}
				if err != nil {
					return nil, fmt.Errorf("line %d, column %d: %w", t.number, i+1, err)
				}
			}
		}
		err = t.next()
	}
	if marks.maybePair && marks.doubt != "" && collectors[0].Kind.IsFloat() && len(collectors) == 1 && collectors[0].end-collectors[0].first == 2 {
		return nil, fmt.Errorf("%s could be two numbers, or one with a decimal comma: write it with a point", marks.doubt)
	}
	for _, c := range collectors {
		if c.Data, c.Shape = c.Data[:c.count*c.Kind.Size()], []int{c.count}; rows > 1 && c.count > rows && short == 0 {
			c.Shape = []int{rows, width}
		}
		arrays = append(arrays, c.Array)
	}
	return arrays, err
}

// decimalMarks follows whether a table's numbers have points or commas.
type decimalMarks struct {
	point, comma bool
	// maybePair is set while each row is two integers with a comma between, and doubt is one that looks like a fraction.
	maybePair, hasOneName bool
	doubt                 string
}

func (m *decimalMarks) see(t *table) {
	if !m.maybePair {
		return
	}
	isDigits := func(s string) bool { return strings.Trim(s, "0123456789") == "" }
	m.maybePair = isDigits(strings.TrimPrefix(t.row[0], "-")) && isDigits(t.row[1])
	if m.doubt == "" && (m.hasOneName || len(t.row[1]) > 1 && t.row[1][0] == '0' || t.row[0] == "-0") {
		m.doubt = fmt.Sprintf("line %d: %s,%s", t.number, t.row[0], t.row[1])
	}
}

func (m *decimalMarks) parse(text string, kind dtype.Kind, lossy bool) (uint64, error) {
	commas := strings.Count(text, ",")
	m.point, m.comma = m.point || strings.Contains(text, "."), m.comma || commas > 0
	switch _, fraction, _ := strings.Cut(text, ","); {
	case text == "":
		return 0, errors.New("it is empty: write nan or a number")
	case m.point && m.comma || commas > 1 || len(fraction) == 3 && !kind.IsFloat():
		return 0, fmt.Errorf("%s leaves it unclear what commas and points mean: write numbers with a decimal point, and no marks between thousands", text)
	case commas == 1:
		text = strings.Replace(text, ",", ".", 1)
	}
	return Parse(text, kind, lossy)
}

// readColumns reads each column by the name above it. A table with no wanted column is one array, named after its file.
func readColumns(f *file) ([]*Array, error) {
	t, err := openTable(f)
	if err != nil {
		return nil, err
	}
	var collectors []*collector
	for _, names := range t.headers {
		for i, name := range names {
			if kind := f.wanted(name); kind != 0 {
				collectors = append(collectors, &collector{Array: &Array{Name: name, Kind: kind}, first: i, end: i + 1})
			}
		}
		if collectors != nil {
			break
		}
		f.names = f.names[:0]
	}
	if collectors == nil && f.wanted(f.stem) != 0 {
		collectors = append(collectors, &collector{Array: &Array{Name: f.stem, Kind: f.KindOf(f.stem)}, end: len(t.row)})
	} else if collectors == nil {
		f.names = append(slices.Concat(t.headers...), f.stem)
		return nil, nil
	}
	return t.collect(f.Lossy, collectors...)
}

// readTable reads all of a table; or the column that part gives, by its name or its number from 1.
func readTable(f *file, name, part string) (*Array, error) {
	t, err := openTable(f)
	if err != nil {
		return nil, err
	}
	c, named := &collector{Array: &Array{Name: name, Kind: f.KindOf(name)}, end: len(t.row)}, t.column(cmp.Or(part, name))
	switch number, _ := strconv.Atoi(part); {
	case part == "" && named >= 0 && len(t.row) > 1:
		return nil, fmt.Errorf("one of its columns is %s: after the file's name, put :%[1]s for that, or :all for the whole table", name)
	case part == "" || part == "all" && named < 0:
	case named >= 0:
		c.first, c.end = named, named+1
	case number >= 1 && number <= len(t.row):
		c.first, c.end = number-1, number
	default:
		return nil, fmt.Errorf("it has no column %s: %s", part, words.Choose(part, append(slices.Concat(t.headers...), fmt.Sprint("a number up to ", len(t.row)))))
	}
	arrays, err := t.collect(f.Lossy, c)
	if err != nil {
		return nil, err
	}
	return arrays[0], nil
}
