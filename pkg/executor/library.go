package executor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

// maxLibraryFiles bounds the work of one request, since any node can set behavior_trees.
const maxLibraryFiles = 1000

// library holds the trees that ExecuteTree can run: those in tree_file and in
// behavior_trees. It is read afresh for each request, so edits take effect.
type library struct {
	documents []*bt.Document
	// problems are files that could not be used. They stop only the trees in them.
	problems []error
}

// readLibrary may run beside the loop.
func (e *Executor) readLibrary(s settings) library {
	var l library
	var files []string
	if s.treeFile != "" {
		files = append(files, s.treeFile)
	}
	for _, entry := range s.behaviorTrees {
		found, err := treeFiles(entry)
		if err != nil {
			l.problems = append(l.problems, err)
		}
		files = append(files, found...)
	}
	if len(files) > maxLibraryFiles {
		return library{problems: []error{fmt.Errorf("behavior_trees names more files than the limit of %d", maxLibraryFiles)}}
	}
	for _, file := range files {
		if document, err := e.config.ReadTree(file, bt.Options{}); err == nil {
			l.documents = append(l.documents, document)
		} else {
			l.problems = append(l.problems, err)
		}
	}
	return l
}

// treeFiles lists the XML files that an entry of behavior_trees stands for: a
// file, a folder, or either one under a package's share folder.
func treeFiles(entry string) ([]string, error) {
	path := entry
	info, err := os.Stat(path)
	if pkg, rest, _ := strings.Cut(entry, "/"); err != nil && pkg != "" {
		if share, findErr := bt.FindPackage(pkg); findErr == nil {
			path = filepath.Join(share, rest)
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("behavior_trees: %s is not a file, a folder or a package/folder", entry)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	children, err := os.ReadDir(path)
	var files []string
	for _, child := range children {
		if strings.EqualFold(filepath.Ext(child.Name()), ".xml") {
			files = append(files, filepath.Join(path, child.Name()))
		}
	}
	return files, err
}

func (l library) ids() []string {
	var ids []string
	for _, document := range l.documents {
		ids = append(ids, document.TreeIDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// find returns a document that holds the tree, linked to the rest of the library, and the tree's file.
func (l library) find(id string) (*bt.Document, string, error) {
	var home *bt.Document
	for _, document := range l.documents {
		file := document.TreeFile(id)
		switch {
		case file == "":
		case home == nil:
			home = document
		case !sameFile(file, home.TreeFile(id)):
			return nil, "", fmt.Errorf("both %s and %s have a tree %q", home.TreeFile(id), file, id)
		}
	}
	if home == nil {
		missing := fmt.Errorf("there is no tree %.100q in tree_file or behavior_trees%s", id, suggest.DidYouMean(id, l.ids()))
		return nil, "", errors.Join(append([]error{missing}, l.problems...)...)
	}
	others := slices.DeleteFunc(slices.Clone(l.documents), func(d *bt.Document) bool { return d == home })
	return home.Link(others), home.TreeFile(id), nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}
