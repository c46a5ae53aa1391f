package script

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	textToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string // as written, quotes included
	pos  int
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }
func (t token) end() int              { return t.pos + len(t.text) }

// scan returns the first token at or after pos. It refuses nothing: the parser finds out
// that a number is malformed, a quote unclosed or a symbol unheard of.
func scan(source string, pos int) token {
	rest := strings.TrimLeftFunc(source[pos:], unicode.IsSpace)
	pos = len(source) - len(rest)
	first, size := utf8.DecodeRuneInString(rest)
	kind := symbolToken
	switch {
	case rest == "":
		kind = endToken
	case first == '\'' || first == '"':
		if length := strings.IndexRune(rest[1:], first); length >= 0 {
			kind, size = textToken, length+2
		}
	case isDigit(rest[0]):
		kind, size = numberToken, numberLength(rest)
	case first == '@' || first == '_' || unicode.IsLetter(first):
		kind, size = nameToken, len(rest)-len(strings.TrimLeftFunc(rest[size:], isNamePart))
	case len(rest) > 1:
		switch rest[:2] {
		case "..", "&&", "||", "==", "!=", "<=", ">=", ":=", "+=", "-=", "*=", "/=":
			size = 2
		}
	}
	return token{kind, rest[:size], pos}
}

// numberLength takes in any letters and points that follow, so that 12abc is one bad number.
func numberLength(s string) int {
	hex := isHex(s)
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c < utf8.RuneSelf && isNamePart(rune(c)):
		case c == '.' && !strings.HasPrefix(s[i:], ".."):
		case (c == '+' || c == '-') && !hex && (s[i-1] == 'e' || s[i-1] == 'E'):
		default:
			return i
		}
	}
	return len(s)
}

func isHex(number string) bool {
	return strings.HasPrefix(number, "0x") || strings.HasPrefix(number, "0X")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNamePart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
