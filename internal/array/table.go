package array

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridemu/gridemu/internal/words"
)

// maxLine limits one line of text.
const maxLine = 64 << 20

// table reads the rows of a text file. It passes over blank lines, comments, and the lines above the first number.
type table struct {
	lines  *bufio.Scanner
	number int // of the line that row is from

	separator string     // "" for spaces
	above     []string   // the last few lines before the first row, comments too
	headers   [][]string // those of them that have a name for each column, from the top
	hasTitle  bool       // the last of them is one name, and no comment
	skipped   []int      // the columns that are empty, or that have pandas' labels for rows; from the right
	row       []string   // nil at the end
}

var (
	// isValue matches the start of a field that is a number, or that stands for a missing one.
	isValue = regexp.MustCompile(`(?i)^["'\s]*(?:[-+−(\[$]*\.?\p{Nd}|"$|[-+]?(?:nan|inf|infinity|true|false|na|n/a|null|none|#n/a|#[a-z/0]+[!?])(?:["'\s]*$|\s+(?:[-+.\d]|nan|inf|true|false)))`)
	// isCellError matches a line that starts with a spreadsheet's error, and so is no comment.
	isCellError = regexp.MustCompile(`^#(?:N/A|[A-Z/0]+[!?])`)
	separators  = regexp.MustCompile(`[,;\t]`)
)

// openTable returns a table at its first row.
func openTable(f *file) (*table, error) {
	t := &table{lines: bufio.NewScanner(transform.NewReader(io.NewSectionReader(f, 0, f.Size()), unicode.BOMOverride(encoding.Nop.NewDecoder())))}
	t.lines.Buffer(make([]byte, 1<<16), maxLine)
	t.lines.Split(scanLine)
	for {
		line, err := t.nextLine()
		switch fields := separators.Split(line, 1<<12); {
		case err != nil:
			return nil, err
		case line == "":
			return nil, errors.New("it has no numbers")
		case strings.ContainsRune(line, 0):
			return nil, errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
		case slices.ContainsFunc(fields, isValue.MatchString) && !(t.above == nil && fields[0] == "" && isCounting(fields[1:])):
			t.begin(line)
			return t, nil
		default:
			t.keepAbove(line)
			t.hasTitle = len(fields) == 1
		}
	}
}

func (t *table) keepAbove(line string) {
	if t.row == nil {
		t.above = append(t.above[max(len(t.above)-3, 0):], line)
	}
}

// begin learns the columns from the first row and the lines above it.
func (t *table) begin(line string) {
	for _, t.separator = range []string{";", "\t", ",", ""} {
		if strings.Contains(line, t.separator) && (t.separator != "\t" || !strings.Contains(line, ",\t")) {
			break
		}
	}
	row := t.split(line)
	for _, above := range t.above {
		if names := t.split(above); len(names) == len(row) {
			t.headers = append(t.headers, names)
		}
	}
	for i := len(row) - 1; i >= 0 && t.headers != nil; i-- {
		if (i == 0 || row[i] == "") && !slices.ContainsFunc(t.headers, func(names []string) bool { return names[i] != "" }) {
			t.skipped = append(t.skipped, i)
		}
	}
	for i, names := range t.headers {
		t.headers[i] = t.kept(names)
	}
	t.row = t.kept(row)
}

func (t *table) kept(fields []string) []string {
	for _, i := range t.skipped {
		if i < len(fields) {
			fields = slices.Delete(fields, i, i+1)
		}
	}
	return fields
}

// column returns the one that has a name above it, or -1.
func (t *table) column(name string) int {
	for _, names := range t.headers {
		if i := slices.IndexFunc(names, func(s string) bool { return words.Fold(s) == words.Fold(name) }); i >= 0 {
			return i
		}
	}
	return -1
}

// isCounting reports whether fields are 0, 1, 2 and so on, which is how pandas names columns.
func isCounting(fields []string) bool {
	for i, field := range fields {
		if field != fmt.Sprint(i) {
			return false
		}
	}
	return len(fields) > 0
}

// scanLine ends a line at LF, CRLF or CR.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	for i, b := range data {
		if b == '\r' && i+1 < len(data) && data[i+1] != '\n' {
			return i + 1, data[:i], nil
		} else if b == '\n' {
			break
		}
	}
	return bufio.ScanLines(data, atEOF)
}

// nextLine returns the next that has something on it, or "".
func (t *table) nextLine() (string, error) {
	for t.lines.Scan() {
		t.number++
		line := t.lines.Text()
		if before, comment, ok := strings.Cut(line, "#"); ok && !isCellError.MatchString(line[len(before):]) {
			if line = before; before == "" { // NumPy puts the names of columns there
				t.keepAbove(comment)
			}
		}
		if strings.TrimSpace(line) == `""` { // a missing value, as pandas writes it
			return `""`, nil
		}
		line = strings.TrimRight(strings.TrimLeft(line, " "), " \t,;\x1A")
		if strings.Trim(line, `",; `) != "" && line[0] != '%' && line[0] != '`' && !strings.HasPrefix(line, "//") {
			return line, nil
		}
	}
	if errors.Is(t.lines.Err(), bufio.ErrTooLong) {
		return "", fmt.Errorf("line %d is past the limit of %d MiB", t.number+1, maxLine>>20)
	}
	return "", t.lines.Err()
}

func (t *table) split(line string) []string {
	fields := t.row[:0]
	switch {
	case t.separator == "":
		fields = slices.AppendSeq(fields, strings.FieldsSeq(line))
	case strings.Contains(line, `"`):
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = rune(t.separator[0]), true, t.separator != "\t"
		fields, _ = r.Read() // with lazy quotes, any line is a record
	default:
		fields = slices.AppendSeq(fields, strings.SplitSeq(line, t.separator))
	}
	for i, field := range fields {
		if fields[i] = strings.TrimSpace(field); strings.HasPrefix(fields[i], `"`) {
			fields[i] = strings.Trim(fields[i], `"`)
		}
	}
	return fields
}

// next goes on to another row.
func (t *table) next() error {
	line, err := t.nextLine()
	if line == "" {
		t.row = nil
	} else {
		t.row = t.kept(t.split(line))
	}
	return err
}
