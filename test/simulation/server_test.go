package simulation

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

// server is an action server that is slow, rejects, aborts, refuses cancels and dies.
type server struct {
	*world
	name, group string
	// oneAtATime is Nav2's way: a new goal aborts the running one, or is itself
	// aborted if that one is being cancelled.
	oneAtATime bool

	node    *loopback.Node // nil while it is down
	action  *action.Server
	running []*goal
}

func (s *server) start() {
	s.tell("%s starts", s.name)
	s.node = s.network.Node(s.name+"_server", nil)
	s.action = must(action.Serve(s.node, s.name, "nav2_msgs/action/Spin", action.Handler{Goal: s.receive, Cancel: s.cancel}))
}

func (s *server) restart() {
	if s.node == nil {
		return
	}
	s.count("server restarts")
	s.tell("%s dies", s.name)
	if s.chance(0.3) {
		s.node.Close()
	} else {
		s.node.Kill(s.upTo(20 * time.Second))
	}
	s.action.Close()
	s.node, s.running = nil, nil
	s.loop.After(s.upTo(s.pick(50*ms, 5*time.Second)), s.start)
}

func (s *server) receive(handle *action.ServerGoal) {
	g, node := s.judge.arrived(s, handle), s.node
	if g == nil {
		return
	}
	wait := s.pick(0, 0, s.upTo(300*ms))
	if s.chance(0.1) {
		wait = s.upTo(15 * time.Second)
	}
	s.loop.After(wait, func() {
		switch {
		case s.node != node:
		case s.chance(0.1):
			g.ending = journal.GoalRejected
			s.tell("%s rejects %v", s.name, g)
			handle.Reject()
		default:
			s.accept(g)
		}
	})
}

func (s *server) accept(g *goal) {
	others := slices.Clone(s.running)
	s.running = append(s.running, g)
	s.judge.accepted(g)
	g.handle.Accept()
	if s.oneAtATime {
		if slices.ContainsFunc(others, func(other *goal) bool { return other.handle.Cancelling() }) {
			s.end(g, journal.GoalAborted)
			return
		}
		for _, other := range others {
			s.end(other, journal.GoalAborted)
		}
	}
	s.loop.After(s.upTo(500*ms), func() { g.handle.Feedback(nil) })
	// An endless goal shows up a missing cancel. It ends once the calm is well under way.
	duration := s.upTo(s.pick(20*ms, 2*time.Second, 6*time.Second))
	if s.chance(0.4) {
		duration = chaosDuration + 10*time.Second - s.loop.Now()
	} else if s.calm() {
		duration = 6*time.Second + s.upTo(2*time.Second)
	}
	ending := journal.GoalSucceeded
	if s.chance(0.2) {
		ending = journal.GoalAborted
	}
	s.loop.After(duration, func() { s.end(g, ending) })
}

func (s *server) cancel(handle *action.ServerGoal) bool {
	g := s.judge.goals[handle.ID]
	s.judge.cancelArrived(g)
	if s.chance(0.15) {
		s.count("cancels refused")
		return false
	}
	wait := s.upTo(200 * ms)
	if s.chance(0.1) {
		wait = s.upTo(13 * time.Second)
	}
	ending := s.pick(journal.GoalCancelled, journal.GoalCancelled, journal.GoalAborted, journal.GoalSucceeded)
	s.loop.After(wait, func() { s.end(g, ending) })
	return true
}

// cancelAll ends every goal, as if an operator had cancelled them.
func (s *server) cancelAll() {
	for _, g := range slices.Clone(s.running) {
		s.count("foreign cancels")
		s.end(g, journal.GoalCancelled)
	}
}

func (s *server) end(g *goal, ending string) {
	if !g.handle.Active() {
		return
	}
	s.tell("%s ends %v as %s", s.name, g, ending)
	g.ending = ending
	s.running = slices.DeleteFunc(s.running, func(other *goal) bool { return other == g })
	result := ros.Message{"error_code": g.serial}
	switch ending {
	case journal.GoalSucceeded:
		g.handle.Succeed(result)
	case journal.GoalAborted:
		g.handle.Abort(result)
	default:
		g.handle.Cancelled(result)
	}
}
