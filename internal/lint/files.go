package lint

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// Checker finds the errors and warnings in tree files.
type Checker struct {
	Registry *bt.Registry
	// Build is how the trees would be built. All are checked, whatever its TreeID.
	Build bt.Options
	// HostKeys are keys of the root blackboard that something other than the tree writes.
	HostKeys []string
}

// report is the outcome for one file that the user named.
type report struct {
	file     string          // its real path
	includes map[string]bool // the real paths of the files that its trees are in
	findings []Finding
}

// Files checks every tree in the files, and returns each finding once, by file and line.
// A file that another of them includes is checked as a part of that one, where its callers are.
func (c Checker) Files(paths ...string) []Finding {
	options := Options{HostKeys: c.HostKeys, Names: slices.Concat(c.Registry.Inputs(), c.Registry.Constants()), Preconditions: c.Build.Preconditions}
	for key := range c.Build.Blackboard {
		options.HostKeys = append(slices.Clip(options.HostKeys), key)
	}
	real := realPaths{}
	reports := make([]report, len(paths))
	includers := map[string][]*report{}
	for i, path := range paths {
		reports[i] = c.file(path, options, real)
		for included := range reports[i].includes {
			includers[included] = append(includers[included], &reports[i])
		}
	}

	var findings []Finding
	seen, order, spelling := map[identity]bool{}, map[string]int{}, map[string]string{}
	for _, r := range reports {
		// Files that include each other both stay, or their error would be lost.
		if slices.ContainsFunc(includers[r.file], func(other *report) bool { return other.file != r.file && !r.includes[other.file] }) {
			continue
		}
		for _, f := range r.findings {
			file := real.of(f.File)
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

func (c Checker) file(path string, options Options, real realPaths) report {
	r := report{file: real.of(path), includes: map[string]bool{}}
	document, err := bt.ReadFile(path, c.Build)
	if document == nil {
		r.findings = Errors(err)
		return r
	}
	main, _ := document.MainTree()
	ports := subtreePorts(document)
	var warnings []Finding
	err = c.Registry.Survey(document, c.Build, func(nodes []bt.NodeInfo) {
		for i := range nodes {
			if i == 0 || nodes[i].File != nodes[i-1].File {
				r.includes[real.of(nodes[i].File)] = true
			}
		}
		// A library may hold subtrees that this file has no use for.
		root := &nodes[0]
		isSpare := main != "" && root.TreeID != main && root.File != path
		withPorts := options
		withPorts.HostKeys = slices.Concat(options.HostKeys, ports[root.TreeID])
		warnings = append(warnings, certain(inspect(nodes, withPorts), !isSpare)...)
	})
	r.findings = slices.Concat(Errors(err), Warnings(document.Warnings()), certain(warnings, err == nil))
	return r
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

// realPaths gives all the names of one file the same spelling.
type realPaths map[string]string

func (known realPaths) of(path string) string {
	if known[path] == "" {
		absolute, _ := filepath.Abs(path)
		resolved, _ := filepath.EvalSymlinks(absolute)
		known[path] = cmp.Or(resolved, absolute, path)
	}
	return known[path]
}
