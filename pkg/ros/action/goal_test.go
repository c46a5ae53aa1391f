package action

import (
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

func TestGoalSucceedsWithFeedbackAndResult(t *testing.T) {
	w, server, client := spinWorld(t)
	var turned []any
	l := send(client, Request{Goal: yaw(1.5), Leaf: "Turn", FeedbackFields: []string{"angular_distance_traveled"},
		OnFeedback: func(m ros.Message) { turned = append(turned, m["angular_distance_traveled"]) }})
	w.loop.RunFor(time.Second)
	w.wantGoals(server, "")

	w.run(time.Second)
	w.want("target", server.goals[0].Goal["target_yaw"], 1.5)
	server.goals[0].Feedback(ros.Message{"angular_distance_traveled": 0.5})
	w.run(time.Second)
	server.goals[0].Succeed(ros.Message{"error_msg": "none"})
	w.run(time.Second)

	w.want("result", w.wantOutcome(l, journal.GoalSucceeded, "").Result["error_msg"], "none")
	w.want("feedback", turned, "[0.5]")
	w.wantEvent(journal.Info, "Turn: goal on /spin sent {target_yaw: 1.5")
	w.wantEvent(journal.Info, "Turn: goal on /spin succeeded")
	w.want("lines in the log", w.count(journal.Info, ""), 2)
	w.wantSettled()
}

func TestFailuresHaveReasons(t *testing.T) {
	for name, c := range map[string]struct {
		goal           ros.Message
		serve          func(*ServerGoal)
		status, reason string
	}{
		"inactive server": {nil, (*ServerGoal).Reject, journal.GoalRejected, "/spin: the server rejected the goal; it may be inactive"},
		"abort": {nil, func(g *ServerGoal) { g.Accept(); g.Abort(ros.Message{"error_code": 703, "error_msg": "wall"}) },
			journal.GoalAborted, `aborted the goal with error_code 703, error_msg "wall"`},
		"foreign cancel": {nil, func(g *ServerGoal) { g.Accept(); g.Cancelled(nil) }, journal.GoalCancelled, "someone else"},
		"bad field":      {ros.Message{"yaw": 1}, nil, journal.GoalDropped, "target_yaw"},
	} {
		t.Run(name, func(t *testing.T) {
			w, server, client := spinWorld(t)
			server.onGoal = c.serve
			l := send(client, Request{Goal: c.goal})
			w.want("outcomes inside Send", len(l.outcomes), 0)
			w.run(time.Second)
			w.wantOutcome(l, c.status, c.reason)
			w.wantEvent(journal.Warning, c.status)
			w.wantSettled()
		})
	}
}

func TestOldGoalsNewsDoesNotReachTheNextGoal(t *testing.T) {
	w, server, client := spinWorld(t)
	first := w.running(client)
	w.fault = func(p loopback.Packet) (time.Duration, bool) {
		if p.Kind == loopback.Reply && p.Name == "/spin"+getResultSuffix || p.Name == "/spin"+feedbackSuffix {
			return 2 * time.Second, false
		}
		return 0, false
	}
	feedback := 0
	first.Cancel("halted")
	second := send(client, Request{OnFeedback: func(ros.Message) { feedback++ }})
	server.goals[0].Feedback(nil)
	server.goals[0].Abort(nil)
	w.run(5 * time.Second)
	w.want("news", len(first.outcomes)+len(second.outcomes)+feedback, 0)
	w.wantGoals(server, "aborted executing")
}

func TestLeafWaitsForALateServer(t *testing.T) {
	w := newWorld(t)
	l := send(w.client("spin", ""), Request{})
	w.run(9 * time.Second)
	w.wantProblem(journal.Warning, "there is no server")
	server := w.serve("/spin")
	w.run(100 * ms)
	w.wantGoals(server, "executing")
	w.want("outcomes and problems", len(l.outcomes)+len(w.tracker.Problems()), 0)
}

func TestGoalFailsWithoutAUsableServer(t *testing.T) {
	for reason, stage := range map[string]func(*world){
		"there is no server": func(*world) {},
		"does not answer":    func(w *world) { w.serve("/spin").node.Kill(time.Minute) },
		"only some":          func(w *world) { w.serve("/spin").services[2].Close() },
		"type is nav2_msgs/action/Wait, not nav2_msgs/action/Spin": func(w *world) {
			must(Serve(w.network.Node("/other", nil), "spin", "nav2_msgs/action/Wait", Handler{}))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t)
			stage(w)
			l := send(w.client("spin", ""), Request{})
			w.run(9900 * ms)
			w.want("early outcomes", len(l.outcomes), 0)
			w.run(200 * ms)
			w.wantOutcome(l, journal.GoalDropped, reason)
			w.want("goals sent", w.requests(sendGoalSuffix), 0)
			w.wantSettled()
		})
	}
}

