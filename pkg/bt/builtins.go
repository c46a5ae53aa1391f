package bt

import (
	"strconv"
	"sync"
	"time"
)

var builtInTypes = sync.OnceValue(func() map[string]*NodeType {
	types := map[string]*NodeType{}
	indexTypes(fromStandard, types, standardControls()...)
	indexTypes(fromStandard, types, standardDecorators()...)
	indexTypes(fromStandard, types, standardLeaves()...)
	indexTypes(fromNav2, types, nav2Types()...)
	return indexTypes(fromHere, types, extraTypes()...)
})

func indexTypes(from origin, index map[string]*NodeType, types ...NodeType) map[string]*NodeType {
	for _, t := range types {
		t.origin = from
		index[t.ID] = &t
	}
	return index
}

func builtIn(kind Kind, id, description string, build func(*Setup) behavior, ports ...Port) NodeType {
	return NodeType{ID: id, Description: description, Kind: kind, Ports: ports, builtIn: build}
}

func control(id, description string, build func(*Setup) behavior, ports ...Port) NodeType {
	return builtIn(Control, id, description, build, ports...)
}

func decorator(id, description string, build func(*Setup) behavior, ports ...Port) NodeType {
	return builtIn(Decorator, id, description, build, ports...)
}

func withChildren(least, most int, t NodeType) NodeType {
	t.MinChildren, t.MaxChildren = least, most
	return t
}

// copyOf gives each instance its own copy of a behavior that has no ports.
func copyOf[B any, P interface {
	*B
	behavior
}](initial B) func(*Setup) behavior {
	return func(*Setup) behavior { return P(new(initial)) }
}

func standardControls() []NodeType {
	types := []NodeType{
		control("Sequence", "Ticks its children in turn until one fails, resuming at a running child.",
			copyOf(sequence{proceed: Success})),
		control("AsyncSequence", "A Sequence that spends a tick between children.",
			copyOf(sequence{proceed: Success, yields: true})),
		control("SequenceWithMemory", "An AsyncSequence that keeps its place through a failure or a halt.",
			copyOf(sequence{proceed: Success, yields: true, remembers: true})),
		control("Fallback", "Ticks its children in turn until one succeeds, resuming at a running child.",
			copyOf(sequence{proceed: Failure})),
		control("AsyncFallback", "A Fallback that spends a tick between children.",
			copyOf(sequence{proceed: Failure, yields: true})),
		control("ReactiveSequence", "A Sequence that starts over on every tick.", copyOf(reactive{proceed: Success})),
		control("ReactiveFallback", "A Fallback that starts over on every tick.", copyOf(reactive{proceed: Failure})),
		control("Parallel", "Ticks all unfinished children until enough have succeeded or failed.",
			func(s *Setup) behavior {
				return &parallel{newTally(s), newThreshold(s, "success_count"), newThreshold(s, "failure_count")}
			},
			InPort[int]("success_count", "Successes that make it succeed; -1 means all.").WithDefault("-1"),
			InPort[int]("failure_count", "Failures that make it fail; -1 means all.").WithDefault("1")),
		control("ParallelAll", "Ticks all unfinished children until every one has finished.",
			func(s *Setup) behavior { return &parallelAll{newTally(s), newThreshold(s, "max_failures")} },
			InPort[int]("max_failures", "Failures that make it fail; -1 means all.").WithDefault("1")),
		withChildren(2, 3, control("IfThenElse", "Runs its second child if the first succeeds, or else its third.",
			copyOf(conditional{}))),
		withChildren(2, 3, control("WhileDoElse", "An IfThenElse that checks its condition on every tick.",
			copyOf(conditional{reactive: true}))),
		withChildren(2, 0, control("TryCatch", "A Sequence whose last child runs only after a failure.",
			func(s *Setup) behavior { return &tryCatch{catchOnHalt: Reader[bool](s, "catch_on_halt")} },
			InPort[bool]("catch_on_halt", "Whether a halt gives the last child one tick.").WithDefault("false"))),
	}
	ports := []Port{InPort[string]("variable", "The value to compare with each case.")}
	for cases := 1; cases <= 6; cases++ {
		number := strconv.Itoa(cases)
		ports = append(ports, InPort[string]("case_"+number, "The value that selects child "+number+"."))
		if cases > 1 {
			types = append(types, withChildren(cases+1, cases+1,
				control("Switch"+number, "Ticks the child of the first matching case, or else its last.", newSwitch, ports...)))
		}
	}
	return types
}

var watchedEntry = Port{Name: "entry", Description: "The key to watch.", Type: typeWatchedKey, Required: true}

