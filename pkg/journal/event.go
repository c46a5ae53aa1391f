// Package journal is the account of what the executor does. Logs, the timeline,
// the web view, recordings and scenario tests are all made from its events.
package journal

import "time"

// Event is one thing that happened. Its JSON form is a line of a recording.
// An event, and all that it points to, does not change once emitted.
type Event struct {
	// Time is on the executor's clock, which starts near zero; Date is the wall
	// clock. The executor sets both.
	Time time.Duration `json:"time_ns"`
	Date time.Time     `json:"date"`
	Kind Kind          `json:"kind"`
	// Level says who needs to hear of it. Detail stays out of the log.
	Level Level `json:"level,omitempty"`

	// Name is the subject: see Kind.
	Name string `json:"name,omitempty"`
	// Status is what became of the subject: see Kind.
	Status string `json:"status,omitempty"`
	// Reason is why, in words for a person.
	Reason string `json:"reason,omitempty"`
	// Value is plain data (numbers, which may be NaN, text, lists and maps): see Kind.
	Value any `json:"value,omitempty"`

	// Node is the index in Tree.Nodes, for KindNode.
	Node int `json:"node,omitempty"`
	// Leaf names the leaf behind a goal, call or message.
	Leaf string `json:"leaf,omitempty"`
	// Goal is the goal's id in hexadecimal, for KindGoal.
	Goal string `json:"goal,omitempty"`
	// Tree is set for KindTree.
	Tree *Tree `json:"tree,omitempty"`
}

// Kind says what an event is about, and so what its fields mean.
type Kind string

const (
	// KindTree: the tree in Tree took over, with every node idle. Name is its ID.
	KindTree Kind = "tree"
	// KindPhase: the executor entered the Phase in Status. Name is the tree's ID.
	KindPhase Kind = "phase"
	// KindNode: the node Name gave an answer that differs from its last. Status
	// is RUNNING, SUCCESS, FAILURE, SKIPPED or Halted.
	KindNode Kind = "node"
	// KindInput: the input Name became InputKnown or InputUnknown, or its Value
	// changed a condition's answer.
	KindInput Kind = "input"
	// KindGoal: a goal of the action Name entered the state in Status, one of
	// the Goal constants. Value holds the goal's fields when it is sent.
	KindGoal Kind = "goal"
	// KindCall: a call to the service Name was CallSent, with the request in
	// Value, CallAnswered or CallFailed.
	KindCall Kind = "call"
	// KindPublish: a leaf published Value on the topic Name.
	KindPublish Kind = "publish"
	// KindNotice: anything else that a person should know, in Reason.
	KindNotice Kind = "notice"
)

// Level is an event's importance.
type Level string

// The levels, from least to most important.
const (
	Detail  Level = ""
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Halted is the Status of a node that was stopped while it ran.
const Halted = "HALTED"

// The phases of the executor.
const (
	PhaseIdle      = "idle"    // there is no tree, or it was cancelled
	PhaseWaiting   = "waiting" // for the first tree's inputs
	PhaseRunning   = "running"
	PhasePaused    = "paused"
	PhaseSucceeded = "succeeded"
	PhaseFailed    = "failed"
	PhaseError     = "error" // a tick broke, and the tree was halted
	PhaseStopping  = "stopping"
	PhaseStopped   = "stopped"
)

// The states of a goal. The first four are live, and the rest final.
const (
	GoalHeld       = "held" // waiting for its server, or for its group's last goal to end
	GoalSent       = "sent"
	GoalAccepted   = "accepted"
	GoalCancelling = "cancelling"

	GoalSucceeded = "succeeded"
	GoalCancelled = "cancelled"
	GoalAborted   = "aborted"
	GoalRejected  = "rejected"
	GoalLost      = "lost"    // its server went away or forgot it
	GoalDropped   = "dropped" // given up before it was sent
)

// The states of an input.
const (
	InputKnown   = "known"
	InputUnknown = "unknown"
)

// The states of a service call.
const (
	CallSent     = "sent"
	CallAnswered = "answered"
	CallFailed   = "failed"
)

// Tree describes a loaded tree, with its subtrees expanded.
type Tree struct {
	ID   string `json:"id"`
	File string `json:"file"`
	// Hash identifies the content of the file and its includes.
	Hash string `json:"hash"`
	// Nodes are in depth-first order, the root first.
	Nodes []Node `json:"nodes"`
}

// Node describes one node of a Tree.
type Node struct {
	// Parent is an index in Tree.Nodes, or -1 for the root.
	Parent int    `json:"parent"`
	Type   string `json:"type"`
	// Name is the instance's name, or Type when it has none.
	Name string `json:"name"`
	// Kind is one of the Node constants.
	Kind       string            `json:"kind"`
	File       string            `json:"file"`
	Line       int               `json:"line"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

// The kinds of a Node.
const (
	NodeCondition = "condition"
	NodeAction    = "action"
	NodeControl   = "control"
	NodeDecorator = "decorator"
	NodeSubTree   = "subtree"
)

// IsLeaf reports whether the node is a condition or an action.
func (n *Node) IsLeaf() bool { return n.Kind == NodeCondition || n.Kind == NodeAction }