func TestFirstGoalWaitsUntilTheServerHasFoundTheClient(t *testing.T) {
	w := newWorld(t)
	server := w.serve("/spin")
	w.fault = func(loopback.Packet) (time.Duration, bool) { return 0, w.loop.Now() < time.Second }
	send(w.client("spin", ""), Request{})
	w.run(5 * time.Second)
	w.wantGoals(server, "executing")
	w.want("goals sent", w.requests(sendGoalSuffix), 1)
}

func TestServerThatIgnoresCancelsStillGetsGoals(t *testing.T) {
	w := newWorld(t)
	server := w.serve("/spin")
	w.lose(loopback.Request, cancelSuffix)
	send(w.client("spin", ""), Request{})
	w.run(2 * time.Second)
	w.wantGoals(server, "executing")
}

func TestSlowAcknowledgementIsWaitedFor(t *testing.T) {
	w, server, client := spinWorld(t)
	server.acceptAfter = 8 * time.Second
	l := send(client, Request{})
	w.run(time.Minute)
	server.goals[0].Succeed(nil)
	w.run(10 * ms)
	w.wantOutcome(l, journal.GoalSucceeded, "")
}

func TestStatusBacksUpALostAcknowledgement(t *testing.T) {
	w, server, client := spinWorld(t)
	w.lose(loopback.Reply, sendGoalSuffix)
	l := send(client, Request{})
	w.run(time.Minute)
	server.goals[0].Succeed(nil)
	w.run(10 * ms)
	w.wantOutcome(l, journal.GoalSucceeded, "")
}

func TestServerThatGoesAwayFailsItsGoal(t *testing.T) {
	for name, c := range map[string]struct {
		stage  func(*world, *mock)
		within time.Duration
		reason string
	}{
		"clean exit": {func(_ *world, m *mock) { m.node.Close() }, time.Second, "went away"},
		"killed":     {func(_ *world, m *mock) { m.node.Kill(20 * time.Second) }, 21 * time.Second, "went away"},
		"restarted before its death is noticed": {func(w *world, m *mock) {
			m.node.Kill(20 * time.Second)
			w.serve("/spin")
		}, time.Second, "the server restarted"},
		"restarted between two polls": {func(w *world, m *mock) {
			m.node.Close()
			w.serve("/spin")
		}, time.Second, "the server restarted"},
	} {
		t.Run(name, func(t *testing.T) {
			w, server, client := spinWorld(t)
			l := w.running(client)
			w.run(time.Hour)
			c.stage(w, server)
			w.run(c.within)
			w.wantOutcome(l, journal.GoalLost, c.reason)
			w.wantEvent(journal.Error, c.reason)
			w.wantSettled()
		})
	}
}

func TestFeedbackSilenceFailsAndCancels(t *testing.T) {
	w, server, client := spinWorld(t)
	l := send(client, Request{FeedbackTimeout: time.Second})
	for range 10 {
		w.run(900 * ms)
		server.goals[0].Feedback(nil)
	}
	w.want("early outcomes", len(l.outcomes), 0)
	w.run(1100 * ms)
	w.wantOutcome(l, journal.GoalLost, "no feedback for 1s")
	w.wantGoals(server, "cancelled")
}

func TestLostResultIsAskedForAgain(t *testing.T) {
	for name, loseStatus := range map[string]bool{"after the status": false, "with the status lost too": true} {
		t.Run(name, func(t *testing.T) {
			w, server, client := spinWorld(t)
			l := w.running(client)
			w.lose(loopback.Reply, getResultSuffix)
			wait := 300 * ms
			if loseStatus {
				w.lose(loopback.Publication, statusSuffix)
				wait = 5 * time.Second
			}
			server.goals[0].Succeed(ros.Message{"error_msg": "none"})
			w.fault = nil
			w.run(wait)
			w.want("result", w.wantOutcome(l, journal.GoalSucceeded, "").Result["error_msg"], "none")
		})
	}
}

