package journal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// String describes the event in one line, without its time. Names and reasons
// come from users and the network, so control characters are escaped.
func (e Event) String() string {
	text := e.subject()
	if text != "" && e.Reason != "" {
		text += ": "
	}
	return Printable(text + e.Reason)
}

func (e Event) subject() string {
	switch e.Kind {
	case KindTree:
		return fmt.Sprintf("loaded tree %s from %s (%d nodes, content %.8s)", e.Name, e.Tree.File, len(e.Tree.Nodes), e.Tree.Hash)
	case KindPhase:
		if e.Name == "" {
			return e.Status
		}
		return "tree " + e.Name + " " + e.Status
	case KindNode:
		if verb, ok := nodeVerbs[e.Status]; ok {
			return e.Name + " " + verb
		}
		return e.Name + " " + e.Status
	case KindInput:
		if e.Status != InputUnknown && e.Value != nil {
			return fmt.Sprintf("input %s is %s", e.Name, Brief(e.Value))
		}
		return "input " + e.Name + " is " + e.Status
	case KindGoal:
		return e.byLeaf(fmt.Sprintf("goal on %s %s", e.Name, e.Status))
	case KindCall:
		return e.byLeaf(fmt.Sprintf("call to %s %s", e.Name, e.Status))
	case KindPublish:
		return e.byLeaf("published on " + e.Name)
	default:
		return e.Name
	}
}

var nodeVerbs = map[string]string{
	"RUNNING": "is running", "SUCCESS": "succeeded", "FAILURE": "failed", "SKIPPED": "was skipped", Halted: "was halted",
}

func (e Event) byLeaf(text string) string {
	if e.Leaf != "" {
		text = e.Leaf + ": " + text
	}
	if e.Value != nil {
		text += " " + Brief(e.Value)
	}
	return text
}

// Printable escapes what could break a line of a log or drive a terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
