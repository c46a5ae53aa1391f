package bt

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/internal/userfile"
	"github.com/bt-executor/bt_executor/pkg/bt/internal/xmltree"
)

type element = xmltree.Element

// Document is a tree file together with the files that it includes. It is immutable.
type Document struct {
	file     *file
	main     string
	trees    []*treeDef
	byID     map[string]*treeDef
	models   []NodeType
	modelOf  map[string]int
	hash     string
	errors   faults
	warnings faults
}

type file struct {
	name   string
	line   int // of <root>
	format format
}

// treeDef is a <BehaviorTree>.
type treeDef struct {
	id      string
	file    *file
	element *element
}

// ReadFile reads a tree file and its includes. Its error is an Errors.
//
// A document comes back with the error whenever the file itself is readable XML. Build then
// repeats those errors together with its own, so that one run can report them all.
func ReadFile(path string, o Options) (*Document, error) {
	xml, err := userfile.Read(path, maxFileBytes, errTooLarge)
	if err != nil {
		return nil, Errors{{File: path, Message: "cannot read the file: " + err.Error(), cause: err}}
	}
	return Parse(path, xml, o)
}

// Parse is ReadFile for XML in memory. Errors give name as the file, and includes are relative to it.
func Parse(name string, xml []byte, o Options) (*Document, error) {
	if len(xml) > maxFileBytes {
		return nil, Errors{{File: name, Message: errTooLarge.Error()}}
	}
	r := reader{
		Document:    &Document{byID: map[string]*treeDef{}, modelOf: map[string]int{}},
		findPackage: o.FindPackage,
		bytesLeft:   maxFileBytes,
		budget:      xmltree.Budget{Elements: maxElements, Attributes: maxAttributes},
		digest:      sha256.New(),
		hints:       map[string]string{},
	}
	if r.read(name, xml, formatUnstated); r.file == nil {
		return nil, r.errors.err()
	}
	r.hash = hex.EncodeToString(r.digest.Sum(nil))
	for _, tree := range r.trees {
		if id, _ := tree.element.Attr("ID"); id == "" && len(r.trees) > 1 {
			r.errors.addf(tree.file.name, tree.element.Line, "a BehaviorTree needs an ID when there are several")
		}
	}
	return r.Document, r.errors.err()
}

// TreeIDs returns the IDs of all trees, those of included files first.
func (d *Document) TreeIDs() []string {
	ids := make([]string, len(d.trees))
	for i, tree := range d.trees {
		ids[i] = tree.id
	}
	return ids
}

// MainTree returns the tree that main_tree_to_execute names, or else the file's only tree.
func (d *Document) MainTree() (string, error) {
	tree, err := d.tree("")
	if err != nil {
		return "", Errors{err}
	}
	return tree.id, nil
}

// tree returns the tree with that ID, or the main tree if id is empty.
func (d *Document) tree(id string) (*treeDef, *Error) {
	if id == "" {
		id = d.main
	}
	if tree := d.byID[id]; tree != nil {
		return tree, nil
	}
	own := slices.DeleteFunc(slices.Clone(d.trees), func(t *treeDef) bool { return t.file != d.file })
	err := &Error{File: d.file.name, Line: d.file.line}
	switch {
	case len(d.trees) == 0:
		err.Message = "the file has no BehaviorTree"
	case id != "":
		err.Message = fmt.Sprintf("there is no tree %q%s", id, hintAmong(id, "trees", d.TreeIDs()))
	case len(d.trees) == 1:
		return d.trees[0], nil
	case len(own) == 1:
		return own[0], nil
	default:
		err.Message = "say which tree to run, with main_tree_to_execute or a tree ID" + hintAmong("", "trees", d.TreeIDs())
	}
	return nil, err
}

// hintAmong suggests what name may have meant, or else lists the choices.
func hintAmong(name, plural string, choices []string) string {
	const most = 20
	if hint := suggest.DidYouMean(name, choices); hint != "" || len(choices) == 0 {
		return hint
	}
	if len(choices) > most {
		choices = append(choices[:most:most], "...")
	}
	return fmt.Sprintf("; the %s are %s", plural, strings.Join(choices, ", "))
}

// Hash returns the SHA-256 of the file and its includes, in hexadecimal.
func (d *Document) Hash() string { return d.hash }

// Warnings returns what is legal in the files but may not mean what their author thinks.
func (d *Document) Warnings() Errors { return d.warnings.sorted() }