func TestStatusEndsAGoalWhoseResultNeverComes(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	w.lose(loopback.Reply, getResultSuffix)
	server.goals[0].Succeed(nil)
	w.run(4 * time.Second)
	w.want("has a result", w.wantOutcome(l, journal.GoalSucceeded, "its result never came").Result != nil, false)
}

func TestResultIsAskedForBeforeItCanExpire(t *testing.T) {
	w, server, client := spinWorld(t)
	l := send(client, Request{})
	w.run(10 * ms)
	w.want("requests for the result", w.requests(getResultSuffix), 1)
	w.run(time.Hour)
	server.goals[0].Succeed(nil)
	server.Server.goals = nil // a server with a result_timeout of zero
	w.run(10 * ms)
	w.want("has a result", w.wantOutcome(l, journal.GoalSucceeded, "").Result != nil, true)
}

func TestExpiredGoalFailsWithItsOwnReason(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	server.Server.goals = nil
	w.run(6 * time.Second)
	w.wantOutcome(l, journal.GoalLost, "expire")
	w.wantSettled()
}

func TestStaleStatusDoesNotReviveAnEndedGoal(t *testing.T) {
	w, server, client := spinWorld(t)
	w.fault = func(p loopback.Packet) (time.Duration, bool) {
		if p.Kind == loopback.Publication {
			return 2 * time.Second, false
		}
		return 0, false
	}
	l := w.running(client)
	server.goals[0].Succeed(nil)
	w.run(5 * time.Second)
	w.wantOutcome(l, journal.GoalSucceeded, "")
	w.want("cancels", w.requests(cancelSuffix), 0)
}

func TestRetriesArePaced(t *testing.T) {
	w, server, client := spinWorld(t)
	server.onGoal = (*ServerGoal).Reject
	var retry func(Outcome)
	retry = func(o Outcome) {
		w.want("outcome", o.Status, journal.GoalRejected)
		client.Send(Request{ServerTimeout: 10 * ms, OnEnd: retry})
		w.tracker.Flush()
	}
	client.Send(Request{OnEnd: retry})
	w.run(time.Minute)
	if n := len(server.goals); n < 60 || n > 66 {
		t.Errorf("%d goals in a minute, want about one a second", n)
	}
}

func TestBurstOfGoalsFitsTheServersQueue(t *testing.T) {
	w, server, _ := spinWorld(t)
	client := w.client("spin", "")
	for range 50 {
		client.Send(Request{})
	}
	w.tracker.Flush()
	w.want("goals sent at once", w.requests(sendGoalSuffix), maxUnanswered)
	w.run(time.Second)
	w.want("goals", len(server.goals), 50)
}

func TestIdleTrackerSetsNoTimerAndFreesItsLinks(t *testing.T) {
	w, server, client := spinWorld(t)
	w.serve("/unused")
	l := w.running(client)
	l.Cancel("halted")
	client.Close()
	client.Close()
	w.run(2 * time.Minute)
	w.wantGoals(server, "cancelled")
	w.want("links", len(w.tracker.links), 0)
	w.want("status subscribers", server.status.Subscribers(), 0)

	w.client("spin", "")
	w.run(time.Second)
	w.want("timer set", w.tracker.alarm.Pending(), false)
	w.want("allocations in Flush", testing.AllocsPerRun(10, w.tracker.Flush), 0)
	w.want("feedback subscribers", server.feedback.Subscribers(), 0)
}

func TestOneActionCannotHaveTwoTypes(t *testing.T) {
	w, _, client := spinWorld(t)
	_, err := w.tracker.Client("spin", "nav2_msgs/action/Wait", "")
	w.want("error", err, "action /spin: it is in use as nav2_msgs/action/Spin, so it cannot also be nav2_msgs/action/Wait")
	client.Close()
	_, err = w.tracker.Client("spin", "nav2_msgs/action/Wait", "")
	w.want("error after Close", err, nil)
}
