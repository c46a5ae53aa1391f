package xmltree

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Every run draws the same values, unless -rapid.seed asks for others.
func init() { _ = flag.Set("rapid.seed", "1") }

// A numeric reference sends a value through etree, and must not change how the rest of it is read.
func TestPlainAttributesReadAsThroughEtree(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "&", "&&", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "lt;", "&x;", "<", "]]>", `"`, "#"})
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOf(pieces).Draw(t, "value"), "")
		root, problems := Parse([]byte("<root a='"+value+"' b='&#65;"+value+"' c='last'/>"), &Budget{Elements: 1, Attributes: 3})
		if problems != nil {
			t.Fatal(problems)
		}
		plain := root.Attrs[0].Value
		if want := []Attr{{"a", plain}, {"b", "A" + plain}, {"c", "last"}}; !slices.Equal(root.Attrs, want) {
			t.Errorf("got %q, want %q", root.Attrs, want)
		}
	})
}
