package web

import (
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// endedGoals is how many goals stay on the page after their end.
const endedGoals = 3

// scene is the state that the page shows.
type scene struct {
	recording.State
	// goals holds the live goals and the last that ended, oldest first, each with the fields it was sent with.
	goals   []journal.Event
	treeKey string
}

func (s *scene) apply(r *recording.Record) {
	s.Apply(r)
	if r.Fresh || r.Dropped > 0 {
		s.goals = nil
	}
	if r.Fresh || r.Kind == journal.KindTree {
		s.treeKey = treeKey(s.Tree.Tree)
	}
	if r.Kind == journal.KindGoal {
		s.applyGoal(r.Event)
	}
}

func (s *scene) applyGoal(e journal.Event) {
	e.Value = recording.Abridge(e.Value)
	e = recording.WithGoalFields(e, s.goals)
	if i := slices.IndexFunc(s.goals, sameGoal(e)); i < 0 {
		s.goals = append(s.goals, e)
	} else {
		s.goals[i] = e
	}
	if len(s.goals) > len(s.Goals)+endedGoals {
		oldest := slices.IndexFunc(s.goals, func(g journal.Event) bool { return !slices.ContainsFunc(s.Goals, sameGoal(g)) })
		s.goals = slices.Delete(s.goals, oldest, oldest+1)
	}
}

func sameGoal(a journal.Event) func(journal.Event) bool {
	return func(b journal.Event) bool { return a.Goal == b.Goal }
}

// treeKey tells trees apart. It stays the same when a tree is restated or
// loaded again, so that the page keeps its selection and zoom.
func treeKey(tree *journal.Tree) string {
	if tree == nil {
		return ""
	}
	return fmt.Sprintf("%s %s %.16s %d", tree.File, tree.ID, tree.Hash, len(tree.Nodes))
}

// frame returns the small parts of the scene, which every frame holds.
func (s *scene) frame() frame {
	f := frame{TreeKey: s.treeKey, Phase: rowOf(s.Phase)}
	for _, goal := range s.goals {
		f.Goals = append(f.Goals, rowOf(goal))
	}
	return f
}

// wholeFrame returns all of the scene.
func (s *scene) wholeFrame() frame {
	f := s.frame()
	f.Whole, f.Tree = true, s.Tree.Tree
	for i := range s.Nodes {
		if s.Nodes[i].Kind != "" {
			f.Nodes = append(f.Nodes, rowOf(s.Nodes[i]))
		}
	}
	return f
}
