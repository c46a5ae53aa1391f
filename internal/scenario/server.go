package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

// server is the far end of an action or a service. It reports what reaches it,
// and answers by its scripts.
type server struct {
	endpoint
	world    *world
	typeName string
	// counted scripts come first, in the order given. Among the others, the latest that applies wins.
	counted, standing []script
	// robot, if not nil, takes the goals that no script does; otherwise unscripted does.
	robot      *action.Handler
	unscripted script

	node    *loopback.Node // nil while the server is gone
	actions *action.Server
	goals   []*mockGoal
}

type mockGoal struct {
	*action.ServerGoal
	script *script // nil for the robot's
	// cancelScript is script, until a later step says otherwise about cancels.
	cancelScript        *script
	accepted, cancelled bool
}

// openServers starts a server for each action and service in the catalog.
func (w *world) openServers() error {
	for _, r := range []role{rosAction, service} {
		for _, name := range w.catalog.names(r) {
			e := endpoint{r, name}
			if err := w.openServer(e, w.catalog.typeNames[e]); err != nil {
				return fmt.Errorf("cannot serve %s: %w", name, err)
			}
		}
	}
	return nil
}

func (w *world) openServer(e endpoint, typeName string) error {
	// A missing type matters only to a step or a tree that uses it, and they say so themselves.
	types, err := w.catalog.find(e.role, typeName)
	if missing := err != nil; missing || w.servers[e] != nil {
		return nil
	}
	s := &server{endpoint: e, world: w, typeName: typeName, unscripted: w.unscripted}
	s.unscripted.reply = contentReply(types.reply)
	if w.robot != nil {
		for _, a := range w.robot.Actions() {
			if absolute(a.Name) == e.name && a.Type == typeName {
				s.robot = &a.Handler
			}
		}
	}
	w.servers[e] = s
	return s.appear()
}

func (s *server) learn(next script) {
	if next.times > 0 {
		s.counted = append(s.counted, next)
		return
	}
	s.standing = append(s.standing, next)
	// The cancel of a goal that is already there is still to come.
	for _, g := range s.goals {
		if next.onCancel != "" && !g.cancelled && (next.when == nil || next.when(g.Goal)) {
			g.cancelScript = &next
		}
	}
}

// scriptFor returns nil if the robot is to take the goal.
func (s *server) scriptFor(m ros.Message) *script {
	applies := func(candidate script) bool { return candidate.when == nil || candidate.when(m) }
	if i := slices.IndexFunc(s.counted, applies); i >= 0 {
		chosen := s.counted[i]
		if s.counted[i].times--; s.counted[i].times == 0 {
			s.counted = slices.Delete(s.counted, i, i+1)
		}
		return &chosen
	}
	// A script for certain goals outranks one for all, whichever came first.
	for _, selective := range []bool{true, false} {
		for _, candidate := range slices.Backward(s.standing) {
			if (candidate.when != nil) == selective && applies(candidate) {
				return &candidate
			}
		}
	}
	if s.robot != nil {
		return nil
	}
	return &s.unscripted
}

func (s *server) appear() error {
	if s.node != nil {
		return nil
	}
	s.node = s.world.network.Node("/server"+s.name, nil)
	if s.role == rosAction {
		var err error
		s.actions, err = action.Serve(s.node, s.name, s.typeName, action.Handler{Goal: s.receiveGoal, Cancel: s.receiveCancel})
		return err
	}
	t, err := s.node.Types().Service(s.typeName)
	if err == nil {
		_, err = s.node.Serve(s.name, t, s.receiveCall)
	}
	return err
}

// vanish ends the server as a crash would, and its goals with it.
func (s *server) vanish(linger time.Duration) {
	if s.node == nil {
		return
	}
	s.node.Kill(linger)
	for _, g := range s.goals {
		if g.accepted && g.Active() {
			g.Abort(nil) // stops the robot; no one hears of it
		}
	}
	if s.actions != nil {
		s.actions.Close()
	}
	s.node, s.actions, s.goals = nil, nil, nil
}

// after does something later, unless the delay is never or the server vanishes first.
func (s *server) after(delay time.Duration, do func()) {
	if node := s.node; delay != never {
		s.world.loop.After(delay, func() {
			if s.node == node {
				do()
			}
		})
	}
}

func (s *server) receiveCall(request ros.Message, reply func(ros.Message)) {
	s.world.see(sighting{stream: calls, name: s.name, value: request})
	chosen := s.scriptFor(request)
	s.after(chosen.answerAfter, func() { reply(chosen.reply) })
}

func (s *server) receiveGoal(goal *action.ServerGoal) {
	s.world.see(sighting{stream: goals, name: s.name, value: goal.Goal})
	chosen := s.scriptFor(goal.Goal)
	g := &mockGoal{ServerGoal: goal, script: chosen, cancelScript: chosen}
	s.goals = append(slices.DeleteFunc(s.goals, func(old *mockGoal) bool { return old.accepted && !old.Active() }), g)
	if g.script == nil {
		g.accepted = true
		s.robot.Goal(goal)
		return
	}
	s.after(g.script.answerAfter, func() {
		if g.script.reject {
			s.goals = slices.DeleteFunc(s.goals, func(other *mockGoal) bool { return other == g })
			goal.Reject()
			return
		}
		g.accepted = true
		goal.Accept()
		s.giveFeedback(g)
		s.whileActive(g, g.script.endAfter, func() { g.script.end(goal, g.script.reply) })
	})
}

func (s *server) whileActive(g *mockGoal, delay time.Duration, do func()) {
	s.after(delay, func() {
		if g.Active() {
			do()
		}
	})
}

func (s *server) giveFeedback(g *mockGoal) {
	if g.script.feedback == nil {
		return
	}
	s.whileActive(g, g.script.feedbackEvery, func() {
		g.Feedback(g.script.feedback)
		s.world.work()
		s.giveFeedback(g)
	})
}

func (s *server) receiveCancel(goal *action.ServerGoal) bool {
	g := s.goals[slices.IndexFunc(s.goals, func(g *mockGoal) bool { return g.ServerGoal == goal })]
	// The executor repeats a cancel until the goal ends, which is no news.
	first := !g.cancelled
	if first {
		g.cancelled = true
		s.world.see(sighting{stream: goals, name: s.name, status: cancelStatus, value: goal.Goal})
	}
	chosen := g.cancelScript
	if chosen == nil {
		return s.robot.Cancel(goal)
	}
	if first && chosen.onCancel != cancelIgnore && chosen.onCancel != cancelRefuse {
		s.whileActive(g, chosen.stopAfter, func() { goal.Cancelled(nil) })
	}
	return chosen.onCancel != cancelRefuse
}

// running returns the latest goal that has been accepted and has not ended, or nil.
func (s *server) running() *action.ServerGoal {
	for _, g := range slices.Backward(s.goals) {
		if g.accepted && g.Active() {
			return g.ServerGoal
		}
	}
	return nil
}
