package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/lint"
	"github.com/bt-executor/bt_executor/internal/scenario"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
	"github.com/bt-executor/bt_executor/pkg/rosleaves"
)

// checkRun is one use of the check command.
type checkRun struct {
	checker        lint.Checker
	leaves         *leafFlags
	preconditions  string
	strict, asJSON bool
}

func newCheckCommand(nodes *bt.Registry) *cobra.Command {
	r := &checkRun{}
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Find the mistakes in trees and leaves files, without ROS",
		Long: `Find the mistakes in trees and leaves files, without ROS.

Every tree in each file is checked, and each mistake is printed once, as
FILE:LINE: message. A YAML file is checked as a leaves file, and the trees can
use its leaves. The exit status is 1 if there is an error, and 0 if there are
only warnings. docs/check.md explains each warning.`,
		Example: `  bt_executor check mission.xml leaves.yaml
  bt_executor check --leaves nav2.yaml --blackboard goal navigate_to_pose.xml
  bt_executor check --allow-unknown --strict trees/*.xml`,
		Args: cobra.MinimumNArgs(1),
	}
	r.leaves = addLeafFlags(command)
	flags := command.Flags()
	flags.BoolVar(&r.checker.Build.AllowUnknown, "allow-unknown", false, "take undeclared node types as given, as in a project with C++ leaves")
	flags.StringSliceVarP(&r.checker.HostKeys, "blackboard", "b", nil, "`keys` that the host fills, with commas between them (repeatable)")
	flags.StringVar(&r.preconditions, "preconditions", "recheck", "the `rule` that the trees will run under: recheck or on_start")
	flags.BoolVar(&r.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&r.asJSON, "json", false, "print the findings as a JSON array")
	command.RunE = func(_ *cobra.Command, files []string) error {
		rule, ok := bt.ParseRule(r.preconditions)
		if !ok {
			return usageError{fmt.Errorf("--preconditions is recheck or on_start, not %q", r.preconditions)}
		}
		r.checker.Build.Preconditions = rule
		return r.report(r.find(nodes, files), command.OutOrStdout(), command.ErrOrStderr())
	}
	return command
}

// load reads the leaves files of the flags and those among files. It also returns the other files.
func (f *leafFlags) load(nodes *bt.Registry, files []string) (_ *rosleaves.Leaves, trees []string, _ error) {
	leaves := slices.Clone(f.files)
	for _, file := range files {
		if !scenario.IsYAML(file) {
			trees = append(trees, file)
		} else if !slices.Contains(leaves, file) {
			leaves = append(leaves, file)
		}
	}
	loaded, err := rosleaves.Load(nodes, msgdef.New(f.interfaces...), leaves...)
	return loaded, trees, err
}

func (r *checkRun) find(nodes *bt.Registry, files []string) []lint.Finding {
	// A scenario lies beside its tree, so a shell's * takes it in. It is for the test command.
	if others := slices.DeleteFunc(slices.Clone(files), isScenarioFile); len(others) > 0 {
		files = others
	} else {
		return lint.Errors(bt.Errors{{File: files[0], Message: "this is a scenario; run it with the test command"}})
	}
	leaves, trees, err := r.leaves.load(nodes, files)
	if err == nil {
		r.checker.Registry, r.checker.Build.Blackboard, r.checker.InputFault = leaves.Registry(), leaves.Blackboard(), leaves.InputFault
		return append(lint.Warnings(leaves.Warnings()), r.checker.Files(trees...)...)
	}
	// Without the leaves, only the trees' errors that do not depend on them can be trusted.
	r.checker.Registry, r.checker.Build.AllowUnknown = nodes, true
	return append(lint.Errors(err), slices.DeleteFunc(r.checker.Files(trees...), isWarning)...)
}

func isScenarioFile(path string) bool { return strings.HasSuffix(path, scenario.Suffix) }

func isWarning(f lint.Finding) bool { return f.Severity == lint.Warning }

func (r *checkRun) report(findings []lint.Finding, stdout, stderr io.Writer) error {
	out := bufio.NewWriter(stdout)
	warnings := 0
	for _, f := range findings {
		if isWarning(f) {
			warnings++
		}
		if !r.asJSON {
			fmt.Fprintln(out, f)
		}
	}
	if r.asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(append([]lint.Finding{}, findings...)); err != nil { // [] for none, not null
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	failures := len(findings) - warnings
	if !r.asJSON {
		fmt.Fprintln(stderr, checkSummary(failures, warnings))
	}
	if failures > 0 || r.strict && warnings > 0 {
		return errReported
	}
	return nil
}

func checkSummary(failures, warnings int) string {
	var parts []string
	count := func(n int, noun string) {
		if n == 1 {
			parts = append(parts, "1 "+noun)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, noun))
		}
	}
	count(failures, "error")
	count(warnings, "warning")
	if parts == nil {
		return "No mistakes found."
	}
	return strings.Join(parts, " and ") + "."
}
