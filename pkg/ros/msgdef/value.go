package msgdef

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// firstElement matches a list's first element, quoted or not, and its comma.
var firstElement = regexp.MustCompile(`^\s*("(?:\\"|[^"])*"|'(?:\\'|[^'])*'|[^,]*?)\s*(?:,|$)`)

// parseValue reads a default or a constant, in the form that a ros.Message has.
func parseValue(f ros.Field, text string) (any, error) {
	if f.Kind == ros.Nested {
		return nil, errors.New("only built-in types can be given a value")
	}
	if f.Shape == ros.Single {
		return f.Convert(parseLiteral(f.Kind, text))
	}
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return nil, fmt.Errorf("expected a list in [ ], got %q", text)
	}
	items := []any{}
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; {
		match := firstElement.FindStringSubmatch(rest)
		items = append(items, parseLiteral(f.Kind, match[1]))
		rest = rest[len(match[0]):]
	}
	return f.Convert(items)
}

// parseLiteral returns text itself if it does not suit the kind; Convert then says why.
func parseLiteral(kind ros.Kind, text string) any {
	switch kind {
	case ros.String, ros.WString:
		return unquote(text)
	case ros.Bool:
		if b, err := strconv.ParseBool(strings.ToLower(text)); err == nil {
			return b
		}
		return text
	}
	// Base 10 comes first, because 010 is ten.
	for _, base := range []int{10, 0} {
		if n, err := strconv.ParseInt(text, base, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(text, base, 64); err == nil {
			return n
		}
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x
	}
	return text
}

func unquote(text string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(text) >= 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return strings.ReplaceAll(text[1:len(text)-1], `\`+quote, quote)
		}
	}
	return text
}
