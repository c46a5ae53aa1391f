// Package yamlfile is the reading of YAML that leaves files and scenarios share.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Documents yields the root of each document in a file. A syntax error ends it.
func Documents(content []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		decoder := yaml.NewDecoder(bytes.NewReader(content))
		for {
			var document yaml.Node
			if err := decoder.Decode(&document); err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			if !yield(document.Content[0], nil) {
				return
			}
		}
	}
}

// Explain gives the line and the cause of an error from Documents, and names the usual causes in pasted text.
func Explain(content []byte, err error) (line int, message string) {
	line, cause := 1, err.Error()
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		line, cause = max(syntax.Mark.Line, 1), syntax.Message
		if syntax.ContextMsg != "" && syntax.ContextMark.Line != syntax.Mark.Line {
			cause += fmt.Sprintf(" (%s on line %d)", syntax.ContextMsg, syntax.ContextMark.Line)
		}
	}
	lines := strings.Split(string(content), "\n")
	// The parser often notices a line late.
	for at := min(line, len(lines)); at >= max(line-1, 1); at-- {
		switch text := lines[at-1]; {
		case strings.HasPrefix(strings.TrimLeft(text, " "), "\t"):
			return at, "not valid YAML: indent with spaces, not tabs"
		case strings.HasPrefix(text, "```"):
			return at, "not valid YAML: remove Markdown's ``` lines"
		case strings.Contains(text, "\u00a0"):
			return at, "not valid YAML: " + cause + "; this line has a no-break space, as text from a web page may"
		}
	}
	return line, "not valid YAML: " + cause + `; check the indentation, and quote a value that starts with a symbol or has ": " in it`
}

// Scalar returns a bool, an int64, a uint64 or a float64, or else the text as it was written.
func Scalar(n *yaml.Node) any {
	var value any
	if n.Decode(&value) == nil {
		switch v := value.(type) {
		case int:
			return int64(v)
		case bool, int64, uint64, float64:
			return v
		}
	}
	return n.Value
}
