package journal

import "slices"

// State is what a run's events add up to: the latest event on each subject
// that still matters. The zero value is the state before any event.
type State struct {
	// Tree and Phase are the latest events of those kinds, or zero.
	Tree, Phase Event
	// Nodes holds each node's last change, which is zero until it has one.
	Nodes []Event
	// Goals holds the latest event of each live goal, oldest goal first.
	Goals []Event
}

// Apply takes in the next event.
func (s *State) Apply(e Event) {
	switch e.Kind {
	case KindTree:
		s.Tree, s.Nodes = e, make([]Event, len(e.Tree.Nodes))
	case KindPhase:
		s.Phase = e
	case KindNode:
		if e.Node >= 0 && e.Node < len(s.Nodes) {
			s.Nodes[e.Node] = e
		}
	case KindGoal:
		s.applyGoal(e)
	}
}

func (s *State) applyGoal(e Event) {
	i := slices.IndexFunc(s.Goals, func(g Event) bool { return g.Goal == e.Goal })
	live := e.Status == GoalHeld || e.Status == GoalSent || e.Status == GoalAccepted || e.Status == GoalCancelling
	switch {
	case live && i < 0:
		s.Goals = append(s.Goals, e)
	case live:
		s.Goals[i] = e
	case i >= 0:
		s.Goals = slices.Delete(s.Goals, i, i+1)
	}
}

// Clone returns a copy that later events do not change.
func (s *State) Clone() State {
	return State{Tree: s.Tree, Phase: s.Phase, Nodes: slices.Clone(s.Nodes), Goals: slices.Clone(s.Goals)}
}
