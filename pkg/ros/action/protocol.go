// Package action is the ROS 2 action protocol, on plain services and topics.
//
// A [Tracker] owns every goal that a node sends, and outlives the leaves and
// trees that ask for them: a goal that nobody wants any more is cancelled until
// its server says that it has ended. [Serve] is the other side.
//
// Use everything here on the transport's Loop. Deadlines follow the Loop's
// steady time, so that a paused simulator cannot hang them.
package action

import (
	"errors"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// An action's five endpoints are its resolved name followed by these.
const (
	sendGoalSuffix  = "/_action/send_goal"
	getResultSuffix = "/_action/get_result"
	cancelSuffix    = "/_action/cancel_goal"
	feedbackSuffix  = "/_action/feedback"
	statusSuffix    = "/_action/status"
)

var statusQoS = ros.QoS{Latched: true, Depth: 1}

// goalStatus has the values of action_msgs/msg/GoalStatus.
type goalStatus int64

const (
	statusUnknown goalStatus = iota
	statusAccepted
	statusExecuting
	statusCancelling
	statusSucceeded
	statusCancelled
	statusAborted
)

func statusOf(m ros.Message) goalStatus { return goalStatus(m["status"].(int64)) }

func (s goalStatus) live() bool { return s >= statusAccepted && s <= statusCancelling }

// ending returns the journal's word for a terminal status, and "" for any other.
func (s goalStatus) ending() string {
	switch s {
	case statusSucceeded:
		return journal.GoalSucceeded
	case statusCancelled:
		return journal.GoalCancelled
	case statusAborted:
		return journal.GoalAborted
	default:
		return ""
	}
}

// The return codes of action_msgs/srv/CancelGoal.
const (
	cancelAccepted int64 = iota
	cancelRefused
	cancelUnknownGoal
	cancelTooLate // the goal has ended, or is already being cancelled
)

func cancelRequest(id goalID) ros.Message {
	return ros.Message{"goal_info": ros.Message{"goal_id": id.message()}}
}

// commonTypes are the same for every action, so watching and cancelling goals
// needs no action type.
type commonTypes struct {
	status *ros.MessageType
	cancel *ros.ServiceType
}

func findCommonTypes(types ros.Types) (commonTypes, error) {
	status, statusErr := types.Message("action_msgs/msg/GoalStatusArray")
	cancel, cancelErr := types.Service("action_msgs/srv/CancelGoal")
	return commonTypes{status, cancel}, errors.Join(statusErr, cancelErr)
}

func closeAll(closers ...ros.Closer) {
	for _, c := range closers {
		if c != nil {
			c.Close()
		}
	}
}
