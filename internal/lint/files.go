package lint

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/bt-executor/bt_executor/internal/userfile"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

// Checker finds the errors and warnings in tree files.
type Checker struct {
	Registry *bt.Registry
	// Build is how the trees would be built. All are checked, whatever its TreeID.
	Build bt.Options
	// HostKeys are keys of the root blackboard that something other than the tree writes.
	HostKeys []string
	// InputFault, if not nil, says why a tree cannot read an input, or "" if it can.
	InputFault func(name string) string
}

// fileCheck is one run of a Checker.
type fileCheck struct {
	Checker
	options Options
	real    realPaths
	// spares are the trees of libraries, by real path and ID, that have been checked with no caller.
	spares map[[2]string]bool
}

// Files checks every tree in the files, and returns each finding once, by file and line.
// A file that another of them includes is checked as a part of that one, where its callers are.
func (c Checker) Files(paths ...string) []Finding {
	run := fileCheck{Checker: c, real: realPaths{}, spares: map[[2]string]bool{}, options: Options{
		HostKeys:      slices.AppendSeq(slices.Clone(c.HostKeys), maps.Keys(c.Build.Blackboard)),
		Inputs:        c.Registry.Inputs(),
		Constants:     c.Registry.Constants(),
		Preconditions: c.Build.Preconditions,
	}}
	var findings []Finding
	seen, order, spelling := map[identity]bool{}, map[string]int{}, map[string]string{}
	for _, path := range run.outermost(paths) {
		for _, f := range run.file(path) {
			file := run.real.of(f.File)
			if spelling[file] == "" {
				spelling[file], order[f.File] = f.File, len(order)
			}
			if f.File = spelling[file]; !seen[f.identity()] {
				seen[f.identity()] = true
				findings = append(findings, f)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(order[a.File], order[b.File]), cmp.Compare(a.Line, b.Line))
	})
	return findings
}

// outermost leaves out the files whose trees another of them includes.
func (c *fileCheck) outermost(paths []string) []string {
	if len(paths) == 1 {
		return paths
	}
	includers := map[string]map[string]bool{}
	for _, path := range paths {
		document, _ := bt.ReadFile(path, c.Build) // the check of the file reports its errors
		if document == nil {
			continue
		}
		for _, id := range document.TreeIDs() {
			included := c.real.of(document.TreeFile(id))
			if includers[included] == nil {
				includers[included] = map[string]bool{}
			}
			includers[included][c.real.of(path)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		file := c.real.of(path)
		for other := range includers[file] {
			// Files that include each other both stay, or their error would be lost.
			if !includers[other][file] {
				return true
			}
		}
		return false
	})
}

func (c *fileCheck) file(path string) []Finding {
	document, err := bt.ReadFile(path, c.Build)
	if document == nil {
		return Errors(err)
	}
	main, _ := document.MainTree()
	// A library may hold subtrees that this file has no use for.
	isSpare := func(id string) bool { return main != "" && id != main && document.TreeFile(id) != path }
	wasChecked := func(id string) bool { return isSpare(id) && c.spares[[2]string{c.real.of(document.TreeFile(id)), id}] }
	ports := subtreePorts(document)
	var warnings, inputErrors []Finding
	err = c.Registry.Survey(document, c.Build, wasChecked, func(nodes []bt.NodeInfo) {
		root := &nodes[0]
		if isSpare(root.TreeID) {
			c.spares[[2]string{c.real.of(root.File), root.TreeID}] = true
		}
		options := c.options
		options.HostKeys = slices.Concat(options.HostKeys, ports[root.TreeID])
		warnings = append(warnings, certain(inspect(nodes, options), !isSpare(root.TreeID))...)
		inputErrors = append(inputErrors, c.unusableInputs(nodes)...)
	})
	return slices.Concat(Errors(err), inputErrors, Warnings(document.Warnings()), certain(warnings, err == nil))
}

// unusableInputs returns an error at the first node that reads each such input.
func (c *fileCheck) unusableInputs(nodes []bt.NodeInfo) []Finding {
	if c.InputFault == nil {
		return nil
	}
	var faults bt.Errors
	asked := map[string]bool{}
	for i := range nodes {
		for _, use := range nodes[i].Reads {
			if !isInput(use) || asked[use.Key] {
				continue
			}
			asked[use.Key] = true
			if fault := c.InputFault(use.Key); fault != "" {
				faults = append(faults, &bt.Error{File: nodes[i].File, Line: nodes[i].Line, Message: fault})
			}
		}
	}
	return fromLoader(faults, Error)
}

// subtreePorts returns, by tree, the keys that the TreeNodesModel says its callers give it.
func subtreePorts(document *bt.Document) map[string][]string {
	ports := map[string][]string{}
	for _, model := range document.Models() {
		for _, port := range model.Ports {
			if model.Kind == bt.SubTree {
				ports[model.ID] = append(ports[model.ID], port.Name)
			}
		}
	}
	return ports
}

// certain drops the warnings that need the whole tree, if a part of it is missing.
func certain(warnings []Finding, isWhole bool) []Finding {
	return slices.DeleteFunc(warnings, func(f Finding) bool { return f.needsWholeTree && !isWhole })
}

// Errors returns a finding for each fault in an error from loading trees or leaves.
func Errors(err error) []Finding {
	if faults, ok := errors.AsType[bt.Errors](err); ok || err == nil {
		return fromLoader(faults, Error)
	}
	return fromLoader(bt.Errors{{Message: err.Error()}}, Error)
}

// Warnings returns a finding for each of a loader's own warnings.
func Warnings(warnings bt.Errors) []Finding { return fromLoader(warnings, Warning) }

func fromLoader(faults bt.Errors, severity Severity) []Finding {
	findings := make([]Finding, len(faults))
	for i, e := range faults {
		findings[i] = Finding{File: e.File, Line: e.Line, Severity: severity, Rule: ruleLoad, Message: e.Message, subject: e.Message}
	}
	return findings
}

// realPaths remembers the answers of userfile.RealPath.
type realPaths map[string]string

func (known realPaths) of(path string) string {
	if known[path] == "" {
		known[path] = userfile.RealPath(path)
	}
	return known[path]
}
