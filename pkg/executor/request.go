package executor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

// mostQueued is how many requests may wait their turn. More are turned away.
const mostQueued = 32

// requestServer lets other nodes list the trees and run one, through this
// package's interfaces and BehaviorTree.ROS2's, whichever are installed.
type requestServer struct {
	executor *Executor
	servers  []ros.Closer
	open     map[*action.ServerGoal]*request
}

// request is an accepted ExecuteTree goal that has not been answered.
type request struct {
	server    *requestServer
	goal      *action.ServerGoal
	cancelled bool
}

func serveRequests(e *Executor) (*requestServer, error) {
	s := &requestServer{executor: e, open: map[*action.ServerGoal]*request{}}
	return s, errors.Join(
		s.serveAction("~/execute_tree", "bt_executor/action/ExecuteTree"),
		s.serveList("~/get_trees", "bt_executor/srv/GetTrees"),
		s.serveAction(e.settings.actionName, "btcpp_ros2_interfaces/action/ExecuteTree"),
		s.serveList("get_loaded_trees", "btcpp_ros2_interfaces/srv/GetTrees"),
	)
}

func (s *requestServer) serveAction(name, typeName string) error {
	// Early versions of BehaviorTree.ROS2's action have other fields.
	if t, err := ros.FindAction(s.executor.config.Transport.Types(), typeName); err == nil {
		_, goalErr := t.Goal.Lookup("target_tree")
		_, resultErr := t.Result.Complete(resultMessage(bt.Idle, ""))
		_, feedbackErr := t.Feedback.Lookup("message")
		if err := cmp.Or(goalErr, resultErr, feedbackErr); err != nil {
			s.executor.journal.notice(journal.Warning, "not serving %s, because the installed %s is too old: %v", name, typeName, err)
			return nil
		}
	}
	return s.keep(action.Serve(s.executor.config.Transport, name, typeName, action.Handler{Goal: s.accept, Cancel: s.cancel}))
}

func (s *requestServer) serveList(name, typeName string) error {
	e := s.executor
	serviceType, err := e.config.Transport.Types().Service(typeName)
	if err != nil {
		return s.keep(nil, err)
	}
	return s.keep(e.config.Transport.Serve(name, serviceType, func(_ ros.Message, reply func(ros.Message)) {
		if len(e.swaps) >= mostQueued {
			return
		}
		// In turn, so that a flood of calls reads the files one call at a time.
		e.inTurn(func(done func()) {
			settings := e.settings
			var ids []string
			e.loop.Background(func() { ids = e.readLibrary(settings).ids() }, func() {
				reply(ros.Message{"tree_ids": ids})
				done()
			})
		})
	}))
}

func (s *requestServer) keep(server ros.Closer, err error) error {
	if errors.Is(err, ros.ErrNotInstalled) {
		return nil
	}
	if err == nil {
		s.servers = append(s.servers, server)
	}
	return err
}

func (s *requestServer) close() {
	for _, r := range s.open {
		r.answer(bt.Idle, errStopping.Error())
	}
	for _, server := range s.servers {
		server.Close()
	}
}

// accept takes even a bad goal, because only a result can carry the reason for a refusal.
func (s *requestServer) accept(goal *action.ServerGoal) {
	e := s.executor
	if e.stopping || len(e.swaps) >= mostQueued {
		goal.Reject()
		return
	}
	goal.Accept()
	req := &request{server: s, goal: goal}
	s.open[goal] = req
	id, _ := goal.Goal["target_tree"].(string)
	payload, _ := goal.Goal["payload"].(string)

	e.inTurn(func(done func()) {
		settings := e.settings
		e.loadAside(func() (*run, error) { return e.loadRequested(settings, id, payload) }, func(r *run, err error) {
			defer done()
			switch {
			case err == nil && req.cancelled:
				r.mission.Close()
			case err == nil:
				r.request = req
				e.propose(r)
			case !req.cancelled:
				e.journal.notice(journal.Warning, "refused to execute the tree %.100q: %v", id, err)
				req.answer(bt.Idle, err.Error())
			}
		})
	})
}

// loadRequested may run beside the loop.
func (e *Executor) loadRequested(settings settings, id, payload string) (*run, error) {
	entries, err := payloadEntries(payload)
	if err != nil {
		return nil, err
	}
	if err := e.refuseInputNames(entries); err != nil {
		return nil, fmt.Errorf("the payload's key %w", err)
	}
	s := settings.source()
	s.options.TreeID = id
	maps.Copy(s.options.Blackboard, entries)
	var document *bt.Document
	if document, s.file, err = e.readLibrary(settings).find(id); err != nil {
		return nil, err
	}
	return e.build(document, s)
}

// payloadEntries reads a JSON object. Clients of BehaviorTree.ROS2 may send any
// text, which goes under the key "payload".
func payloadEntries(payload string) (map[string]bt.Value, error) {
	trimmed := strings.TrimSpace(payload)
	if trimmed == "" {
		return nil, nil
	}
	if !strings.HasPrefix(trimmed, "{") {
		return map[string]bt.Value{"payload": bt.Text(payload)}, nil
	}
	var fields map[string]any
	if err := json.Unmarshal([]byte(trimmed), &fields); err != nil {
		return nil, fmt.Errorf("the payload is not valid JSON: %w", err)
	}
	entries := map[string]bt.Value{}
	for key, value := range fields {
		if value != nil {
			entries[key] = bt.ValueOf(value)
		}
	}
	return entries, nil
}

func (s *requestServer) cancel(goal *action.ServerGoal) bool {
	req := s.open[goal]
	if req == nil || req.cancelled {
		return req != nil
	}
	req.cancelled = true
	e := s.executor
	const reason = "cancelled by its client"
	switch {
	case e.current != nil && e.current.request == req:
		e.current.request = nil
		e.halt(reason)
		e.enter(journal.PhaseIdle, reason)
		// The client may drive the robot as soon as it has the result.
		e.awaitGoals(func(bool) { req.answer(bt.Idle, reason) })
		return true
	case e.candidate != nil && e.candidate.request == req:
		e.candidate.request = nil
		e.dropCandidate(reason)
		if e.current == nil || e.current.ended {
			e.enter(journal.PhaseIdle, reason)
		}
	}
	e.loop.Post(func() { req.answer(bt.Idle, reason) })
	return true
}

// report sends the start of each action as feedback.
func (r *request) report(changes []bt.Change, tree *journal.Tree) {
	undated := journal.Changes{Tree: tree}
	for _, change := range changes {
		if change.Status == bt.Running && tree.Nodes[change.Node].Kind == journal.NodeAction {
			r.goal.Feedback(ros.Message{"message": undated.Event(change).String()})
		}
	}
}

// answer ends the goal, once. Only SUCCESS succeeds it, as in BehaviorTree.ROS2.
func (r *request) answer(status bt.Status, reason string) {
	if r.server.open[r.goal] == nil {
		return
	}
	delete(r.server.open, r.goal)
	result := resultMessage(status, reason)
	switch {
	case r.cancelled:
		r.goal.Cancelled(result)
	case status == bt.Success:
		r.goal.Succeed(result)
	default:
		r.goal.Abort(result)
	}
}

func resultMessage(status bt.Status, reason string) ros.Message {
	return ros.Message{
		"node_status":    ros.Message{"status": int64(status)},
		"return_message": cmp.Or(reason, "the tree ended with "+status.String()),
	}
}
