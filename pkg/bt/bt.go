// Package bt loads and runs behavior trees written in BehaviorTree.CPP's XML.
//
// A Registry holds the node types. It builds a Tree from a Document, and the host ticks that tree
// with the current time. The package starts no goroutine, reads no clock and logs nothing, so a tree
// behaves the same on a robot, in a test and in a replay. One goroutine at a time may use a Tree.
package bt

import (
	"fmt"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// Status is a node's answer to a tick.
type Status uint8

// The statuses. Idle is never an answer.
const (
	Idle Status = iota
	Running
	Success
	Failure
	Skipped
)

var statusNames = [...]string{"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"}

func (s Status) String() string {
	if s > Skipped {
		return fmt.Sprintf("Status(%d)", s)
	}
	return statusNames[s]
}

func (s Status) finished() bool { return s == Success || s == Failure }

// Value is what a blackboard entry, a port or an input holds.
type Value = script.Value

// Bool returns b as a Value.
func Bool(b bool) Value { return script.Bool(b) }

// Int returns i as a Value.
func Int(i int64) Value { return script.Int(i) }

// Real returns f as a Value.
func Real(f float64) Value { return script.Real(f) }

// Text returns s as a Value.
func Text(s string) Value { return script.Text(s) }

// Object wraps plain data, such as maps and slices, which nobody may change afterwards.
func Object(data any) Value { return script.Object(data) }

// Unknown is the value of an input about which nothing reliable is known.
func Unknown() Value { return script.Unknown() }

// ValueOf returns the Value of the kind that suits x. Nil gives the unset Value.
func ValueOf(x any) Value { return script.ValueOf(x) }

// Type is the type of a port.
type Type = script.Type

// The built-in port types.
var (
	TypeAny  = script.TypeAny
	TypeBool = script.TypeBool
	TypeInt  = script.TypeInt
	TypeReal = script.TypeReal
	TypeText = script.TypeText
)

// CustomType returns a port type whose text is read by parse: a literal at load, and text on the
// blackboard when the port is read. Other values reach the node as they are.
func CustomType(name string, parse func(text string) (Value, error)) Type {
	return script.CustomType(name, parse)
}

// Rule says when guards are checked.
type Rule uint8

const (
	// Recheck checks every guard on every tick, and halts a running node that one refuses.
	Recheck Rule = iota
	// OnStart is BehaviorTree.CPP's rule: once a node runs, only its _while is checked.
	OnStart
)

// ParseRule reads "recheck" or "on_start".
func ParseRule(name string) (_ Rule, ok bool) {
	rule, ok := map[string]Rule{"recheck": Recheck, "on_start": OnStart}[name]
	return rule, ok
}

// Options are the choices made when reading and building a tree. The zero value is ready to use.
type Options struct {
	// TreeID names the tree to build. The default is the document's main tree.
	TreeID string
	// Preconditions is the rule wherever no _recheck attribute says otherwise.
	Preconditions Rule
	// Blackboard is written to the root blackboard before the tree is built.
	Blackboard map[string]Value
	// AllowUnknown takes undeclared node types as given. Ticking such a node is an error.
	AllowUnknown bool
	// Substitute may give any leaf, declared or not, another type. A nil result leaves it alone.
	Substitute func(NodeInfo) *NodeType
	// FindPackage returns a ROS package's share directory, for <include ros_pkg="...">.
	// The default searches AMENT_PREFIX_PATH.
	FindPackage func(name string) (string, error)
}

// Limits, all far above real use. Sizes are summed over a file and all that it includes.
const (
	maxFileBytes    = 16 << 20
	maxFiles        = 1000
	maxElements     = 250_000
	maxAttributes   = 500_000
	maxNodes        = 200_000   // after subtrees are expanded, like the next four
	maxKeys         = 250_000   // of all blackboards
	maxDepth        = 4096      // in nodes
	maxAttributeLen = 8 << 20   // bytes in all attributes
	maxPathLen      = 128 << 20 // bytes in all nodes' paths
	maxErrors       = 1000      // reported by one load
	maxRepeatedWork = 1_000_000 // nodes that loops may tick again within one tick
)
