package action

import (
	"slices"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

func TestHaltIsSafeAtEveryMoment(t *testing.T) {
	for at := time.Duration(0); at < 30*ms; at += ms / 2 {
		w := newWorld(t)
		server := w.serve("/spin")
		server.onGoal = func(g *ServerGoal) {
			w.loop.After(5*ms, g.Accept)
			w.loop.After(15*ms, func() { g.Succeed(nil) })
		}
		client := w.client("spin", "")
		l := send(client, Request{})
		if at > 0 {
			w.run(at)
		}
		before := len(l.outcomes)
		l.Cancel("halted")
		l.Cancel("halted again")
		w.run(time.Second)
		w.want("outcomes after the halt", len(l.outcomes), before)
		w.wantSettled()

		w.wantOutcome(w.running(client), journal.GoalSucceeded, "")
	}
}

func TestCancelLeavesAtOnceAndOnlyOnce(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	l.Cancel("battery low")
	w.want("cancels before the loop runs", w.requests(cancelSuffix), 1)
	l.Cancel("again")
	w.run(time.Minute)
	l.Cancel("and again")
	w.tracker.Close()
	w.tracker.Close()
	w.want("cancels", w.requests(cancelSuffix), 1)
	w.wantGoals(server, "cancelled")
	w.wantEvent(journal.Info, "cancelling: battery low")
	w.wantEvent(journal.Info, "cancelled")
}

func TestHaltBeforeAcceptanceCancelsHoweverLate(t *testing.T) {
	for _, delay := range []time.Duration{50 * ms, 5 * time.Second, 30 * time.Second, 24 * time.Hour} {
		t.Run(delay.String(), func(t *testing.T) {
			w, server, client := spinWorld(t)
			server.acceptAfter = delay
			l := send(client, Request{})
			w.run(10 * ms)
			l.Cancel("halted")
			client.Close()
			w.run(delay)
			w.wantGoals(server, "cancelled")
			w.wantSettled()
		})
	}
}

func TestLateAcceptanceIsCancelledWithNoWordOfIt(t *testing.T) {
	w, server, client := spinWorld(t)
	w.lose(loopback.Reply, sendGoalSuffix)
	w.lose(loopback.Publication, statusSuffix)
	server.acceptAfter = 20 * time.Second
	w.running(client).Cancel("halted")
	w.run(time.Minute)
	w.wantGoals(server, "cancelled")
	w.wantSettled()
}

func TestUnacknowledgedGoalFailsAndIsCancelledAlone(t *testing.T) {
	w, server, client := spinWorld(t)
	ours := w.tracker
	w.start("/stranger")
	w.running(w.client("spin", ""))
	w.tracker = ours

	server.acceptAfter = 12 * time.Second
	l := send(client, Request{})
	w.run(11 * time.Second)
	w.wantOutcome(l, journal.GoalLost, "did not acknowledge the goal within 10s")
	w.run(1100 * ms)
	w.wantGoals(server, "executing cancelled")
}

func TestGoalThatNeverArrivedFreesItsGroupAndIsForgotten(t *testing.T) {
	w, server, client := spinWorld(t)
	w.lose(loopback.Request, sendGoalSuffix)
	w.running(client).Cancel("halted")
	w.fault = nil
	next := send(client, Request{ServerTimeout: time.Second})
	w.run(8900 * ms)
	w.wantGoals(server, "")
	w.run(200 * ms)
	w.wantGoals(server, "executing")
	w.want("errors", w.count(journal.Error, ""), 0)

	next.Cancel("done")
	w.run(time.Hour)
	w.want("attempts", len(w.tracker.attempts), 0)
	w.want("timer set", w.tracker.alarm.Pending(), false)
	w.wantSettled()
}

func TestHungServerHoldsTheGroupForAGoalItMayHave(t *testing.T) {
	w, server, client := spinWorld(t)
	other := w.serve("/drive")
	thaw := w.loop.Now() + time.Minute
	w.fault = func(p loopback.Packet) (time.Duration, bool) {
		if p.To == "/spin_server" {
			return thaw - w.loop.Now(), false
		}
		return 0, false
	}
	w.running(client).Cancel("halted")
	send(w.client("drive", "base"), Request{})
	w.run(50 * time.Second)
	w.wantGoals(other, "")
	w.wantProblem(journal.Error, "has not answered")
	w.run(10 * time.Second)
	w.wantGoals(server, "cancelled")
	w.wantGoals(other, "executing")
}

func TestCancelIsRepeatedAndItsOutcomeReported(t *testing.T) {
	for warning, stage := range map[string]func(*world, *mock){
		"refuses to cancel":       func(_ *world, m *mock) { m.refuseCancels = true },
		"not answered the cancel": func(w *world, _ *mock) { w.lose(loopback.Request, cancelSuffix) },
	} {
		t.Run(warning, func(t *testing.T) {
			w, server, client := spinWorld(t)
			l := w.running(client)
			stage(w, server)
			l.Cancel("halted")
			w.run(time.Minute)
			w.wantEvent(journal.Warning, warning)
			w.wantEvent(journal.Error, warning)
			w.wantProblem(journal.Error, warning)
			w.want("live goals", w.tracker.Live(), 1)
			if n := w.requests(cancelSuffix); n > 65 {
				t.Errorf("%d cancels in a minute", n)
			}

			w.fault, server.refuseCancels = nil, false
			w.run(1100 * ms)
			w.wantGoals(server, "cancelled")
			w.wantEvent(journal.Info, "cancelled")
			w.want("problems", w.tracker.Problems(), "[]")
		})
	}
}

func TestGoalIsCancelledWhenItsServerComesBackInReach(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	// To the graph, a long outage looks like the server's exit.
	server.status.Close()
	w.run(time.Hour)
	w.wantOutcome(l, journal.GoalLost, "went away")

	server.cancelAfter = time.Second
	server.status = must(server.node.Publisher("/spin"+statusSuffix, w.tracker.types.status, statusQoS))
	send(client, Request{})
	w.run(900 * ms)
	w.wantGoals(server, "cancelling")
	w.run(time.Second)
	w.wantGoals(server, "cancelled executing")
}

func TestCloseCancelsWhatIsStillWanted(t *testing.T) {
	w, server, client := spinWorld(t)
	l := w.running(client)
	w.tracker.Close()
	late := send(client, Request{})
	w.run(time.Second)
	w.wantGoals(server, "cancelled")
	w.want("outcomes", len(l.outcomes), 0)
	w.wantOutcome(late, journal.GoalDropped, "closed")
}

func TestCancelAll(t *testing.T) {
	w, server, client := spinWorld(t)
	old := w.running(client)
	var answers []error
	record := func(err error) { answers = append(answers, err) }

	send(client, Request{})
	client.CancelAll(record)
	w.run(time.Second)
	w.wantGoals(server, "cancelled executing")
	w.wantOutcome(old, journal.GoalCancelled, "")

	abandon := client.CancelAll(record)
	abandon()
	w.run(time.Second)
	w.wantGoals(server, "cancelled executing")

	server.refuseCancels = true
	client.CancelAll(record)
	w.run(time.Second)
	w.lose(loopback.Reply, cancelSuffix)
	client.CancelAll(record)
	w.run(time.Minute)
	w.want("answers", answers, "[<nil> /spin: the server refused to cancel its goals /spin: the server did not answer the request to cancel its goals]")
	w.want("requests", w.requests(cancelSuffix), 3)
}

func TestNextRunCancelsItsPredecessorsGoalsFirst(t *testing.T) {
	w, spin, client := spinWorld(t)
	drive := w.serve("/drive")
	w.running(client)
	w.running(w.client("drive", ""))
	w.crash()
	w.start("/other/executor")
	w.running(w.client("/spin", ""))

	spin.cancelAfter, drive.cancelAfter = time.Second, 2*time.Second
	w.start("/executor")
	send(w.client("spin", "renamed"), Request{})
	w.run(1900 * ms)
	w.wantGoals(spin, "cancelled executing")
	w.wantGoals(drive, "cancelling")
	w.run(200 * ms)
	w.wantGoals(spin, "cancelled executing executing")
	w.want("warnings", w.count(journal.Warning, "an earlier run"), 2)
}

func TestSweepNeedsNoClientAndCatchesLateGoals(t *testing.T) {
	w, server, client := spinWorld(t)
	w.running(client)
	server.acceptAfter = 30 * time.Second
	w.running(w.client("spin", ""))
	w.crash()
	w.start("/executor")
	w.run(10 * ms)
	w.wantGoals(server, "cancelled undecided")
	w.run(30 * time.Second)
	w.wantGoals(server, "cancelled cancelled")
	w.wantSettled()
}

func TestLeftoversEndIsReadAgainIfItWasMissed(t *testing.T) {
	w, server, client := spinWorld(t)
	w.running(client)
	w.crash()
	server.cancelAfter = time.Second
	w.start("/executor")
	w.run(500 * ms)
	w.lose(loopback.Publication, statusSuffix)
	w.run(time.Second)
	w.fault = nil
	w.run(4 * time.Second)
	w.wantEvent(journal.Info, "cancelled")
	w.wantSettled()
}

func TestSweepWaitsForAStatusThatTrailsTheServersAnswer(t *testing.T) {
	w, server, client := spinWorld(t)
	w.running(client)
	w.crash()
	w.fault = func(p loopback.Packet) (time.Duration, bool) {
		if p.Kind == loopback.Publication {
			return 200 * ms, false
		}
		return 0, false
	}
	drive := w.serve("/drive")
	drive.onGoal = func(g *ServerGoal) {
		w.wantGoals(server, "cancelled")
		g.Accept()
	}
	w.start("/executor")
	w.running(w.client("drive", "base"))
	w.wantGoals(drive, "executing")
}

func TestSweepWaitsLongerOnASlowNetwork(t *testing.T) {
	w, server, client := spinWorld(t)
	w.running(client)
	w.crash()
	w.fault = func(p loopback.Packet) (time.Duration, bool) {
		if p.Kind == loopback.Publication {
			return 3 * time.Second, false
		}
		return 600 * ms, false
	}
	server.onGoal = func(g *ServerGoal) {
		w.wantGoals(server, "cancelled undecided")
		g.Accept()
	}
	w.start("/executor")
	send(w.client("spin", "base"), Request{})
	w.run(time.Minute)
	w.wantGoals(server, "cancelled executing")
}

// slowDiscovery is a transport that owns up to finding its peers late.
type slowDiscovery struct{ *loopback.Node }

func (slowDiscovery) DiscoveryTime() time.Duration { return time.Second }

func TestFirstGoalWaitsForALullInDiscovery(t *testing.T) {
	w := newWorld(t)
	w.tracker.transport = slowDiscovery{w.node}
	server := w.serve("/spin")
	send(w.client("spin", ""), Request{})
	w.run(250 * ms)
	w.serve("/drive")
	w.run(300 * ms)
	w.wantGoals(server, "")
	w.run(100 * ms)
	w.wantGoals(server, "executing")
}

func TestLeftoverMakesTheFirstGoalWaitOutARoundOfDiscovery(t *testing.T) {
	w, server, client := spinWorld(t)
	w.running(client)
	w.crash()
	w.start("/executor")
	w.tracker.transport = slowDiscovery{w.node}
	send(w.client("spin", ""), Request{})
	w.run(3 * time.Second)
	w.wantGoals(server, "cancelled")
	w.run(time.Second)
	w.wantGoals(server, "cancelled executing")
}

func TestLeftoverThatWillNotStopHoldsOnlyItsGroupForGood(t *testing.T) {
	w, spin, client := spinWorld(t)
	drive, arm := w.serve("/drive"), w.serve("/arm")
	w.running(client)
	w.crash()
	spin.refuseCancels = true
	w.start("/executor")
	send(w.client("drive", "base"), Request{})
	send(w.client("arm", ""), Request{})
	w.run(time.Hour)
	w.wantGoals(drive, "")
	w.wantGoals(arm, "executing")
	w.wantProblem(journal.Error, "refuses")
}

func TestSweepDelaysTheFirstGoalOnlyAsNeeded(t *testing.T) {
	for name, c := range map[string]struct {
		stage func(*world)
		sent  time.Duration
	}{
		"every status is heard":   {func(*world) {}, 2 * ms},
		"a server has no status":  {func(w *world) { w.lose(loopback.Publication, statusSuffix) }, 2*ms + statusLag + 4*ms},
		"another server is stuck": {func(w *world) { w.serve("/dead").node.Kill(time.Hour) }, sweepPatience},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.stage(w)
			w.serve("/spin")
			send(w.client("spin", ""), Request{ServerTimeout: 20 * ms})
			w.run(time.Minute)
			i := slices.IndexFunc(w.events, func(e journal.Event) bool { return e.Status == journal.GoalSent })
			w.want("sent", i >= 0, true)
			w.want("sent at", w.events[i].Time, c.sent)
		})
	}
}
