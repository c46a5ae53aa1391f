package scenario

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// subject is a word that may follow "expect".
type subject struct {
	name          string
	keys          []string
	read          func(c *compiler, n *yaml.Node, f fields) probe
	whyNotNegated string
}

var subjects = []subject{
	{name: "goal", keys: []string{"with", "type"}, read: traffic("goal on", rosAction, goals, "")},
	{name: "cancel", keys: []string{"with", "type"}, read: traffic("cancel on", rosAction, goals, cancelStatus)},
	{name: "call", keys: []string{"with", "type"}, read: traffic("call to", service, calls, "")},
	{name: "message", keys: []string{"with", "type"}, read: traffic("message on", outputTopic, messages, "")},
	{name: "start", keys: []string{"with"}, read: (*compiler).startProbe},
	{name: "node", keys: []string{"is", "becomes"}, read: (*compiler).nodeProbe},
	{name: "tree", read: (*compiler).phaseProbe},
	{name: "blackboard", read: (*compiler).blackboardProbe},
	{name: "robot", read: (*compiler).robotProbe},
	{name: "error", read: (*compiler).errorProbe, whyNotNegated: "an error fails a scenario anyway, unless it is expected"},
	{name: "log", read: (*compiler).logProbe, whyNotNegated: "a misspelt text would always pass"},
}

// traffic reads an expectation about what reaches a mock server or subscriber.
func traffic(noun string, r role, s stream, status string) func(*compiler, *yaml.Node, fields) probe {
	return func(c *compiler, n *yaml.Node, f fields) probe {
		e, typeName := c.endpoint(n, f["type"], r)
		t := c.interfaceTypes(n, e, typeName).sent
		if r == outputTopic {
			c.overheard[e.name] = t
		}
		return eventProbe(noun+" "+n.Value, s, e.name, status, f["with"], c.messagePattern(t, f["with"]))
	}
}

func eventProbe(what string, about stream, name, status string, with *yaml.Node, fits pattern) probe {
	wanted := what
	if with != nil {
		wanted += " with " + flow(with)
	}
	return probe{
		text: "a " + wanted, noText: "no " + wanted, stream: about,
		about:    func(s *sighting) bool { return s.name == name && s.status == status },
		matches:  func(s *sighting) bool { return fits(s.value) },
		describe: func(s *sighting) string { return "a " + what + " with " + excerpt(s.value, with) },
	}
}

// excerpt writes the fields of a message that with names, or all of them if it is nil.
func excerpt(value any, with *yaml.Node) string {
	m, isMessage := value.(ros.Message)
	if !isMessage || with == nil || with.Kind != yaml.MappingNode {
		return journal.Brief(value)
	}
	var parts []string
	for i := 0; i < len(with.Content); i += 2 {
		path, text := with.Content[i].Value, "nothing"
		if field, ok := fieldAt(m, path); ok {
			text = excerpt(field, with.Content[i+1])
		}
		parts = append(parts, path+": "+text)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (c *compiler) phaseProbe(n *yaml.Node, _ fields) probe {
	phase := c.choice(n, journal.PhaseSucceeded, journal.PhaseFailed, journal.PhaseRunning, journal.PhasePaused,
		journal.PhaseWaiting, journal.PhaseIdle, journal.PhaseStopping, journal.PhaseStopped)
	return probe{
		text: "the tree to be " + phase, noText: "the tree not to be " + phase, stream: phases,
		about:    func(*sighting) bool { return true },
		matches:  func(s *sighting) bool { return s.status == phase },
		describe: func(s *sighting) string { return "a change to " + s.status },
		holds:    func(w *world) bool { return w.phase.Status == phase },
		actual: func(w *world) string {
			return strings.TrimSuffix("its state is "+w.phase.Status+": "+w.phase.Reason, ": ")
		},
	}
}

func (c *compiler) errorProbe(n *yaml.Node, f fields) probe {
	c.expectedErrors += max(c.count(f["times"]), 1)
	p := textProbe("an error", phases, c.text(n))
	p.about = func(s *sighting) bool { return s.status == journal.PhaseError }
	return p
}

func (c *compiler) logProbe(n *yaml.Node, _ fields) probe {
	p := textProbe("a line in the log", logLines, c.text(n))
	p.about = p.matches
	return p
}

func textProbe(what string, about stream, part string) probe {
	return probe{
		text: fmt.Sprintf("%s that says %q", what, part), stream: about,
		matches:  func(s *sighting) bool { return strings.Contains(s.value.(journal.Event).String(), part) },
		describe: func(s *sighting) string { return s.value.(journal.Event).String() },
	}
}

var robotFacts = []string{"at", "x", "y", "battery", "moving", "charging"}

func (c *compiler) robotProbe(n *yaml.Node, _ fields) probe {
	c.needRobot(n)
	f := c.fields(n, "\"expect robot\"", robotFacts...)
	if f["at"] != nil {
		c.pose(f["at"])
	}
	for _, key := range []string{"x", "y", "battery"} {
		if f[key] != nil && f[key].Kind != yaml.MappingNode {
			c.number(f[key])
		} else if f[key] != nil {
			c.comparison(f[key], "above", "below")
		}
	}
	c.flag(f["moving"])
	c.flag(f["charging"])
	fits := c.messagePattern(nil, n)
	facts := func(w *world) ros.Message {
		state := w.robot.State()
		return ros.Message{
			"at": state.Pose.Message(), "x": state.Pose.X, "y": state.Pose.Y,
			"battery": state.Battery, "moving": w.robot.Moving(), "charging": w.robot.Charging(),
		}
	}
	return c.valuesProbe("the robot", n, func(w *world) bool { return fits(facts(w)) }, facts)
}

func (c *compiler) valuesProbe(owner string, n *yaml.Node, holds func(*world) bool, values func(*world) ros.Message) probe {
	if n.Kind == yaml.MappingNode && len(n.Content) == 0 {
		c.errorf(n, "this names no value, so it cannot fail")
	}
	return probe{
		text: owner + " to have " + flow(n), noText: owner + " not to have " + flow(n), stream: steps,
		holds: holds, actual: func(w *world) string { return "it has " + excerpt(values(w), n) },
	}
}
