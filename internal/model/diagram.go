package model

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// longestLine keeps a long script from making its box wider than the rest of the tree.
const longestLine = 60

// look is how each language draws a kind of node.
type look struct{ open, close, graphviz string }

var looks = map[bt.Kind]look{
	bt.Condition:  {"([", "])", "shape=ellipse"},
	bt.SyncAction: {"(", ")", "shape=box, style=rounded"},
	bt.Action:     {"(", ")", "shape=box, style=rounded"},
	bt.Control:    {"[", "]", "shape=box"},
	bt.Decorator:  {"{{", "}}", "shape=hexagon"},
	bt.SubTree:    {"[[", "]]", "shape=box, peripheries=2"},
}

// WriteMermaid writes a tree's nodes as a Mermaid flowchart.
func WriteMermaid(w io.Writer, nodes []bt.NodeInfo) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "flowchart TD")
	for _, n := range nodes {
		fmt.Fprint(out, "  ")
		if n.Parent >= 0 {
			fmt.Fprintf(out, "n%d --> ", n.Parent)
		}
		fmt.Fprintf(out, "n%d%s\"%s\"%s\n", n.Index, looks[n.Kind].open, label(n, mermaidText, "<br/>"), looks[n.Kind].close)
	}
	return out.Flush()
}

// WriteGraphviz writes a tree's nodes in Graphviz's dot language.
func WriteGraphviz(w io.Writer, nodes []bt.NodeInfo) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "digraph {\n  ordering=out\n  node [fontname=\"sans-serif\"]\n")
	for _, n := range nodes {
		fmt.Fprintf(out, "  n%d [%s, label=\"%s\"]\n", n.Index, looks[n.Kind].graphviz, label(n, graphvizText.Replace, `\n`))
		if n.Parent >= 0 {
			fmt.Fprintf(out, "  n%d -> n%d\n", n.Parent, n.Index)
		}
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// shownScripts are the attributes starting with _ that change what a node does. The others are editors' notes.
var shownScripts = []string{
	"_failureIf", "_successIf", "_skipIf", "_while", "_recheck", "_onSuccess", "_onFailure", "_onHalted", "_post", "_autoremap",
}

// label gives a node's name, its type, and its ports and scripts, a line each.
func label(n bt.NodeInfo, escape func(string) string, lineBreak string) string {
	lines := []string{n.ID}
	if n.Name != n.ID && strings.TrimSpace(n.Name) != "" {
		lines = []string{n.Name, "(" + n.ID + ")"}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Attributes)) {
		if value := n.Attributes[name]; value != "" && (!strings.HasPrefix(name, "_") || slices.Contains(shownScripts, name)) {
			lines = append(lines, name+": "+value)
		}
	}
	for i, line := range lines {
		runes := []rune(strings.Join(strings.Fields(line), " "))
		if len(runes) > longestLine {
			runes = append(runes[:longestLine-1], '…')
		}
		lines[i] = escape(journal.Printable(string(runes)))
	}
	return strings.Join(lines, lineBreak)
}

// Graphviz expands backslashes and HTML entities, even between quotes.
var graphvizText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// mermaidText writes as a code each character that Mermaid could take for markup. Even between quotes
// it reads HTML, Markdown, icons, formulas and its own directives.
func mermaidText(text string) string {
	runes := []rune(text)
	between := func(i int, is func(rune) bool) bool {
		return i > 0 && i+1 < len(runes) && is(runes[i-1]) && is(runes[i+1])
	}
	isPlain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var out strings.Builder
	for i, r := range runes {
		switch {
		case isPlain(r), strings.ContainsRune(" (),=/", r), r == ':' && i+1 < len(runes) && runes[i+1] == ' ',
			r == '_' && between(i, isPlain), r == '.' && between(i, unicode.IsDigit):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	// "direction TB" anywhere in a line makes the whole line that statement.
	return strings.ReplaceAll(out.String(), "direction ", "direction#32;")
}
