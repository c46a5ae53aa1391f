// Package bttest runs scenario files from Go tests, with a project's own Go
// nodes. docs/testing.md describes the files.
//
//	func TestMissions(t *testing.T) {
//		nodes := bt.NewRegistry()
//		// Register the project's nodes here.
//		bttest.Run(t, nodes, "trees")
//	}
package bttest

import (
	"path/filepath"
	"testing"

	"github.com/bt-executor/bt_executor/internal/scenario"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

// Run runs the scenarios in the given files and folders, as bt_executor test
// does, each as a subtest. Nil nodes means the built-in ones.
//
// A failure leaves its recording in the subtest's ArtifactDir, which
// go test -artifacts keeps.
func Run(t *testing.T, nodes *bt.Registry, paths ...string) {
	t.Helper()
	if len(paths) == 0 {
		t.Fatal("bttest.Run needs a scenario file or a folder")
	}
	files, err := scenario.Find(paths...)
	if err != nil {
		t.Error(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			scenarios, err := scenario.Load(file, scenario.Options{Nodes: nodes})
			runAll(t, scenarios, err)
		})
	}
}

// RunText runs the scenarios in text, whose paths are relative to the test's folder.
func RunText(t *testing.T, nodes *bt.Registry, text string) {
	t.Helper()
	scenarios, err := scenario.Parse("scenario", []byte(text), scenario.Options{Nodes: nodes})
	runAll(t, scenarios, err)
}

func runAll(t *testing.T, scenarios []*scenario.Scenario, loadError error) {
	t.Helper()
	if loadError != nil {
		t.Fatal(loadError)
	}
	for _, s := range scenarios {
		t.Run(s.Name, func(t *testing.T) {
			if result := s.Run(); result.Err != nil {
				t.Error(result.Explain(t.ArtifactDir()))
			}
		})
	}
}
