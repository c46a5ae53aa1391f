package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

func (c *compiler) blackboardProbe(n *yaml.Node, _ fields) probe {
	var keys []string
	var parts []pattern
	for _, p := range c.pairs(n) {
		key := firstName(p.key.Value)
		c.claimKey(p.key, key)
		fits := c.messagePattern(nil, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{p.key, p.value}})
		keys, parts = append(keys, key), append(parts, func(entries any) bool {
			return slices.ContainsFunc(valuesOf(entries.([]journal.Entry), key), func(value any) bool { return fits(ros.Message{key: value}) })
		})
	}
	holds := all(parts)
	return c.valuesProbe("the blackboard", n, func(w *world) bool { return holds(w.executor.Blackboard()) }, func(w *world) ros.Message {
		actual := ros.Message{}
		for _, key := range keys {
			if values := valuesOf(w.executor.Blackboard(), key); len(values) == 1 {
				actual[key] = values[0]
			} else if len(values) > 1 {
				actual[key] = values
			}
		}
		return actual
	})
}

// valuesOf returns the root's value for a key or else, those of the subtrees
// whose path ends as the key says. "@key" is the root's alone.
func valuesOf(entries []journal.Entry, key string) []any {
	var values []any
	for _, entry := range entries {
		if entry.Key == strings.TrimPrefix(key, "@") {
			return []any{entry.Value}
		}
		if strings.HasSuffix(entry.Key, "/"+key) {
			values = append(values, entry.Value)
		}
	}
	return values
}

// claimKey makes it an error to name a blackboard key that the tree never does.
func (c *compiler) claimKey(at *yaml.Node, key string) {
	c.claim(at, func(w *world) string {
		written := len(valuesOf(w.executor.Blackboard(), key)) > 0 && w.executor.Parameter(blackboardPrefix+key) == nil
		if written || w.mentions(key) {
			return ""
		}
		return fmt.Sprintf("the tree does not use the blackboard key %q", key)
	})
}

// mentions reports whether a key is in a node's attribute or in the default of one of its ports.
func (w *world) mentions(key string) bool {
	if slash := strings.LastIndex(key, "/"); slash > 0 {
		subtree := key[:slash]
		if slices.ContainsFunc(w.allNodes, func(n *nodeRecord) bool { return n.Name == subtree && n.Kind == journal.NodeSubTree }) {
			key = key[slash+1:]
		}
	}
	word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.TrimPrefix(key, "@")) + `($|\W)`)
	if w.anyAttribute(word.MatchString) {
		return true
	}
	leaves, err := w.catalog.leaves()
	return err == nil && slices.ContainsFunc(leaves.Registry().Types(), func(t bt.NodeType) bool {
		return slices.ContainsFunc(t.Ports, func(p bt.Port) bool { return p.Default != nil && word.MatchString(*p.Default) }) &&
			slices.ContainsFunc(w.allNodes, func(n *nodeRecord) bool { return n.Type == t.ID })
	})
}
