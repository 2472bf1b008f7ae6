package syntax

import (
	"fmt"
	"strings"

	"github.com/gridemu/gridemu/internal/base/words"
)

type class uint8

const (
	end       class = iota
	word            // a name or an opcode
	directive       // a word after a dot, which the text leaves out
	number
	quoted
	symbol // one character
)

type token struct {
	class
	text string
}

// scanner has one token of a module's text in hand. On a fault it panics with an [*Error].
type scanner struct {
	*Module
	token
	start span // of the token
	next  span
}

func (m *Module) scanFrom(at span) *scanner {
	s := &scanner{Module: m, next: at}
	s.advance()
	return s
}

func (s *scanner) fail(format string, args ...any) {
	panic(&Error{s.Name, s.start.line, fmt.Sprintf(format, args...)})
}

// catch turns the panic of fail into an error.
func catch(err *error) {
	switch value := recover().(type) {
	case nil:
	case *Error:
		*err = value
	default:
		panic(value)
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' }

// skipPast moves on to just after some text, and reports whether that was found.
func (s *scanner) skipPast(text string) bool {
	skipped, _, found := strings.Cut(s.Text[s.next.offset:], text)
	length := len(skipped)
	if found {
		length += len(text)
	}
	s.next.line += strings.Count(s.Text[s.next.offset:][:length], "\n")
	s.next.offset += length
	return found
}

func (s *scanner) skipBlanks() {
	for s.next.offset < len(s.Text) {
		switch rest := s.Text[s.next.offset:]; {
		case rest[0] == '\n':
			s.next.line++
			s.next.offset++
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			s.next.offset++
		case strings.HasPrefix(rest, "//"):
			s.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			s.start = s.next
			s.next.offset += len("/*")
			if !s.skipPast("*/") {
				s.fail("this comment has no end")
			}
		default:
			return
		}
	}
}

// advance returns the text of the token in hand, and takes the next.
func (s *scanner) advance() string {
	last := s.text
	s.skipBlanks()
	s.start = s.next
	rest := s.Text[s.next.offset:]
	length := 1
	switch {
	case rest == "":
		s.token, length = token{}, 0
	case isDigit(rest[0]):
		length = numberLength(rest)
		s.token = token{number, rest[:length]}
	case rest[0] == '.' && wordLength(rest) > 1:
		length = wordLength(rest)
		s.token = token{directive, rest[1:length]}
	case isLetter(rest[0]) || rest[0] == '%':
		length = wordLength(rest)
		s.token = token{word, rest[:length]}
	case rest[0] == '"':
		length = s.quotedLength(rest)
		s.token = token{quoted, rest[:length]}
	default:
		s.token = token{symbol, rest[:1]}
	}
	if s.class == word && length > maxName {
		s.fail("this name is over the limit of %s", words.Bytes(maxName))
	}
	s.next.offset += length
	return last
}

func wordLength(text string) int {
	n := 1
	for n < len(text) {
		switch {
		case isLetter(text[n]) || isDigit(text[n]):
			n++
		case strings.HasPrefix(text[n:], "::"):
			n += 2
		default:
			return n
		}
	}
	return n
}

func numberLength(text string) int {
	isDecimal := len(text) < 2 || !isLetter(text[1]) || text[1]|0x20 == 'e'
	n := 1
	for ; n < len(text); n++ {
		isExponentSign := isDecimal && text[n-1]|0x20 == 'e' && (text[n] == '-' || text[n] == '+')
		if !isDigit(text[n]) && !isLetter(text[n]) && text[n] != '.' && !isExponentSign {
			break
		}
	}
	return n
}

func (s *scanner) quotedLength(text string) int {
	for n := 1; n < len(text) && text[n] != '\n'; n++ {
		if text[n] == '"' {
			return n + 1
		}
		if text[n] == '\\' && !strings.HasPrefix(text[n+1:], "\n") {
			n++
		}
	}
	s.fail("this string has no end")
	return 0
}

func (s *scanner) sees(c class, text string) bool { return s.class == c && s.text == text }

// accept takes a symbol, if it is the token in hand.
func (s *scanner) accept(text string) bool {
	seen := s.sees(symbol, text)
	if seen {
		s.advance()
	}
	return seen
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.unexpected(text)
	}
}

// take returns the text of a token that must be of a class.
func (s *scanner) take(c class, what string) string {
	if s.class != c {
		s.unexpected(what)
	}
	return s.advance()
}

func (s *scanner) unexpected(wanted string) {
	switch s.class {
	case end:
		s.fail("the file ends where %s should be", wanted)
	case directive:
		s.fail("found .%.40s where %s should be", s.text, wanted)
	default:
		s.fail("found %.40q where %s should be", s.text, wanted)
	}
}

// skipLine passes over the rest of a directive that has no semicolon.
func (s *scanner) skipLine(line int) {
	for s.class != end && s.start.line == line {
		s.advance()
	}
}

// skipStatement passes over all up to and including a semicolon.
func (s *scanner) skipStatement() {
	for s.class != end && !s.sees(symbol, ";") {
		s.advance()
	}
	s.expect(";")
}

// skipBraces passes over the brace in hand and all up to its match, without making tokens of it.
func (s *scanner) skipBraces() (skipped span) {
	skipped = s.start
	if !s.sees(symbol, "{") {
		s.unexpected("{")
	}
	for depth := 1; depth > 0; {
		rest := s.Text[s.next.offset:]
		n := strings.IndexAny(rest, `{}/"`)
		if n < 0 {
			s.start = skipped
			s.fail("this { has no }")
		}
		s.next.line += strings.Count(rest[:n], "\n")
		s.next.offset += n
		if strings.HasPrefix(rest[n:], "//") || strings.HasPrefix(rest[n:], "/*") {
			s.skipBlanks()
			continue
		}
		s.start = s.next
		switch rest[n] {
		case '{':
			depth++
		case '}':
			depth--
		case '"':
			s.next.offset += s.quotedLength(rest[n:]) - 1
		}
		s.next.offset++
	}
	s.advance()
	return skipped
}
