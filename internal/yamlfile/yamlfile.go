// Package yamlfile is the reading of YAML that leaves files and scenarios share.
package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"iter"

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
