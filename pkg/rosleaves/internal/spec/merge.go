package spec

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// Merge lays each document over those before it, and decodes the result. The
// File holds what could be read, even when there are errors.
func Merge(documents ...*Document) (*File, []*Error) {
	d := &decoder{}
	merged := &node{kind: yaml.MappingNode}
	for _, document := range documents {
		d.errs = append(d.errs, document.errs...)
		if document.root != nil {
			merged = overlay(withoutMovedLeaves(merged, document.root), document.root, nil)
		}
	}
	var file File
	d.decode(merged, &file)
	return &file, d.errs
}

var (
	leafSections = []string{"conditions", "actions", "services", "publishers", "cancels", "aliases"}
	dataSections = []string{"places", "routes", "constants", "blackboard"}
	// wholeKeys hold one value, even when it is written as a map.
	wholeKeys = []string{"default", "initial", "on_halt"}
	// typedKeys are replaced, not merged, by an entry that changes the type.
	typedKeys = []string{"goal", "request", "message", "outputs"}
)

// overlay returns base with the keys of top changed. A null removes a key.
func overlay(base, top *node, path []string) *node {
	if top.kind != yaml.MappingNode || isWhole(path) {
		return top
	}
	merged := &node{Pos: top.Pos, kind: yaml.MappingNode}
	if base != nil && len(path) == 2 {
		base = without(base, func(key string) bool { return displaces(base, top, key) })
	}
	places := map[string]int{}
	if base != nil {
		merged.pairs = slices.Clone(base.pairs)
		for i, p := range merged.pairs {
			places[p.key] = i
		}
	}
	for _, p := range top.pairs {
		inner := append(slices.Clip(path), p.key)
		i, exists := places[p.key]
		switch {
		case len(path) == 0 && p.value.isNull(): // a section whose entries are all commented out
		case exists:
			p.value = overlay(merged.pairs[i].value, p.value, inner)
			merged.pairs[i] = p
		default:
			p.value = overlay(nil, p.value, inner)
			merged.pairs = append(merged.pairs, p)
		}
	}
	// A null that removed nothing stays, so that a misspelt key is still reported.
	merged.pairs = slices.DeleteFunc(merged.pairs, func(p pair) bool {
		_, existed := places[p.key]
		return existed && p.value.isNull()
	})
	return merged
}

func isWhole(path []string) bool {
	return len(path) == 2 && slices.Contains(dataSections, path[0]) ||
		len(path) > 2 && slices.Contains(wholeKeys, path[len(path)-1])
}

// displaces reports whether a key of an entry makes no sense once top has changed that entry.
func displaces(entry, top *node, key string) bool {
	switch {
	case key == "tf":
		return top.get("topic") != nil
	case key == "topic" || key == "type" || key == "qos" || key == "same_topic_as":
		return top.get("tf") != nil
	case key == "wrong_scale":
		// The two together set a new scale.
		return top.get("value") != nil && top.get("valid") != nil
	case slices.Contains(typedKeys, key) && top.get(key) != nil:
		before, after := entry.get("type"), top.get("type")
		return before != nil && after != nil && (before.scalar == nil || after.scalar == nil || before.scalar.Value != after.scalar.Value)
	}
	return false
}

// withoutMovedLeaves drops the leaves that top declares again as another kind.
func withoutMovedLeaves(base, top *node) *node {
	sections := map[string]string{}
	for _, section := range top.pairs {
		if slices.Contains(leafSections, section.key) {
			for _, leaf := range section.value.pairs {
				sections[leaf.key] = section.key
			}
		}
	}
	result := *base
	result.pairs = slices.Clone(base.pairs)
	for i, section := range result.pairs {
		if slices.Contains(leafSections, section.key) {
			result.pairs[i].value = without(section.value, func(leaf string) bool {
				return sections[leaf] != "" && sections[leaf] != section.key
			})
		}
	}
	return &result
}

func without(n *node, drop func(key string) bool) *node {
	result := *n
	result.pairs = slices.DeleteFunc(slices.Clone(n.pairs), func(p pair) bool { return drop(p.key) })
	return &result
}
