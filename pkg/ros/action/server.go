package action

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// resultLifetime is how long an ended goal is remembered, as on Jazzy.
const resultLifetime = 10 * time.Second

// Handler decides what a Server does with its goals.
type Handler struct {
	// Goal calls Accept or Reject, now or later.
	Goal func(*ServerGoal)
	// Cancel reports whether the goal will be stopped. The handler then ends it,
	// now or later. Nil refuses every cancel.
	Cancel func(*ServerGoal) bool
}

// Server offers an action.
type Server struct {
	loop             *ros.Loop
	handler          Handler
	status, feedback ros.Publisher
	services         []ros.Closer
	// goals holds those that are undecided, active or lately ended, oldest first.
	goals  []*ServerGoal
	expiry *ros.Timer
	closed bool
}

// Serve offers the action until Close.
func Serve(t ros.Transport, name, typeName string, h Handler) (*Server, error) {
	types, typeErr := ros.FindAction(t.Types(), typeName)
	common, commonErr := findCommonTypes(t.Types())
	resolved, nameErr := t.Resolve(name)
	if err := errors.Join(typeErr, commonErr, nameErr); err != nil {
		return nil, err
	}
	s := &Server{loop: t.Loop(), handler: h}
	s.expiry = s.loop.NewTimer(s.expire)
	if err := s.open(t, resolved, types, common); err != nil {
		s.Close()
		return nil, fmt.Errorf("action %s: %w", resolved, err)
	}
	// An empty status spares new clients the wait for one that may never come.
	s.publishStatus()
	return s, nil
}

func (s *Server) open(t ros.Transport, name string, types *ros.ActionType, common commonTypes) (err error) {
	if s.status, err = t.Publisher(name+statusSuffix, common.status, statusQoS); err != nil {
		return err
	}
	if s.feedback, err = t.Publisher(name+feedbackSuffix, types.FeedbackMessage, ros.QoS{}); err != nil {
		return err
	}
	for _, service := range []struct {
		suffix string
		types  *ros.ServiceType
		handle func(ros.Message, func(ros.Message))
	}{
		{cancelSuffix, common.cancel, s.handleCancel},
		{getResultSuffix, types.GetResult, s.handleGetResult},
		{sendGoalSuffix, types.SendGoal, s.handleGoal},
	} {
		closer, err := t.Serve(name+service.suffix, service.types, service.handle)
		if err != nil {
			return err
		}
		s.services = append(s.services, closer)
	}
	return nil
}

// Close withdraws the action. End its goals first, or their clients find them lost.
func (s *Server) Close() {
	s.closed = true
	s.expiry.Stop()
	closeAll(s.services...)
	closeAll(s.status, s.feedback)
}

func (s *Server) find(id goalID) *ServerGoal {
	for _, g := range s.goals {
		if g.id == id {
			return g
		}
	}
	return nil
}

func (s *Server) handleGoal(request ros.Message, reply func(ros.Message)) {
	id := idOf(request)
	if s.find(id) != nil {
		reply(ros.Message{"accepted": false})
		return
	}
	g := &ServerGoal{ID: id.String(), Goal: request["goal"].(ros.Message), server: s, id: id, decide: reply}
	s.goals = append(s.goals, g)
	s.handler.Goal(g)
}

func (s *Server) handleGetResult(request ros.Message, reply func(ros.Message)) {
	switch g := s.find(idOf(request)); {
	case g == nil || g.status == statusUnknown:
		reply(ros.Message{"status": int64(statusUnknown)})
	case g.status.live():
		g.waiting = append(g.waiting, reply)
	default:
		reply(g.result)
	}
}

// handleCancel follows CancelGoal.srv: an id picks that goal, a stamp picks all
// that were accepted by then, and neither picks all.
func (s *Server) handleCancel(request ros.Message, reply func(ros.Message)) {
	info := request["goal_info"].(ros.Message)
	stamp := info["stamp"].(ros.Message)
	id, until := idOf(info), time.Unix(stamp["sec"].(int64), stamp["nanosec"].(int64))
	byID, byStamp := id != goalID{}, until.UnixNano() != 0

	code, cancelling := cancelAccepted, []any{}
	if byID && !byStamp {
		if g := s.find(id); g == nil || g.status == statusUnknown {
			code = cancelUnknownGoal
		} else if !g.cancellable() {
			code = cancelTooLate
		}
	}
	for _, g := range slices.Clone(s.goals) {
		picked := g.id == id || byStamp && !g.acceptedAt.After(until) || !byID && !byStamp
		if !picked || !g.cancellable() {
			continue
		}
		if s.handler.Cancel == nil || !s.handler.Cancel(g) {
			code = cancelRefused
			continue
		}
		cancelling = append(cancelling, g.info())
		if g.Active() {
			g.enter(statusCancelling)
		}
	}
	if len(cancelling) > 0 {
		code = cancelAccepted
	}
	if !s.closed {
		reply(ros.Message{"return_code": code, "goals_canceling": cancelling})
	}
}

