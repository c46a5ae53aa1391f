package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/suggest"
)

// verb is a kind of step. Its own key holds the subject, as in "publish: scan".
type verb struct {
	name    string
	keys    []string
	compile func(c *compiler, subject *yaml.Node, f fields) func(*world)
}

// stimuli are the steps that make something happen.
var stimuli = []verb{
	{"publish", []string{"with", "every", "ramp to", "over", "latched", "best effort", "type"}, (*compiler).publish},
	{"silence", []string{"type"}, (*compiler).silence},
	{"serve", slices.Concat(actionKeys, serviceKeys, []string{"when", "times", "type"}), (*compiler).serve},
	{"succeed", []string{"with"}, command(succeed)},
	{"abort", []string{"with"}, command(abort)},
	{"feedback", []string{"with"}, command(feedback)},
	{"vanish", []string{"linger", "type"}, (*compiler).vanish},
	{"set", []string{"refused"}, (*compiler).setParameters},
	{"set blackboard", []string{"refused"}, (*compiler).setBlackboard},
	{"robot", nil, (*compiler).setRobot},
	{"stub", nil, (*compiler).restub},
	{"executor", nil, (*compiler).shutDown},
}

func (c *compiler) step(n *yaml.Node) {
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		c.errorf(n, "expected a step, such as \"wait: 1s\", but found %s", found(n))
		return
	}
	// The verb is usually first, but YAML tools may sort the keys.
	for entry := range slices.Chunk(n.Content, 2) {
		name := entry[0].Value
		if name == "feedback" && slices.ContainsFunc(n.Content, func(other *yaml.Node) bool { return other.Value == "serve" }) {
			continue
		}
		if i := slices.IndexFunc(stimuli, func(v verb) bool { return v.name == name }); i >= 0 {
			c.stimulus(n, stimuli[i])
			return
		}
		if name == "wait" {
			c.wait(n)
			return
		}
		if strings.HasPrefix(name, "expect") {
			c.expectations++
			c.expectation(n, entry[0])
			return
		}
	}
	c.unknownStep(n.Content[0])
}

func (c *compiler) unknownStep(key *yaml.Node) {
	names := []string{"wait"}
	for _, v := range stimuli {
		names = append(names, v.name)
	}
	var negated []string
	for _, s := range subjects {
		names, negated = append(names, "expect "+s.name), append(negated, "expect no "+s.name, "expect next "+s.name)
	}
	c.expectations++ // it may have been meant as one
	c.errorf(key, "there is no step %q%s", key.Value, cmp.Or(suggest.DidYouMean(key.Value, slices.Concat(names, negated)), "; there are "+listed(names)))
}

func (c *compiler) stepFields(n *yaml.Node, name string, keys ...string) fields {
	return c.fields(n, "the step \""+name+"\"", append([]string{name}, keys...)...)
}

func (c *compiler) stimulus(n *yaml.Node, v verb) {
	f := c.stepFields(n, v.name, v.keys...)
	if f[v.name] == nil {
		return
	}
	run, text := v.compile(c, f[v.name], f), flow(n)
	c.steps = append(c.steps, step{n.Line, func(w *world) {
		w.announce("line "+strconv.Itoa(n.Line), "%s", text[1:len(text)-1])
		w.forgetPast()
		run(w)
	}})
}

func (c *compiler) wait(n *yaml.Node) {
	d := c.duration(c.stepFields(n, "wait")["wait"])
	c.spend(n, d)
	c.steps = append(c.steps, step{n.Line, func(w *world) {
		w.pass(d, nil)
		w.since = w.loop.Now()
	}})
}

func (c *compiler) setRobot(subject *yaml.Node, _ fields) func(*world) {
	c.needRobot(subject)
	values := c.robotSettings(subject)
	return func(w *world) { w.check(w.robot.Set(values)) }
}

func (c *compiler) needRobot(at *yaml.Node) {
	if c.robot == nil {
		c.errorf(at, "the scenario has no robot: add \"robot: true\" above its steps")
	}
}

func (c *compiler) shutDown(subject *yaml.Node, _ fields) func(*world) {
	c.choice(subject, "shut down")
	return func(w *world) { w.executor.Shutdown(func() {}) }
}

func (c *compiler) setParameters(subject *yaml.Node, f fields) func(*world) {
	return c.set(c.parameterValues(subject, ""), f["refused"])
}

func (c *compiler) setBlackboard(subject *yaml.Node, f fields) func(*world) {
	return c.set(c.parameterValues(subject, blackboardPrefix), f["refused"])
}

func (c *compiler) set(values map[string]any, refused *yaml.Node) func(*world) {
	reason := c.text(refused)
	if refused != nil {
		c.expectations++
	} else if values["tree_file"] != nil || values["tree_id"] != nil {
		c.swapsTrees = true
	}
	return func(w *world) {
		line := w.line
		w.executor.Set(maps.Clone(values), func(err error) {
			switch {
			case err == nil && refused != nil:
				w.failAt(line, "expected the change to be refused, but it was accepted")
			case err != nil && refused == nil:
				w.failAt(line, "the change was refused: %v", err)
			case err != nil && !strings.Contains(err.Error(), reason):
				w.failAt(line, "expected a refusal that says %q, but it says: %v", reason, err)
			}
		})
	}
}
