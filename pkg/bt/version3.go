package bt

import (
	"slices"
	"strings"
	"sync"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// format is the version of BehaviorTree.CPP that a file was written for.
type format uint8

const (
	formatUnstated format = iota // nothing tells; where it matters, it is read as 3 with a warning
	format3
	format4
	formatMixed // it has the marks of both; where it matters, it is read as 4 with a warning
)

// What only version 3 has, and what version 4 has instead.
var (
	version3Nodes = map[string]string{
		"SequenceStar": "SequenceWithMemory", "RetryUntilSuccesful": "RetryUntilSuccessful", "SubTreePlus": "SubTree",
		"BlackboardCheckInt": "Precondition", "BlackboardCheckDouble": "Precondition",
		"BlackboardCheckString": "Precondition", "BlackboardCheckBool": "Precondition",
	}
	version3Attributes = map[string]string{"__shared_blackboard": "_autoremap", "__autoremap": "_autoremap"}
	version3Thresholds = map[string]string{
		"success_threshold": "success_count", "threshold": "success_count", "failure_threshold": "failure_count",
	}
)

func (r *reader) detectFormat(f *file, root *element, inherited format) {
	switch stated, _ := root.Attr("BTCPP_format"); strings.TrimSpace(stated) {
	case "4":
		f.format = format4
		return
	case "3":
		f.format = format3
		return
	case "":
	default:
		r.errors.addf(f.name, root.Line, "BTCPP_format is %q, but only 3 and 4 are supported", stated)
	}
	has3, has4 := inherited == format3, inherited == format4
	walk(root, func(e *element) {
		has3 = has3 || onlyInVersion3(e)
		has4 = has4 || onlyInVersion4(e)
	})
	switch {
	case has3 && has4:
		f.format = formatMixed
	case has3:
		f.format = format3
	case has4:
		f.format = format4
	}
}

func onlyInVersion3(e *element) bool {
	id := typeID(e)
	return version3Nodes[e.Tag] != "" || version3Nodes[id] != "" || slices.ContainsFunc(e.Attrs, func(a attribute) bool {
		return version3Attributes[a.Name] != "" || id == "Parallel" && version3Thresholds[a.Name] != ""
	})
}

func onlyInVersion4(e *element) bool {
	switch typeID(e) {
	case "Script", "ScriptCondition", "Precondition", "SequenceWithMemory", "ParallelAll", "TryCatch",
		"LoopInt", "LoopBool", "LoopDouble", "LoopString", "AsyncSequence", "AsyncFallback",
		"SkipUnlessUpdated", "WaitValueUpdate", "WasEntryUpdated":
		return true
	}
	return slices.ContainsFunc(e.Attrs, func(a attribute) bool {
		return slices.Contains(reservedAttributes, a.Name) && a.Name != recheckAttribute ||
			e.Tag == "Parallel" && strings.HasSuffix(a.Name, "_count") ||
			e.Tag == "SubTree" && strings.HasPrefix(a.Value, "{")
	})
}

// upgrade rewrites an element of a file that may be of version 3 so that it means the same in version 4.
func (r *reader) upgrade(f *file, e *element) {
	id := typeID(e)
	// The Parallel of version 3.5.1 and before has one threshold, and fails only when that is out of reach.
	if _, isOld := e.Attr("threshold"); isOld && id == "Parallel" && !slices.ContainsFunc(e.Attrs, limitsFailures) {
		e.Attrs = append(slices.Clip(e.Attrs), attribute{Name: "failure_count", Value: "-1"})
	}
	for i := range e.Attrs {
		a := &e.Attrs[i]
		switch {
		case id == "Parallel" && version3Thresholds[a.Name] != "":
			a.Name = version3Thresholds[a.Name]
		case a.Name == "__autoremap":
			a.Name = "_autoremap"
		case strings.HasPrefix(a.Value, "${") && strings.HasSuffix(a.Value, "}") && isPortName(a.Name):
			if r.readsAsVersion3(f, e, a, looksLikeKey(a.Value[2:]), "the key "+a.Value[1:], "a literal value") {
				a.Value = a.Value[1:]
			}
		case e.Tag == "SubTree" && isPortName(a.Name) && !strings.HasPrefix(a.Value, "{"):
			if r.readsAsVersion3(f, e, a, looksLikeKey(a.Value), "the key {"+a.Value+"}", "a literal value") {
				a.Value = "{" + a.Value + "}"
			}
		case id == "SetBlackboard" && a.Name == "output_key":
			key, isKey := KeyIn(a.Name, a.Value)
			if isKey && r.readsAsVersion3(f, e, a, true, "the key "+key, "the key whose name is stored in "+key) {
				a.Value = key
			}
		}
	}
	if e.Tag == "SubTreePlus" {
		e.Tag = "SubTree"
	}
}

func limitsFailures(a attribute) bool { return strings.HasPrefix(a.Name, "failure_") }

func looksLikeKey(text string) bool {
	return isPortName(text) && !strings.ContainsAny(text, " ;,") && text != "true" && text != "false"
}

// readsAsVersion3 decides about an attribute that the two versions read differently, and says so if it has to guess.
func (r *reader) readsAsVersion3(f *file, e *element, a *attribute, plausible bool, in3, in4 string) bool {
	if f.format == format3 {
		return a.Value != ""
	}
	version := 4
	if plausible && f.format == formatUnstated {
		version = 3
	}
	r.warnings.addf(f.name, e.Line,
		`%s=%q means %s in version 3 and %s in version 4, and is read as version %d; add BTCPP_format="3" or "4" to <root>`,
		a.Name, a.Value, in3, in4, version)
	return version == 3
}

var version3Types = sync.OnceValue(func() map[string]*NodeType {
	misspelt := *builtInTypes()["RetryUntilSuccessful"]
	misspelt.ID, misspelt.aliasOf = "RetryUntilSuccesful", misspelt.ID
	star := control("SequenceStar", "", func(*Setup) behavior { return &sequenceStar{sequence{proceed: Success, remembers: true}} })
	star.aliasOf = "SequenceWithMemory"
	return indexTypes(fromStandard, map[string]*NodeType{}, misspelt, star,
		blackboardCheckType("BlackboardCheckInt", TypeInt), blackboardCheckType("BlackboardCheckDouble", TypeReal),
		blackboardCheckType("BlackboardCheckString", TypeText), blackboardCheckType("BlackboardCheckBool", TypeBool))
})

// sequenceStar differs from SequenceWithMemory in that it never yields, and a halt clears its memory.
type sequenceStar struct{ sequence }

func (s *sequenceStar) halted(*node) { s.next = 0 }

func blackboardCheckType(id string, t script.Type) NodeType {
	return decorator(id, "", func(s *Setup) behavior {
		return &blackboardCheck{a: Reader[Value](s, "value_A"), b: Reader[Value](s, "value_B"), mismatch: newStatusPort(s, "return_on_mismatch")}
	}, Port{Name: "value_A", Type: t}, Port{Name: "value_B", Type: t}, statusPortNamed("return_on_mismatch", "FAILURE", ""))
}

type blackboardCheck struct {
	plain
	a, b     PortReader[Value]
	mismatch statusPort
}

func (c *blackboardCheck) tick(n *node) Status {
	a, aErr := c.a.Get()
	b, bErr := c.b.Get()
	if aErr == nil && bErr == nil && a.Equal(b) {
		return n.answer(n.children[0].tick())
	}
	n.haltChildren(n.blame("found that its values differ"))
	return n.answer(c.mismatch.read(n))
}
