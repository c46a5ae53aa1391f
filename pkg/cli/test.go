package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/scenario"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// testRun is one use of the test command.
type testRun struct {
	options                     scenario.Options
	only, junitFile, recordings string
	verbose, showCoverage       bool

	out                    io.Writer
	junit                  scenario.JUnit
	coverage               scenario.Coverage
	passed, failed, broken int
}

func newTestCommand(nodes *bt.Registry) *cobra.Command {
	r := &testRun{}
	command := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run scenario tests, in virtual time and without ROS",
		Long: `Run scenario tests, in virtual time and without ROS.

A scenario is a YAML file that says what happens around a tree and what the tree
should do about it. A folder stands for the files named *` + scenario.Suffix + ` in and
below it. The exit status is 1 if any fails. docs/testing.md has all the steps.

  tree: mission.xml
  robot: true
  steps:
    - expect goal: navigate_to_pose
    - robot: {battery: 0.15}
    - expect cancel: navigate_to_pose
      within: 100ms`,
		Example: `  bt_executor test config/trees
  bt_executor test --coverage --junit report.xml missions`,
		Args: cobra.MinimumNArgs(1),
	}
	leaves := addLeafFlags(command)
	flags := command.Flags()
	flags.StringVar(&r.only, "run", "", "run only the scenarios whose name matches this `regexp`")
	flags.BoolVarP(&r.verbose, "verbose", "v", false, "also print the timelines of scenarios that pass")
	flags.BoolVar(&r.showCoverage, "coverage", false, "list the nodes that never ran, never failed or were never halted")
	flags.StringVar(&r.junitFile, "junit", "", "write JUnit XML to this `file`")
	flags.StringVar(&r.recordings, "recordings", "failed-scenarios", "leave the recordings of failures in this `folder`; empty for none")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		r.out = command.OutOrStdout()
		r.options = scenario.Options{Nodes: nodes, Leaves: leaves.files, Interfaces: leaves.interfaces}
		return r.run(paths, command.ErrOrStderr())
	}
	return command
}

func (r *testRun) run(paths []string, stderr io.Writer) error {
	only, err := regexp.Compile(r.only)
	if err != nil {
		return usageError{fmt.Errorf("--run: %w", err)}
	}
	refuse := func(file string, err error) {
		r.broken++
		r.junit.AddError(file, err)
		fmt.Fprintln(stderr, err)
	}
	files, err := scenario.Find(paths...)
	if err != nil {
		refuse(strings.Join(paths, " "), err)
	}
	for _, file := range files {
		scenarios, err := scenario.Load(file, r.options)
		if err != nil {
			refuse(file, err)
		}
		heading := journal.Printable(file) + "\n"
		for _, s := range scenarios {
			if only.MatchString(s.Name) {
				fmt.Fprint(r.out, heading)
				heading = ""
				r.report(s.Run())
			}
		}
	}
	if r.passed+r.failed+r.broken == 0 {
		refuse(strings.Join(paths, " "), fmt.Errorf("no scenario's name matches %q", r.only))
	}
	return r.finish()
}

func (r *testRun) report(result scenario.Result) {
	r.coverage.Add(result)
	verdict, failure, details := "ok  ", "", ""
	if result.Err != nil {
		r.failed++
		failure = result.Explain(r.recordings)
		verdict, details = "FAIL", failure
	} else {
		r.passed++
		result.ForgetFailure(r.recordings)
		if r.verbose {
			details = strings.Join(result.Timeline(), "\n")
		}
	}
	r.junit.Add(result.Scenario, failure)
	fmt.Fprintf(r.out, "  %s  %s (%v)\n", verdict, journal.Printable(result.Scenario.Name), result.Elapsed.Round(time.Millisecond))
	if details != "" {
		fmt.Fprintf(r.out, "\n%s\n\n", details)
	}
}

func (r *testRun) finish() error {
	if r.showCoverage {
		r.coverage.Write(r.out)
	}
	summary := fmt.Sprintf("%d passed, %d failed", r.passed, r.failed)
	if r.broken > 0 {
		summary += ", and some could not be run"
	}
	fmt.Fprintln(r.out, summary+".")
	if r.junitFile != "" {
		var report bytes.Buffer
		if err := r.junit.Write(&report); err != nil {
			return err
		}
		if err := os.WriteFile(r.junitFile, report.Bytes(), 0o644); err != nil {
			return err
		}
	}
	if r.failed+r.broken > 0 {
		return errReported
	}
	return nil
}
