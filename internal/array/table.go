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
)

// maxLine limits one line of text.
const maxLine = 64 << 20

// table reads the rows of a text file. It passes over blank lines, comments, and the lines above the first number.
type table struct {
	lines  *bufio.Scanner
	number int // of the line that row is from

	separator string   // "" for spaces
	header    []string // the line above the first row
	hasIndex  bool     // each row starts with its label, as pandas writes
	row       []string // nil at the end
}

var (
	// isValue matches the start of a field that is a number, or that stands for a missing one.
	isValue = regexp.MustCompile(`(?i)^["'\s]*(?:[-+−(\[$]*\.?\d|[-+]?(?:nan|inf|infinity|true|false|na|n/a|null|none|#n/a|#[a-z/0]+[!?])["'\s]*$)`)
	// isCellError matches a line that starts with a spreadsheet's error, and so is no comment.
	isCellError = regexp.MustCompile(`^#(?:N/A|[A-Z/0]+[!?])`)
	separators  = regexp.MustCompile(`[,;\t]`)
)

// openTable returns a table at its first row.
func openTable(f *file) (*table, error) {
	t := &table{lines: bufio.NewScanner(transform.NewReader(io.NewSectionReader(f, 0, f.Size()), unicode.BOMOverride(encoding.Nop.NewDecoder())))}
	t.lines.Buffer(make([]byte, 1<<16), maxLine)
	t.lines.Split(scanLine)
	above := ""
	for {
		line, err := t.nextLine()
		switch fields := separators.Split(line, 1<<12); {
		case err != nil:
			return nil, err
		case line == "":
			return nil, errors.New("it has no numbers")
		case strings.ContainsRune(line, 0):
			return nil, errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
		case !slices.ContainsFunc(fields, isValue.MatchString) || above == "" && strings.HasPrefix(line, ",0") && isCounting(fields[1:]):
			above = line
			continue
		}
		for _, t.separator = range []string{";", "\t", ",", ""} {
			if strings.Contains(line, t.separator) && (t.separator != "\t" || !strings.Contains(line, ",\t")) {
				break
			}
		}
		if above != "" {
			t.header = t.split(above)
		}
		t.row = t.split(line)
		if t.hasIndex = len(t.header) > 1 && len(t.header) == len(t.row) && t.header[0] == ""; t.hasIndex {
			t.header, t.row = t.header[1:], t.row[1:]
		}
		return t, nil
	}
}

// isCounting reports whether fields are 0, 1, 2 and so on, which is how pandas names columns.
func isCounting(fields []string) bool {
	for i, field := range fields {
		if field != fmt.Sprint(i) {
			return false
		}
	}
	return true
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
		if before, _, ok := strings.Cut(line, "#"); ok && !isCellError.MatchString(strings.TrimSpace(line[len(before):])) {
			line = before
		}
		line = strings.TrimRight(strings.TrimLeft(line, " "), " \t,;\x1A")
		if line != "" && line[0] != '%' && !strings.HasPrefix(line, "//") && strings.Trim(line, `",; `) != "" {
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
	} else if t.row = t.split(line); t.hasIndex {
		t.row = slices.Delete(t.row, 0, min(len(t.row), 1))
	}
	return err
}
