package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/model"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/rosleaves"
)

// modelRun is one use of the model command.
type modelRun struct {
	leaves                              *leafFlags
	mermaid, graphviz, skeleton, schema bool
	treeID                              string
}

func newModelCommand(nodes *bt.Registry) *cobra.Command {
	r := &modelRun{}
	command := &cobra.Command{
		Use:   "model [FILE...]",
		Short: "Print a palette for Groot2, a diagram of a tree, a YAML skeleton or the schema",
		Long: `Print a palette for Groot2, a diagram of a tree, a YAML skeleton or the schema.

With no flag, this prints a TreeNodesModel of every leaf, and of the built-in
nodes that BehaviorTree.CPP does not have. A YAML file adds its leaves.`,
		Example: `  bt_executor model leaves.yaml > palette.xml
  bt_executor model --mermaid mission.xml
  bt_executor model --graphviz --tree GoHome mission.xml | dot -Tsvg > go_home.svg
  bt_executor model --skeleton project.btproj > leaves.yaml
  bt_executor model --schema > leaves.schema.json`,
	}
	r.leaves = addLeafFlags(command)
	flags := command.Flags()
	flags.BoolVar(&r.mermaid, "mermaid", false, "draw the tree in FILE as a Mermaid flowchart")
	flags.BoolVar(&r.graphviz, "graphviz", false, "draw the tree in FILE in Graphviz's dot language")
	flags.StringVar(&r.treeID, "tree", "", "draw the tree with this `ID`, not the main one")
	flags.BoolVar(&r.skeleton, "skeleton", false, "write a leaves file to complete, from the TreeNodesModel in each FILE")
	flags.BoolVar(&r.schema, "schema", false, "print the JSON Schema of a leaves file")
	command.RunE = func(_ *cobra.Command, files []string) error { return r.run(nodes, files, command.OutOrStdout()) }
	return command
}

func (r *modelRun) run(nodes *bt.Registry, files []string, out io.Writer) error {
	leaves, trees, err := r.leaves.load(nodes, files)
	if mistake := r.checkUsage(len(trees)); mistake != nil {
		return usageError{mistake}
	}
	switch {
	case err != nil:
	case r.mermaid || r.graphviz:
		err = r.draw(leaves, trees[0], out)
	case r.skeleton:
		err = writeSkeleton(nodes, trees, out)
	case r.schema:
		_, err = out.Write(rosleaves.Schema())
	default:
		err = model.WritePalette(out, leaves.Registry().Types())
	}
	return err
}

func (r *modelRun) checkUsage(trees int) error {
	chosen := slices.DeleteFunc([]bool{r.mermaid, r.graphviz, r.skeleton, r.schema}, func(on bool) bool { return !on })
	switch draws := r.mermaid || r.graphviz; {
	case len(chosen) > 1:
		return errors.New("give only one of --mermaid, --graphviz, --skeleton and --schema")
	case draws && trees != 1:
		return errors.New("a diagram needs exactly one tree file")
	case r.skeleton && trees == 0:
		return errors.New("--skeleton needs a file with a TreeNodesModel")
	case !draws && !r.skeleton && trees > 0:
		return errors.New("say what to make of the tree file: --mermaid, --graphviz or --skeleton")
	case !draws && r.treeID != "":
		return errors.New("--tree is for --mermaid and --graphviz")
	}
	return nil
}

func (r *modelRun) draw(leaves *rosleaves.Leaves, file string, out io.Writer) error {
	// A picture is as useful for a project whose leaves are in C++.
	tree, err := leaves.Registry().LoadFile(file, bt.Options{TreeID: r.treeID, AllowUnknown: true})
	if err != nil {
		return err
	}
	if r.mermaid {
		return model.WriteMermaid(out, tree.Nodes())
	}
	return model.WriteGraphviz(out, tree.Nodes())
}

// writeSkeleton leaves out the types that need no declaration, and takes the first model of a type that has several.
func writeSkeleton(nodes *bt.Registry, files []string, out io.Writer) error {
	known := map[string]bool{}
	for _, t := range nodes.Types() {
		known[t.ID] = true
	}
	var models []bt.NodeType
	var errs []error
	for _, file := range files {
		document, err := bt.ReadFile(file, bt.Options{})
		if errs = append(errs, err); err != nil {
			continue
		}
		for _, m := range document.Models() {
			if !known[m.ID] && m.Kind != bt.SubTree {
				known[m.ID], models = true, append(models, m)
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if len(models) == 0 {
		return fmt.Errorf("%s: no TreeNodesModel describes a node type to declare; Groot2 can export one", files[0])
	}
	_, err := out.Write(rosleaves.Skeleton(models))
	return err
}