func standardDecorators() []NodeType {
	return []NodeType{
		decorator("Inverter", "Swaps SUCCESS and FAILURE.", copyOf(mapping{success: Failure, failure: Success})),
		decorator("ForceSuccess", "Succeeds when its child finishes.", copyOf(mapping{success: Success, failure: Success})),
		decorator("ForceFailure", "Fails when its child finishes.", copyOf(mapping{success: Failure, failure: Failure})),
		decorator("KeepRunningUntilFailure", "Runs its child again after each success.", copyOf(keepRunning{})),
		decorator("Repeat", "Runs its child again after each success, up to a count.", newRepeat(Success, "num_cycles"),
			InPort[int]("num_cycles", "How many successes it needs; -1 means no end.").Require()),
		decorator("RetryUntilSuccessful", "Runs its child again after each failure, up to a count.", newRepeat(Failure, "num_attempts"),
			InPort[int]("num_attempts", "How many attempts it makes; -1 means no end.").Require()),
		decorator("Timeout", "Halts its child and fails when time is up.", newTimeout,
			InPort[int]("msec", "The limit in milliseconds; 0 means none.").Require()),
		decorator("Delay", "Waits, and then runs its child.",
			func(s *Setup) behavior { return &delay{newTimed(s, "delay_msec", time.Millisecond)} },
			InPort[int]("delay_msec", "The wait in milliseconds.").Require()),
		decorator("RunOnce", "Lets its child finish once in the life of the tree.",
			func(s *Setup) behavior { return &runOnce{thenSkip: Reader[bool](s, "then_skip")} },
			InPort[bool]("then_skip", "Whether it is then SKIPPED, or repeats the child's result.").WithDefault("true")),
		decorator("Precondition", "Runs its child while a script holds.", newPrecondition,
			Port{Name: "if", Description: "The script to test.", Type: typeScript, Required: true},
			statusPortNamed("else", "FAILURE", "The answer when the script is false.")),
		decorator("SkipUnlessUpdated", "Is SKIPPED unless a key was written since it last looked.",
			func(s *Setup) behavior { return &whenUpdated{newUpdates(s), Skipped} }, watchedEntry),
		decorator("WaitValueUpdate", "Is RUNNING until a key is written, and then runs its child.",
			func(s *Setup) behavior { return &whenUpdated{newUpdates(s), Running} }, watchedEntry),
		loopType("LoopInt", TypeInt), loopType("LoopBool", TypeBool), loopType("LoopDouble", TypeReal), loopType("LoopString", TypeText),
		builtIn(SubTree, "SubTree", "Runs another tree, with a blackboard of its own.", nil),
	}
}

func loopType(id string, item Type) NodeType {
	return decorator(id, "Runs its child for each item of a queue, one item a tick.",
		func(s *Setup) behavior {
			return &loop{queue: newList(s, "queue", item), value: optionalOutput(s, "value"), ifEmpty: newStatusPort(s, "if_empty")}
		},
		listPort("queue"),
		Port{Name: "value", Description: "The current item.", Direction: Out, Type: item},
		statusPortNamed("if_empty", "SUCCESS", "The answer when no item is left."))
}

func standardLeaves() []NodeType {
	code := Port{Name: "code", Description: "The script.", Type: typeScript, Required: true}
	return []NodeType{
		builtIn(SyncAction, "AlwaysSuccess", "Succeeds.", copyOf(always{status: Success})),
		builtIn(SyncAction, "AlwaysFailure", "Fails.", copyOf(always{status: Failure})),
		builtIn(SyncAction, "Script", "Runs a script and succeeds.", newScriptAction, code),
		builtIn(Condition, "ScriptCondition", "Succeeds if a script is true.", newScriptCondition, code,
			statusPortNamed("when_unknown", "FAILURE", "The answer when it depends on an unknown input.")),
		builtIn(SyncAction, "SetBlackboard", "Writes a value to a key.", newSetBlackboard,
			InPort[Value]("value", "Text, or a {key} to copy.").Require(),
			Port{Name: "output_key", Description: "The key to write, without braces.", Direction: Out, Type: typeKey, Required: true}),
		builtIn(SyncAction, "UnsetBlackboard", "Removes a key from this tree's own blackboard.",
			func(s *Setup) behavior { return &unsetBlackboard{key: newKeyPort(s, "key")} },
			Port{Name: "key", Description: "The key to remove, without braces.", Type: typeKey, Required: true}),
		builtIn(SyncAction, "WasEntryUpdated", "Succeeds if a key was written since it last looked.",
			func(s *Setup) behavior { return &wasUpdated{newUpdates(s)} }, watchedEntry),
		builtIn(Action, "Sleep", "Waits, and then succeeds.",
			func(s *Setup) behavior { return &sleep{newTimed(s, "msec", time.Millisecond)} },
			InPort[int]("msec", "The wait in milliseconds.").Require()),
	}
}

func nav2Types() []NodeType {
	return []NodeType{
		control("PipelineSequence", "A Sequence that keeps ticking the children before the running one.", copyOf(pipeline{})),
		withChildren(2, 2, control("RecoveryNode", "When its first child fails, runs its second and tries again.",
			func(s *Setup) behavior { return &recovery{limit: Reader[int](s, "number_of_retries")} },
			InPort[int]("number_of_retries", "How many times it recovers.").WithDefault("1"))),
		control("RoundRobin", "A Fallback that starts after the child which last succeeded.", copyOf(roundRobin{})),
		decorator("RateController", "In a PipelineSequence, runs its child at a fixed rate.",
			func(s *Setup) behavior { return &rateController{timed: newTimed(s, "hz", 0)} },
			InPort[float64]("hz", "Runs per second.").WithDefault("10")),
	}
}

func extraTypes() []NodeType {
	return []NodeType{
		decorator("Throttle", "Holds its child back for a period after each success.", newThrottle,
			InPort[float64]("period", "The pause in seconds.").Require(),
			InPort[bool]("wait_first", "Whether it also holds back for a period after the tree starts.").WithDefault("false"),
			statusPortNamed("else", "SKIPPED", "The answer during the pause.")),
		decorator("ForEach", "Runs its child for each item of a list, until it fails.", newForEach,
			listPort("items"),
			OutPort[Value]("item", "The current item."),
			OutPort[int]("index", "The current item's place, from 0."),
			InPort[bool]("resume", "Whether it goes on with the same item after a halt.").WithDefault("false")),
	}
}
