package action

import (
	"fmt"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

func TestNewGoalIsHeldUntilItsGroupsHaltedGoalHasEnded(t *testing.T) {
	w, spin, client := spinWorld(t)
	drive, arm := w.serve("/drive"), w.serve("/arm")
	driver, lifter := w.client("drive", "base"), w.client("arm", "")
	spin.cancelAfter = time.Minute
	old := w.running(client)

	// A reactive control starts the new branch before it halts the old.
	next := send(driver, Request{ServerTimeout: time.Second})
	send(w.client("spin", "another group"), Request{})
	send(lifter, Request{})
	old.Cancel("halted")
	w.run(9 * time.Second)
	w.wantGoals(arm, "executing")
	w.want("problems", w.tracker.Problems(), "[]")

	w.run(50 * time.Second)
	w.wantGoals(spin, "cancelling")
	w.wantGoals(drive, "")
	w.wantEvent(journal.Error, "has not ended 10s after")
	w.wantProblem(journal.Error, "agreed to cancel")

	w.run(1100 * ms)
	w.wantGoals(spin, "cancelled executing")
	w.wantGoals(drive, "executing")
	w.want("outcomes", len(next.outcomes), 0)
}

func TestWantedGoalsOfANamedGroupTakeTurns(t *testing.T) {
	w, spin, client := spinWorld(t)
	drive, arm := w.serve("/drive"), w.serve("/arm")
	driver, lifter := w.client("drive", "base"), w.client("arm", "")
	first := send(client, Request{Leaf: "Scan"})
	second := send(driver, Request{ServerTimeout: time.Second})
	send(lifter, Request{})
	send(lifter, Request{})
	w.run(time.Minute)
	w.wantGoals(spin, "executing")
	w.wantGoals(drive, "")
	w.wantGoals(arm, "executing executing")
	w.want("warnings", w.count(journal.Warning, "waiting for Scan to end"), 1)

	// A goal does not wait for the one that it replaces.
	first.Replace(yaw(2))
	w.run(time.Second)
	w.wantGoals(spin, "cancelled executing")
	w.wantGoals(drive, "")

	spin.goals[1].Succeed(nil)
	w.run(time.Second)
	w.wantGoals(drive, "executing")
	w.want("outcomes", len(second.outcomes), 0)
}

func TestHandoverEndsWhenTheOldServerIsGone(t *testing.T) {
	w, spin, client := spinWorld(t)
	drive := w.serve("/drive")
	old := w.running(client)
	spin.node.Kill(20 * time.Second)
	old.Cancel("halted")
	send(w.client("drive", "base"), Request{})
	w.tracker.SetHandoverTimeout(2 * time.Second)
	w.run(3 * time.Second)
	w.wantProblem(journal.Error, "2s after")
	w.wantGoals(drive, "")
	w.run(18 * time.Second)
	w.wantGoals(drive, "executing")
}

// nav2 has the slots and the worker of Nav2's SimpleActionServer. Each stage of
// a cancel takes time, and a goal that arrives during it meets a different fate.
type nav2 struct {
	loop             *ros.Loop
	goals            []*ServerGoal
	current, pending *ServerGoal
	stage            nav2Stage
	// exit is how long the worker lives on after it has sent a cancelled goal's result.
	exit time.Duration
	// abortsWhileExiting stands for a second action that is still winding down.
	abortsWhileExiting bool
}

type nav2Stage uint8

const (
	idle nav2Stage = iota
	working
	halting
	exiting
)

func (w *world) serveNav2() *nav2 {
	n := &nav2{loop: w.loop}
	must(Serve(w.network.Node("/nav2", nil), "navigate", spinType, Handler{Goal: n.receive, Cancel: func(*ServerGoal) bool { return true }}))
	w.loop.Every(10*ms, n.work)
	return n
}

func (n *nav2) receive(g *ServerGoal) {
	n.goals = append(n.goals, g)
	g.Accept()
	if n.pending != nil {
		n.pending.Abort(nil)
		n.pending = nil
	}
	switch {
	case n.stage == idle:
		n.current, n.stage = g, working
	case n.stage == exiting && n.abortsWhileExiting:
		g.Abort(nil)
	default:
		n.pending = g
	}
}

func (n *nav2) work() {
	switch {
	case n.stage != working:
	case n.pending != nil: // hides a cancel of the current goal
		n.current.Abort(nil)
		n.current, n.pending = n.pending, nil
	case n.current.Cancelling():
		n.stage = halting
		n.loop.After(100*ms, func() {
			n.current.Cancelled(nil)
			if n.pending != nil {
				n.pending.Abort(nil)
			}
			n.stage = exiting
			n.loop.After(n.exit, func() { n.stage = idle })
		})
	default:
		n.current.Feedback(nil)
	}
}

func (w *world) wantDriving(n *nav2, l *leaf, want string) {
	w.Helper()
	w.want("the server's goals", states(n.goals), want)
	w.want("the last goal runs", n.stage == working && n.current == n.goals[len(n.goals)-1], true)
	w.want("outcomes", l.outcomes, "[]")
}

// This shows that the mock has the race, with a second node that knows nothing of the cancel.
func TestNav2MockPunishesAGoalSentDuringACancel(t *testing.T) {
	for after, want := range map[time.Duration]string{
		0:        "aborted executing",   // before the worker polls
		50 * ms:  "cancelled aborted",   // while it halts
		130 * ms: "cancelled executing", // as it exits
		300 * ms: "cancelled executing",
	} {
		w := newWorld(t)
		server := w.serveNav2()
		server.exit = 50 * ms
		old := w.running(w.client("navigate", ""))
		w.start("/stranger")
		client := w.client("navigate", "")
		w.run(time.Second)
		old.Cancel("halted")
		w.run(after)
		w.running(client)
		w.want(fmt.Sprint("goals with a gap of ", after), states(server.goals), want)
		w.want("stuck", server.pending != nil && server.pending.Active(), after == 130*ms)
	}
}

func TestHandoverAvoidsEveryWindowOfNav2sRace(t *testing.T) {
	for gap := -ms; gap < 200*ms; gap += ms {
		w := newWorld(t)
		server := w.serveNav2()
		server.exit = 10 * ms
		client := w.client("navigate", "base")
		old := w.running(client)
		var next *leaf
		if gap < 0 {
			next = send(client, Request{})
		}
		old.Cancel("halted")
		if gap >= 0 {
			w.run(gap)
			next = send(client, Request{})
		}
		w.run(5 * time.Second)
		w.wantDriving(server, next, "cancelled executing")
	}
}

func TestGoalCaughtByASlowExitIsSentAgain(t *testing.T) {
	for name, aborts := range map[string]bool{"stuck": false, "aborted": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			server := w.serveNav2()
			server.exit, server.abortsWhileExiting = 150*ms, aborts
			client := w.client("navigate", "base")
			client.WantFeedback()
			w.running(client).Cancel("halted")
			next := send(client, Request{Goal: yaw(2)})
			w.run(time.Minute)
			w.wantDriving(server, next, "cancelled aborted executing")
			w.want("target", server.current.Goal["target_yaw"], 2)
		})
	}
}

