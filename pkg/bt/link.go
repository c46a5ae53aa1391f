package bt

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/userfile"
)

// TreeFile returns the name of the file that a tree is written in, or "" if there is no such tree.
func (d *Document) TreeFile(id string) string {
	if tree := d.byID[id]; tree != nil {
		return tree.file.name
	}
	return ""
}

// Link returns a document in which d's trees can also call those of others, with no include.
// An ID that d defines keeps its meaning. One that two other files define is left out, so
// that a call to it is an error and not a guess.
func (d *Document) Link(others []*Document) *Document {
	linked := *d
	linked.trees, linked.byID = slices.Clone(d.trees), maps.Clone(d.byID)
	ambiguous := map[string]bool{}
	var hashes strings.Builder
	hashes.WriteString(d.hash)
	for _, other := range others {
		hashes.WriteString(other.hash)
		for _, tree := range other.trees {
			switch first := linked.byID[tree.id]; {
			case first == nil:
				linked.byID[tree.id], linked.trees = tree, append(linked.trees, tree)
			case d.byID[tree.id] == nil && userfile.RealPath(first.file.name) != userfile.RealPath(tree.file.name):
				ambiguous[tree.id] = true
			}
		}
	}
	linked.trees = slices.DeleteFunc(linked.trees, func(tree *treeDef) bool { return ambiguous[tree.id] })
	maps.DeleteFunc(linked.byID, func(id string, _ *treeDef) bool { return ambiguous[id] })
	if len(others) > 0 {
		sum := sha256.Sum256([]byte(hashes.String()))
		linked.hash = hex.EncodeToString(sum[:])
	}
	return &linked
}
