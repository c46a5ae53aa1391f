package scenario

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

func (c *compiler) blackboardProbe(n *yaml.Node, _ fields) probe {
	var wanted []*keyPattern
	for _, p := range c.pairs(n) {
		key := firstName(p.key.Value)
		c.claimKey(p.key, key)
		source := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{p.key, p.value}}
		wanted = append(wanted, &keyPattern{slices.Compact([]string{key, p.key.Value}), source, c.messagePattern(nil, source)})
	}
	holds := func(w *world) bool {
		holds := true // every key is judged, so that each meets its values
		for _, p := range wanted {
			holds = p.holds(w) && holds
		}
		return holds
	}
	return c.valuesProbe("the blackboard", n, holds, func(w *world) ros.Message {
		actual := ros.Message{}
		for _, p := range wanted {
			values := map[string][]any{}
			for _, slot := range w.keyWatch(p).slots(w) {
				if slot.isSet() {
					values[slot.key] = append(values[slot.key], slot.Value().Any())
				}
			}
			for key, list := range values {
				if actual[key] = list; len(list) == 1 {
					actual[key] = list[0]
				}
			}
		}
		return actual
	})
}

// keyPattern is what an expectation says about one key.
type keyPattern struct {
	// keys are the readings of what is written: a.b may be a field of a, or a key with a dot.
	keys   []string
	source *yaml.Node
	fits   pattern // takes a message with the key as its field
}

// holds is asked after every tick, and a key may be in thousands of subtrees,
// so it judges only the values that have changed.
func (p *keyPattern) holds(w *world) bool {
	holds, slots := false, w.keyWatch(p).slots(w)
	for i := range slots {
		slot := &slots[i]
		if value := slot.Value(); value != slot.judged {
			entry := ros.Message{slot.key: value.Any()}
			w.shapes.inspectEntries(p.source, entry)
			slot.judged, slot.fits = value, value.IsSet() && p.fits(entry)
		}
		holds = holds || slot.fits
	}
	return holds
}

// keyWatch keeps the slots that a key means in the current tree.
type keyWatch struct {
	keys []string
	tree *bt.Tree
	// searched counts the tree's slots that root and subtrees were picked from.
	searched       int
	root, subtrees []watchedSlot
}

type watchedSlot struct {
	bt.Slot
	key string // as the scenario writes it
	// fits is the verdict on the value judged.
	judged bt.Value
	fits   bool
}

func (w *world) keyWatch(p *keyPattern) *keyWatch {
	if w.keyWatches[p] == nil {
		w.keyWatches[p] = &keyWatch{keys: p.keys}
	}
	return w.keyWatches[p]
}

// slots returns the root's slot if it has a value or else, those of the subtrees
// whose path ends as the key says. "@key" is the root's alone.
func (k *keyWatch) slots(w *world) []watchedSlot {
	if tree := w.executor.Tree(); tree == nil {
		return nil
	} else if tree != k.tree {
		*k = keyWatch{keys: k.keys, tree: tree}
	}
	for _, slot := range k.tree.Slots(k.searched) {
		k.searched++
		for _, key := range k.keys {
			if full := slot.Key(); full == strings.TrimPrefix(key, "@") {
				k.root = append(k.root, watchedSlot{Slot: slot, key: key})
			} else if strings.HasSuffix(full, "/"+key) {
				k.subtrees = append(k.subtrees, watchedSlot{Slot: slot, key: key})
			}
		}
	}
	if slices.ContainsFunc(k.root, watchedSlot.isSet) {
		return k.root
	}
	return k.subtrees
}

func (s watchedSlot) isSet() bool { return s.Value().IsSet() }

// claimKey makes it an error to name a blackboard key that the tree never does.
func (c *compiler) claimKey(at *yaml.Node, key string) {
	c.claim(at, func(w *world) string {
		watch := keyWatch{keys: []string{key}}
		written := slices.ContainsFunc(watch.slots(w), watchedSlot.isSet) && w.executor.Parameter(blackboardPrefix+key) == nil
		if written || w.mentions(key) {
			return ""
		}
		return fmt.Sprintf("the tree does not use the blackboard key %q%s", key, suggest.DidYouMean(key, w.keyNames()))
	})
}

// keyNames lists the current tree's keys, each in full and without its subtree's path.
func (w *world) keyNames() []string {
	var names []string
	if tree := w.executor.Tree(); tree != nil {
		for _, slot := range tree.Slots(0) {
			names = append(names, slot.Key(), path.Base(slot.Key()))
		}
	}
	return names
}

// mentions reports whether a key is in a node's attribute or in the default of one of its ports.
func (w *world) mentions(key string) bool {
	if subtree, name, found := strings.CutLast(key, "/"); found && subtree != "" {
		if slices.ContainsFunc(w.allNodes, func(n *nodeRecord) bool { return n.Name == subtree && n.Kind == journal.NodeSubTree }) {
			key = name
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