// reader gathers files into a Document.
type reader struct {
	*Document
	findPackage func(string) (string, error)
	bytesLeft   int
	budget      xmltree.Budget
	digest      hash.Hash
	hints       map[string]string // for attributes that start with _
	reading     map[string]bool   // by real path: true until the file's includes are done
}

func (r *reader) read(name string, xml []byte, inherited format) {
	r.bytesLeft -= len(xml)
	r.digest.Write(xml)
	root, problems := xmltree.Parse(xml, &r.budget)
	for _, p := range problems {
		r.errors.addf(name, p.Line, "%s", p.Message)
	}
	if root == nil {
		return
	}
	f := &file{name: name, line: root.Line}
	r.detectFormat(f, root, inherited)
	if r.file == nil {
		r.file = f
		r.main, _ = root.Attr("main_tree_to_execute")
	}
	r.warnOfMisplaced(f, root)
	r.includeAll(f, root)
	for _, e := range root.Children {
		switch e.Tag {
		case "BehaviorTree":
			r.addTree(f, e)
		case "TreeNodesModel":
			r.addModels(f, e)
		case "include":
		default:
			r.warnings.addf(name, e.Line, "<%s> is ignored here%s", e.Tag, suggest.DidYouMean(e.Tag, []string{"BehaviorTree", "TreeNodesModel", "include"}))
		}
	}
}

func (r *reader) addTree(f *file, e *element) {
	id, _ := e.Attr("ID")
	if id == "" {
		id = fmt.Sprint("BehaviorTree_", len(r.trees))
	}
	if first := r.byID[id]; first != nil {
		r.errors.addf(f.name, e.Line, "the tree %q is already defined at %s:%d", id, first.file.name, first.element.Line)
		return
	}
	if t := builtInTypes()[id]; t != nil && t.Standard() && f.format == format4 {
		r.errors.addf(f.name, e.Line, "a tree cannot be named %q, like a built-in node", id)
	}
	if err := checkCount("BehaviorTree", len(e.Children), 1, 1); err != nil {
		r.errors.addf(f.name, e.Line, "%v", err)
	}
	r.warnOfMisplaced(f, e)
	walk(e, func(node *element) {
		r.warnOfTypos(f, node)
		if f.format != format4 {
			r.upgrade(f, node)
		}
	})
	r.byID[id] = &treeDef{id, f, e}
	r.trees = append(r.trees, r.byID[id])
}

func walk(e *element, visit func(*element)) {
	visit(e)
	for _, child := range e.Children {
		walk(child, visit)
	}
}

// warnOfMisplaced finds a node's attributes on a <root> or a <BehaviorTree>, where BehaviorTree.CPP ignores them too.
func (r *reader) warnOfMisplaced(f *file, e *element) {
	for _, a := range e.Attrs {
		meant, place := ReservedAttribute(a.Name), "the tree's top node"
		if meant == "" || a.Value == "" || a.Name == recheckAttribute && e.Tag == "BehaviorTree" {
			continue
		}
		if meant == "_autoremap" {
			place = "the SubTree that calls the tree"
		}
		r.warnings.addf(f.name, e.Line, "%s is ignored on <%s>; put %s on %s", a.Name, e.Tag, meant, place)
	}
}

// warnOfTypos finds misspelt guards, which are legal: editors keep their notes in attributes that start with _.
func (r *reader) warnOfTypos(f *file, e *element) {
	for _, a := range e.Attrs {
		if !strings.HasPrefix(a.Name, "_") || slices.Contains(reservedAttributes, a.Name) || r.warnings.full() {
			continue
		}
		if instead := version3Attributes[a.Name]; instead == "" {
			if hint := r.suggestAttribute(a.Name); hint != "" {
				r.warnings.addf(f.name, e.Line, "the attribute %s is ignored%s", a.Name, hint)
			}
		} else if f.format == format4 {
			r.warnings.addf(f.name, e.Line, "%s is from version 3 and is ignored in this version 4 file; write %s", a.Name, instead)
		}
	}
}

// suggestAttribute looks at each name once, since an editor puts the same notes on every node.
func (r *reader) suggestAttribute(name string) string {
	hint, known := r.hints[name]
	if !known && len(r.hints) < maxErrors {
		hint = suggest.DidYouMean(name, reservedAttributes)
		r.hints[name] = hint
	}
	return hint
}
