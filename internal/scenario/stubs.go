package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

var stubStatuses = map[string]bt.Status{"SUCCESS": bt.Success, "FAILURE": bt.Failure, "RUNNING": bt.Running, "SKIPPED": bt.Skipped}

// answer is what a stub does from one start on.
type answer struct {
	// when, if not nil, picks the ports that the answer is for.
	when    pattern
	status  bt.Status
	after   time.Duration
	outputs map[string]bt.Value
}

// stubPlan is a stub's first answers, the ports that any of its answers writes,
// and all that the scenario says about its ports.
type stubPlan struct {
	answers  []answer
	outputs  []string
	patterns []*yaml.Node
}

func (c *compiler) declareStub(p pair) {
	name := p.key.Value
	plan := &stubPlan{}
	c.stubs[name] = plan
	c.claim(p.key, func(w *world) string {
		if len(w.stubbedNodes(name)) > 0 {
			return ""
		}
		return fmt.Sprintf("the tree has no leaf %q to stub%s", name, hint(name, "it has", w.nodeNames(true)))
	})
	plan.answers = c.answers(name, p.value)
}

func (c *compiler) answers(name string, n *yaml.Node) []answer {
	var answers []answer
	for _, item := range items(n) {
		f := fields{"returns": item}
		if item.Kind == yaml.MappingNode {
			f = c.fields(item, "a stub's answer", "returns", "after", "outputs", "when")
		}
		if f["returns"] == nil {
			c.errorf(item, "say what the stub \"returns\"")
		}
		a := answer{
			status: stubStatuses[c.choice(f["returns"], "SUCCESS", "FAILURE", "RUNNING", "SKIPPED")],
			after:  c.duration(f["after"]), outputs: map[string]bt.Value{},
		}
		if a.status == bt.Running && (f["after"] != nil || f["outputs"] != nil) {
			c.errorf(item, "a stub that returns RUNNING does not end, so it has no \"after\" and no \"outputs\"")
		}
		if f["when"] != nil {
			a.when = c.portPattern(name, f["when"])
		}
		for _, output := range c.pairs(f["outputs"]) {
			c.claimPort(name, output.key, output.key.Value)
			a.outputs[output.key.Value] = bt.ValueOf(dataOf(output.value))
			c.stubs[name].outputs = append(c.stubs[name].outputs, output.key.Value)
		}
		answers = append(answers, a)
	}
	if !slices.ContainsFunc(answers, func(a answer) bool { return a.when == nil }) {
		c.errorf(n, "the stub %s needs an answer without \"when\"", name)
	}
	return answers
}

func (c *compiler) portPattern(stubName string, n *yaml.Node) pattern {
	for _, p := range c.pairs(n) {
		c.claimPort(stubName, p.key, firstName(p.key.Value))
	}
	if plan := c.stubs[stubName]; plan != nil && n != nil {
		plan.patterns = append(plan.patterns, n)
	}
	return c.messagePattern(nil, n)
}

func (c *compiler) claimPort(stubName string, at *yaml.Node, port string) {
	c.claim(at, func(w *world) string {
		nodes, given := w.stubbedNodes(stubName), map[string]string{}
		for _, node := range nodes {
			maps.Copy(given, node.Attributes)
		}
		if _, ok := given[port]; ok || len(nodes) == 0 {
			return ""
		}
		return fmt.Sprintf("the tree gives %s no port %q%s", stubName, port, hint(port, "it gives", slices.Sorted(maps.Keys(given))))
	})
}

func (w *world) stubbedNodes(name string) []*nodeRecord {
	return slices.DeleteFunc(slices.Clone(w.allNodes), func(n *nodeRecord) bool { return !n.IsLeaf() || n.Name != name && n.Type != name })
}

func (c *compiler) isStub(n *yaml.Node) bool {
	if c.stubs[n.Value] == nil {
		c.errorf(n, "%q is not under \"stubs\"%s", n.Value, hint(n.Value, "that has", slices.Sorted(maps.Keys(c.stubs))))
	}
	return c.stubs[n.Value] != nil
}

