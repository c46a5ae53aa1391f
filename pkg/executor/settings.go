package executor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

const blackboardPrefix = "blackboard."

// What to do when a tree ends.
const (
	finishStay    = "stay"
	finishRestart = "restart"
	finishExit    = "exit"
)

const (
	slowestRate, fastestRate = 0.001, 10000.0
	longestTimeout           = 24 * time.Hour
)

var declarations = []param.Declaration{
	{Name: "tree_file", Default: "", Description: "The XML file to run. Setting it, even to the same path, swaps the tree; empty halts it."},
	{Name: "tree_id", Default: "", Description: "The tree to run in tree_file. Empty means the file's main tree."},
	{Name: "tick_rate", Default: 10.0, Description: "Ticks per second.", Constraints: "0.001 to 10000"},
	{Name: "tick_on_events", Default: true, Description: "Also tick at once when an input, a goal or a timer would change the tree's answer."},
	{Name: "paused", Default: false, Description: "Cancel the goals and freeze the tree, keeping its place."},
	{Name: "on_finish", Default: finishStay, Description: "What to do when the tree ends.", Constraints: "stay, restart or exit"},
	{Name: "preconditions", Default: "recheck", Description: "Whether guards are checked on running nodes, from the next tree on.", Constraints: "recheck or on_start"},
	{Name: "leaves_files", Default: []string{}, ReadOnly: true, Description: "YAML files that add to the built-in leaves."},
	{Name: "behavior_trees", Default: []string{}, Description: "More trees for ExecuteTree: files, folders, or package/folder."},
	{Name: "action_name", Default: "bt_execution", ReadOnly: true, Description: "Where to serve BehaviorTree.ROS2's ExecuteTree, if that type is installed."},
	{Name: "use_sim_time", Default: false, Description: "Take ticks, timers and the age of data from /clock."},
	{Name: "startup_timeout", Default: 10.0, Description: "Seconds that a new tree waits for each input's first message."},
	{Name: "server_timeout", Default: 10.0, ReadOnly: true, Description: "Seconds that a goal waits for its server, and for its acceptance."},
	{Name: "handover_timeout", Default: 10.0, Description: "Seconds that a halted goal may take to end before that is an error."},
	{Name: "shutdown_timeout", Default: 3.0, Description: "Seconds to wait at shutdown for goals to end."},
	{Name: "monitor_address", Default: "127.0.0.1:8090", ReadOnly: true, Description: "Where to serve the web view and /metrics. Empty turns them off."},
	{Name: "record", Default: true, ReadOnly: true, Description: "Keep a recording for bt_executor replay."},
	{Name: "record_dir", Default: "", ReadOnly: true, Description: "The folder for recordings. Empty means ROS's log folder."},
	{Name: "record_limit_mb", Default: int64(100), ReadOnly: true, Description: "The most space that recordings take in that folder, in megabytes."},
}

// Declarations lists the parameters, apart from blackboard.KEY.
func Declarations() []param.Declaration { return slices.Clone(declarations) }

// settings are the parameters that the executor acts on, checked and typed.
type settings struct {
	treeFile, treeID           string
	tickRate                   float64
	tickOnEvents               bool
	paused, useSimTime         bool
	onFinish                   string
	preconditions              bt.Rule
	leavesFiles, behaviorTrees []string
	actionName                 string
	blackboard                 map[string]bt.Value

	startupTimeout, serverTimeout, handoverTimeout, shutdownTimeout time.Duration
}

// readSettings checks the values of all parameters, whose types the parameter server has settled.
func readSettings(values map[string]any) (settings, error) {
	var problems []error
	refuse := func(name, want string) {
		problems = append(problems, fmt.Errorf("%s is %#v; it must be %s", name, values[name], want))
	}
	seconds := func(name string, least float64) time.Duration {
		value := values[name].(float64)
		if !(value >= least && value <= longestTimeout.Seconds()) {
			refuse(name, fmt.Sprintf("from %v to %v seconds", least, longestTimeout.Seconds()))
		}
		return time.Duration(value * float64(time.Second))
	}
	// A launch file cannot pass an empty list, so it passes [""].
	paths := func(name string) []string {
		return slices.DeleteFunc(slices.Clone(values[name].([]string)), func(path string) bool { return path == "" })
	}

	rule, isRule := bt.ParseRule(values["preconditions"].(string))
	s := settings{
		treeFile:        values["tree_file"].(string),
		treeID:          values["tree_id"].(string),
		tickRate:        values["tick_rate"].(float64),
		tickOnEvents:    values["tick_on_events"].(bool),
		paused:          values["paused"].(bool),
		useSimTime:      values["use_sim_time"].(bool),
		onFinish:        values["on_finish"].(string),
		preconditions:   rule,
		leavesFiles:     paths("leaves_files"),
		behaviorTrees:   paths("behavior_trees"),
		actionName:      values["action_name"].(string),
		blackboard:      blackboardValues(values),
		startupTimeout:  seconds("startup_timeout", 0),
		serverTimeout:   seconds("server_timeout", 0.001),
		handoverTimeout: seconds("handover_timeout", 0.001),
		shutdownTimeout: seconds("shutdown_timeout", 0),
	}
	if !(s.tickRate >= slowestRate && s.tickRate <= fastestRate) {
		refuse("tick_rate", fmt.Sprintf("from %v to %v", slowestRate, fastestRate))
	}
	if !slices.Contains([]string{finishStay, finishRestart, finishExit}, s.onFinish) {
		refuse("on_finish", "stay, restart or exit")
	}
	if !isRule {
		refuse("preconditions", "recheck or on_start")
	}
	if limit := values["record_limit_mb"].(int64); limit < 1 || limit > 1<<30 {
		refuse("record_limit_mb", "a positive number of megabytes")
	}
	return s, errors.Join(problems...)
}

func (s settings) source() source {
	return source{
		file:    s.treeFile,
		options: bt.Options{TreeID: s.treeID, Preconditions: s.preconditions, Blackboard: maps.Clone(s.blackboard)},
	}
}

// blackboardValues picks the blackboard.<key> parameters out of values.
func blackboardValues(values map[string]any) map[string]bt.Value {
	entries := map[string]bt.Value{}
	for name, value := range values {
		key, ok := strings.CutPrefix(name, blackboardPrefix)
		if !ok || value == nil {
			continue
		}
		if list, ok := plain.Items(value); ok {
			value = list
		}
		entries[key] = bt.ValueOf(value)
	}
	return entries
}
