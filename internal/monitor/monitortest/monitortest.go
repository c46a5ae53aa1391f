// Package monitortest holds what the tests of the monitor's packages share.
package monitortest

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// Start is the date of time zero. Its zone is not UTC, as on most robots.
var Start = time.Date(2026, 5, 17, 2, 59, 0, 0, time.FixedZone("", 2*60*60))

// At dates events.
func At(seconds float64, events ...journal.Event) []journal.Event {
	for i := range events {
		events[i].Time = time.Duration(seconds * float64(time.Second)).Round(time.Microsecond)
		events[i].Date = Start.Add(events[i].Time)
	}
	return events
}

// Load is the event of a tree that takes over.
func Load(tree *journal.Tree) journal.Event {
	return journal.Event{Kind: journal.KindTree, Level: journal.Info, Name: tree.ID, Tree: tree}
}

// Change is the event of a node's new status.
func Change(tree *journal.Tree, node int, status, reason string) journal.Event {
	return journal.Event{Kind: journal.KindNode, Node: node, Name: tree.Nodes[node].Name, Status: status, Reason: reason}
}

// Flat returns a tree of a root and its conditions.
func Flat(size int) *journal.Tree {
	tree := &journal.Tree{ID: "Flat", File: "flat.xml", Hash: fmt.Sprint(size)}
	tree.Nodes = append(tree.Nodes, journal.Node{Parent: -1, Type: "Fallback", Name: "Fallback", Kind: journal.NodeControl})
	for i := 1; i < size; i++ {
		tree.Nodes = append(tree.Nodes, journal.Node{Type: "Check", Name: fmt.Sprint("Check", i), Kind: journal.NodeCondition, Line: i})
	}
	return tree
}

// Flip is the nth event of a Flat tree whose conditions turn one after the other, a millisecond apart.
func Flip(tree *journal.Tree, n int) journal.Event {
	conditions := len(tree.Nodes) - 1
	status := []string{"SUCCESS", "FAILURE"}[n/conditions%2]
	return At(float64(n)/1000, Change(tree, 1+n%conditions, status, ""))[0]
}

// FillDisk makes every write past a file's first size bytes fail, in the whole process, until it is freed.
func FillDisk(t testing.TB, size uint64) (free func()) {
	t.Helper()
	var before syscall.Rlimit
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: before.Max}))
	free = func() { must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)) }
	t.Cleanup(free)
	return free
}