func (c *compiler) restub(subject *yaml.Node, _ fields) func(*world) {
	changes := map[string][]answer{}
	for _, p := range c.pairs(subject) {
		if c.isStub(p.key) {
			changes[p.key.Value] = c.answers(p.key.Value, p.value)
		}
	}
	return func(w *world) {
		for name, answers := range changes {
			w.stubbed[name].learn(answers)
		}
	}
}

func (c *compiler) startProbe(n *yaml.Node, f fields) probe {
	c.isStub(n)
	return eventProbe("start of "+n.Value, stubStarts, c.text(n), "", f["with"], c.portPattern(n.Value, f["with"]))
}

// stub stands in for all leaves of one name or type.
type stub struct {
	name                   string
	conditional, remaining []answer
	// lessons counts the changes of its answers.
	lessons int
}

func (s *stub) learn(answers []answer) {
	s.conditional = slices.DeleteFunc(slices.Clone(answers), func(a answer) bool { return a.when == nil })
	s.remaining = slices.DeleteFunc(slices.Clone(answers), func(a answer) bool { return a.when != nil })
	s.lessons++
}

func (s *stub) next(ports ros.Message) answer {
	if i := slices.IndexFunc(s.conditional, func(a answer) bool { return a.when(ports) }); i >= 0 {
		return s.conditional[i]
	}
	next := s.remaining[0]
	if len(s.remaining) > 1 {
		s.remaining = s.remaining[1:]
	}
	return next
}

// substitute gives a leaf its stub, by its own name or else by its type's.
func (w *world) substitute(info bt.NodeInfo) *bt.NodeType {
	s := cmp.Or(w.stubbed[info.Name], w.stubbed[info.ID])
	if s == nil {
		return nil
	}
	return &bt.NodeType{ID: info.ID, Kind: bt.Action, AnyPorts: true, New: func(setup *bt.Setup) (bt.Node, error) {
		node := &stubNode{
			stub: s, names: slices.Compact([]string{info.Name, info.ID}), world: w, clock: setup.Clock(),
			inputs: map[string]bt.PortReader[bt.Value]{}, outputs: map[string]bt.PortWriter[bt.Value]{},
		}
		for port := range info.Attributes {
			if strings.HasPrefix(port, "_") {
				continue
			}
			node.inputs[port] = bt.Reader[bt.Value](setup, port)
			if slices.Contains(w.stubs[s.name].outputs, port) {
				node.outputs[port] = bt.Writer[bt.Value](setup, port)
			}
		}
		return node, nil
	}}
}

// stubNode is one leaf that a stub stands in for.
type stubNode struct {
	*stub
	names   []string // its own and its type's: a start counts for both, whichever stub answers
	world   *world
	clock   bt.Clock
	inputs  map[string]bt.PortReader[bt.Value]
	outputs map[string]bt.PortWriter[bt.Value]

	ports  ros.Message // as they were at the start
	answer answer
	lesson int // of the answer
	due    time.Duration
}

func (n *stubNode) Start() (bt.Status, error) {
	n.ports = ros.Message{}
	for port, reader := range n.inputs {
		if value, err := reader.Get(); err == nil {
			n.ports[port] = value.Any()
		}
	}
	for _, name := range n.names {
		if plan := n.world.stubs[name]; plan != nil {
			for _, pattern := range plan.patterns {
				n.world.shapes.inspectEntries(pattern, n.ports)
			}
		}
		n.world.see(sighting{stream: stubStarts, name: name, value: n.ports})
	}
	n.choose()
	return n.Tick()
}

func (n *stubNode) choose() {
	n.answer, n.lesson = n.next(n.ports), n.lessons
	n.due = n.clock.Now() + n.answer.after
}

func (n *stubNode) Tick() (bt.Status, error) {
	if n.answer.status == bt.Running && n.lesson != n.lessons {
		n.choose()
	}
	if n.clock.Now() < n.due {
		n.clock.WakeAt(n.due)
		return bt.Running, nil
	}
	for _, port := range slices.Sorted(maps.Keys(n.answer.outputs)) {
		if writer, bound := n.outputs[port]; bound {
			if err := writer.Set(n.answer.outputs[port]); err != nil {
				return bt.Failure, err
			}
		}
	}
	return n.answer.status, nil
}

func (n *stubNode) Halt() {}