func (s *Server) publishStatus() {
	list := make([]any, 0, len(s.goals))
	for _, g := range s.goals {
		if g.status != statusUnknown {
			list = append(list, ros.Message{"goal_info": g.info(), "status": int64(g.status)})
		}
	}
	_ = s.status.Publish(ros.Message{"status_list": list}) // results back up a status that fails
}

func (s *Server) expire() {
	now := s.loop.Now()
	s.goals = slices.DeleteFunc(s.goals, func(g *ServerGoal) bool { return g.result != nil && g.expiresAt <= now })
	if slices.ContainsFunc(s.goals, func(g *ServerGoal) bool { return g.result != nil }) {
		s.expiry.After(resultLifetime / 10)
	}
}

// ServerGoal is a goal that a Server has received. Calls that do not fit its
// state, such as a second ending, do nothing. Messages must fit the action's type.
type ServerGoal struct {
	// ID is in hexadecimal, as in the client's events.
	ID   string
	Goal ros.Message

	server     *Server
	id         goalID
	status     goalStatus        // unknown until it is accepted
	decide     func(ros.Message) // nil once it is accepted or rejected
	acceptedAt time.Time
	waiting    []func(ros.Message) // for the result
	result     ros.Message
	expiresAt  time.Duration
}

// Accept takes the goal on, as executing.
func (g *ServerGoal) Accept() { g.accept(statusExecuting) }

func (g *ServerGoal) accept(status goalStatus) {
	if g.decide == nil || g.server.closed {
		return
	}
	g.acceptedAt = g.server.loop.Date()
	g.decide(ros.Message{"accepted": true, "stamp": ros.TimeMessage(g.acceptedAt)})
	g.decide = nil
	g.enter(status)
}

// Reject turns the goal down.
func (g *ServerGoal) Reject() {
	s := g.server
	if g.decide == nil || s.closed {
		return
	}
	g.decide(ros.Message{"accepted": false})
	g.decide = nil
	s.goals = slices.DeleteFunc(s.goals, func(other *ServerGoal) bool { return other == g })
}

// Active reports whether the goal has been accepted and has not ended.
func (g *ServerGoal) Active() bool { return g.status.live() && !g.server.closed }

// Cancelling reports whether the goal is active and a cancel for it has been accepted.
func (g *ServerGoal) Cancelling() bool { return g.Active() && g.status == statusCancelling }

// Feedback tells clients how an active goal is going.
func (g *ServerGoal) Feedback(m ros.Message) {
	if g.Active() {
		_ = g.server.feedback.Publish(ros.Message{"goal_id": g.id.message(), "feedback": orEmpty(m)}) // feedback may be lost anyway
	}
}

// Succeed ends an active goal. A nil result has the defaults.
func (g *ServerGoal) Succeed(result ros.Message) { g.end(statusSucceeded, result) }

// Abort ends an active goal as failed.
func (g *ServerGoal) Abort(result ros.Message) { g.end(statusAborted, result) }

// Cancelled ends an active goal as cancelled.
func (g *ServerGoal) Cancelled(result ros.Message) { g.end(statusCancelled, result) }

func (g *ServerGoal) end(status goalStatus, result ros.Message) {
	s := g.server
	if !g.Active() {
		return
	}
	g.result = ros.Message{"status": int64(status), "result": ros.Clone(orEmpty(result))}
	g.expiresAt = s.loop.Now() + resultLifetime
	g.enter(status)
	for _, reply := range g.waiting {
		reply(g.result)
	}
	g.waiting = nil
	if !s.expiry.Pending() {
		s.expiry.At(g.expiresAt)
	}
}

func (g *ServerGoal) enter(status goalStatus) {
	g.status = status
	g.server.publishStatus()
}

func (g *ServerGoal) cancellable() bool { return g.Active() && !g.Cancelling() }

func (g *ServerGoal) info() ros.Message {
	return ros.Message{"goal_id": g.id.message(), "stamp": ros.TimeMessage(g.acceptedAt)}
}

func orEmpty(m ros.Message) ros.Message {
	if m == nil {
		return ros.Message{}
	}
	return m
}
