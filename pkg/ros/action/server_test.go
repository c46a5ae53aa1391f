package action

import (
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// call makes one request of the spin server, with no tracker in between.
func (w *world) call(suffix string, request ros.Message) (reply ros.Message) {
	types := must(ros.FindAction(testTypes, spinType))
	service := map[string]*ros.ServiceType{
		sendGoalSuffix: types.SendGoal, getResultSuffix: types.GetResult, cancelSuffix: w.tracker.types.cancel,
	}[suffix]
	client := must(w.network.Node("/raw", nil).Client("/spin"+suffix, service))
	defer client.Close()
	must(client.Call(request, func(m ros.Message) { reply = m }))
	w.run(time.Second)
	return reply
}

func TestServerAnswersAsTheProtocolSays(t *testing.T) {
	w, server, _ := spinWorld(t)
	server.cancelAfter = time.Hour
	goal := func(n byte) ros.Message { return ros.Message{"goal_id": goalID{n}.message()} }
	cancel := func(info ros.Message) any { return w.call(cancelSuffix, ros.Message{"goal_info": info})["return_code"] }

	w.want("result of an unknown goal", statusOf(w.call(getResultSuffix, goal(1))), statusUnknown)
	w.want("cancel of an unknown goal", cancel(goal(1)), cancelUnknownGoal)
	for n := range byte(4) {
		w.want("accepted", w.call(sendGoalSuffix, goal(n+1))["accepted"], true)
	}
	w.want("an id used twice is accepted", w.call(sendGoalSuffix, goal(1))["accepted"], false)

	w.want("cancel by id", cancel(goal(3)), cancelAccepted)
	w.want("second cancel", cancel(goal(3)), cancelTooLate)
	w.want("cancel by stamp", cancel(ros.Message{"stamp": ros.TimeMessage(server.goals[0].acceptedAt)}), cancelAccepted)
	w.wantGoals(server, "cancelling executing cancelling executing")
	server.refuseCancels = true
	w.want("refused cancel", cancel(goal(2)), cancelRefused)
	server.refuseCancels = false
	w.want("cancel of all", cancel(ros.Message{}), cancelAccepted)
	w.wantGoals(server, "cancelling cancelling cancelling cancelling")

	server.goals[0].Succeed(nil)
	server.goals[0].Abort(nil)
	w.want("result", statusOf(w.call(getResultSuffix, goal(1))), statusSucceeded)
	w.run(resultLifetime)
	w.want("expired result", statusOf(w.call(getResultSuffix, goal(1))), statusUnknown)
}
