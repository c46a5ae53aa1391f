package bt

// maxSurveyNodes bounds a document whose many trees each call the same large one.
const maxSurveyNodes = 5 * maxNodes

// Survey checks every tree of d, for tools, and returns every fault as an Errors. It calls visit with
// the nodes of the main tree and of each tree that no other calls, so a subtree is seen only as its
// callers use it. A tree with faults is described too, as far as it makes sense. Options.TreeID is not used.
// Of those trees, it passes over the ones for which skip, if it is not nil, is true.
func (r *Registry) Survey(d *Document, o Options, skip func(treeID string) bool, visit func([]NodeInfo)) error {
	b := r.newBuilder(d, o)
	b.describesOnly = true
	if d.main != "" || len(d.trees)+len(d.models) == 0 {
		if _, err := d.tree(""); err != nil {
			b.faults.add(err)
		}
	}
	roots, ok := b.measureRoots()
	for i := 0; ok && i < len(roots) && !b.faults.full() && !b.tooManyKeys; i++ {
		if skip != nil && skip(roots[i].id) {
			continue
		}
		b.Tree = &Tree{registry: r}
		if b.plant(roots[i], *b.sizes[roots[i]]); len(b.nodes) > 0 && !b.tooManyKeys {
			visit(b.Nodes())
		}
	}
	return b.faults.err()
}

// measureRoots returns trees that between them reach all others, and whether they are within the limits.
func (b *builder) measureRoots() (roots []*treeDef, ok bool) {
	called := map[string]bool{}
	for _, def := range b.doc.trees {
		walk(def.element, func(e *element) {
			if b.isCall(def.file, e) {
				called[typeID(e)] = true
			}
		})
	}
	for _, def := range b.doc.trees {
		if !called[def.id] || def.id == b.doc.main {
			roots = append(roots, def)
		}
	}
	nodes, uncalled := 0, len(roots)
	for i, def := range append(roots[:uncalled:uncalled], b.doc.trees...) {
		if i >= uncalled {
			if b.sizes[def] != nil {
				continue
			}
			roots = append(roots, def) // only a cycle leads here
		}
		total, ok := b.measureTree(def, 0)
		if !ok {
			return nil, false
		}
		if nodes += total.nodes; nodes > maxSurveyNodes {
			b.faults.addf(def.file.name, def.element.Line,
				"with their subtrees expanded, the file's trees together exceed the limit of %d nodes", maxSurveyNodes)
			return nil, false
		}
	}
	return roots, true
}