func TestGoalThatStaysAcceptedAfterAHandoverIsSentAgain(t *testing.T) {
	w, server, client := spinWorld(t)
	w.running(client).Cancel("halted")
	server.onGoal = func(g *ServerGoal) {
		g.accept(statusAccepted)
		server.onGoal = nil
	}
	w.running(client)
	w.run(time.Minute)
	w.wantGoals(server, "cancelled cancelled executing")
}

func TestResendIsBoundedAndOnlyForTheRace(t *testing.T) {
	for name, c := range map[string]struct {
		request          Request
		pause, abortFrom time.Duration
		want             string
	}{
		"bounded":       {want: "cancelled aborted aborted aborted"},
		"unrepeatable":  {request: Request{Unrepeatable: true}, want: "cancelled aborted"},
		"sent later":    {pause: time.Second, want: "cancelled aborted"},
		"aborted later": {abortFrom: time.Second, want: "cancelled aborted"},
		"gave feedback": {request: Request{FeedbackTimeout: time.Hour}, abortFrom: 50 * ms, want: "cancelled aborted"},
	} {
		t.Run(name, func(t *testing.T) {
			w, server, client := spinWorld(t)
			w.running(client).Cancel("halted")
			w.run(c.pause)
			server.onGoal = func(g *ServerGoal) {
				g.Accept()
				g.Feedback(nil)
				w.loop.After(c.abortFrom, func() { g.Abort(nil) })
			}
			l := send(client, c.request)
			w.run(time.Minute)
			w.wantGoals(server, c.want)
			w.wantOutcome(l, journal.GoalAborted, "aborted the goal")
			w.wantSettled()
		})
	}
}

func TestReplaceSendsNoCancelAndStaysOutOfTheLog(t *testing.T) {
	w := newWorld(t)
	server := w.serveNav2()
	l := w.running(w.client("navigate", "base"))
	w.packets = nil
	for i := range 100 {
		l.Replace(yaw(-1))
		l.Replace(yaw(float64(i)))
		w.run(time.Second)
	}
	w.want("goals", len(server.goals), 101)
	w.want("target", server.current.Goal["target_yaw"], 99)
	w.want("cancels", w.requests(cancelSuffix), 0)
	server.current.Succeed(nil)
	w.run(time.Second)
	w.wantOutcome(l, journal.GoalSucceeded, "")
	w.want("lines in the log", len(w.events)-w.count(journal.Detail, ""), 2)
	w.wantSettled()
}

func TestReplacedGoalIsCancelledIfItLives(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	l.Replace(yaw(1))
	w.run(time.Second)
	w.wantGoals(server, "cancelled executing")

	l.Replace(yaw(2))
	w.run(100 * ms)
	l.Cancel("halted")
	w.run(10 * ms)
	w.wantGoals(server, "cancelled cancelled cancelled")
	w.want("outcomes", len(l.outcomes), 0)
	w.wantSettled()
}

func TestRejectedReplacementEndsBothGoals(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	server.onGoal = (*ServerGoal).Reject
	l.Replace(yaw(1))
	w.run(10 * ms)
	w.wantOutcome(l, journal.GoalRejected, "")
	w.wantGoals(server, "cancelled undecided")
}

func TestReplacementsDoNotHideSilence(t *testing.T) {
	w, _, client := spinWorld(t)
	l := send(client, Request{FeedbackTimeout: 3 * time.Second})
	for range 4 {
		w.run(time.Second)
		l.Replace(nil)
	}
	w.wantOutcome(l, journal.GoalLost, "no feedback")
}

func TestReplacementOutlivesTheOldGoalsSuccess(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	server.acceptAfter = 2 * time.Second
	l.Replace(yaw(1))
	w.loop.After(time.Second, func() { server.goals[0].Succeed(nil) })
	w.run(5 * time.Second)
	w.wantGoals(server, "succeeded executing")
	w.want("outcomes", len(l.outcomes), 0)
}
