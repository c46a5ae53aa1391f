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
	kind  tokenKind
	power uint8  // as an infix operator
	text  string // as written, quotes included
	pos   int
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }
func (t token) end() int              { return t.pos + len(t.text) }

// scan returns the first token at or after pos. It refuses nothing: the parser finds out
// that a number is malformed, a quote unclosed or a symbol unheard of.
func scan(source string, pos int) token {
	first, size := utf8.DecodeRuneInString(source[pos:])
	for first == ' ' || (first < ' ' || first > '~') && unicode.IsSpace(first) {
		pos += size
		first, size = utf8.DecodeRuneInString(source[pos:])
	}
	rest, kind := source[pos:], symbolToken
	switch {
	case rest == "":
		kind = endToken
	case first == '\'' || first == '"':
		if length := strings.IndexRune(rest[1:], first); length >= 0 {
			kind, size = textToken, length+2
		}
	case isDigit(rest[0]):
		kind, size = numberToken, numberLength(rest)
	case first == '@' || isNameStart(first):
		kind, size = nameToken, size+nameLength(rest[size:])
	case len(rest) > 1:
		switch rest[:2] {
		case "..", "&&", "||", "==", "!=", "<=", ">=", ":=", "+=", "-=", "*=", "/=":
			size = 2
		}
	}
	t := token{kind: kind, text: rest[:size], pos: pos}
	if kind == symbolToken {
		t.power = uint8(powerOf(t.text))
	}
	return t
}

func nameLength(s string) int {
	for i, r := range s {
		if !isNamePart(r) {
			return i
		}
	}
	return len(s)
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

func isASCIINameStart(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' }

func isNameStart(r rune) bool {
	return isASCIINameStart(r) || r >= utf8.RuneSelf && unicode.IsLetter(r)
}

func isNamePart(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIINameStart(r) || isDigit(byte(r))
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
