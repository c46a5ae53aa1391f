package ros

import (
	"errors"
	"fmt"
)

// ActionType describes an action, and the services and topic that carry it.
type ActionType struct {
	Name                                    string
	Goal, Result, Feedback, FeedbackMessage *MessageType
	SendGoal, GetResult                     *ServiceType
}

// FindAction finds the parts of an action such as nav2_msgs/action/Spin.
func FindAction(types Types, name string) (*ActionType, error) {
	parsed, err := ParseTypeName(name, "action")
	if err != nil {
		return nil, err
	}
	if parsed.Folder != "action" {
		return nil, fmt.Errorf("%s is not an action, whose name looks like package/action/Name", name)
	}
	a := &ActionType{Name: parsed.String()}
	if a.SendGoal, err = types.Service(a.Name + "_SendGoal"); err != nil {
		return nil, err
	}
	var errs [5]error
	a.GetResult, errs[0] = types.Service(a.Name + "_GetResult")
	a.Goal, errs[1] = types.Message(a.Name + "_Goal")
	a.Result, errs[2] = types.Message(a.Name + "_Result")
	a.Feedback, errs[3] = types.Message(a.Name + "_Feedback")
	a.FeedbackMessage, errs[4] = types.Message(a.Name + "_FeedbackMessage")
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return a, nil
}
