package scenario

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Scenario is one test, ready to run any number of times.
type Scenario struct {
	Name, File string
	Line       int

	nodes      *bt.Registry
	catalog    *catalog
	parameters map[string]any
	// inlineTree is the XML of the tree named File, or nil.
	inlineTree []byte
	// robot holds the built-in robot's settings. It is nil without a robot.
	robot map[string]any
	stubs map[string]*stubPlan
	// published and overheard are the topics that steps publish on and expect messages on.
	published map[string]*topicPlan
	overheard map[string]*ros.MessageType
	// unscripted is how a server answers until a step says otherwise.
	unscripted script

	steps []step
	// claims are about names that can only be judged once the trees are known.
	claims         []claim
	swapsTrees     bool
	expectedErrors int
	// aimless is set for a tree that is only watched, and need not even start.
	aimless bool
}

type step struct {
	line int
	run  func(*world)
}

// claim returns what is wrong with a name, or "".
type claim struct {
	line  int
	check func(*world) string
}

// compiler turns the YAML of one scenario into its steps.
type compiler struct {
	*reader
	*Scenario
	// spent is the time that the steps so far are sure to take, and sent the
	// messages that repeat in it, by periods.
	spent        time.Duration
	sent         int64
	periods      map[string]time.Duration
	expectations int
}

// compile reads layers of setup, of which the last also has the steps.
func (l *loader) compile(at *yaml.Node, layers []fields) *Scenario {
	c := &compiler{reader: l.reader, Scenario: newScenario(l.file, l.options), periods: map[string]time.Duration{}}
	c.Line = at.Line
	// The leaves come first, since the rest may name their places.
	if c.catalog = l.catalogOf(c, layers); c.catalog == nil {
		return c.Scenario
	}
	var steps []*yaml.Node
	for _, layer := range layers {
		c.setUp(layer)
		steps = slices.Concat(steps, items(layer["given"]), items(layer["steps"]))
	}
	if c.parameters["tree_file"] == nil {
		c.errorf(at, "the scenario names no \"tree\"")
	}
	maps.Copy(c.parameters, l.options.Parameters)
	for _, n := range steps {
		c.step(n)
	}
	if c.expectations == 0 {
		c.errorf(at, "the scenario expects nothing, so it cannot fail: add a step such as \"expect goal\" or \"expect tree\"")
	}
	return c.Scenario
}

// catalogOf gives a scenario its leaves files. It returns nil if they cannot be read.
func (l *loader) catalogOf(c *compiler, layers []fields) *catalog {
	leaves, interfaces := slices.Clone(l.options.Leaves), []string(nil)
	for _, layer := range layers {
		leaves = append(leaves, c.leavesFiles(layer["leaves"])...)
		for _, n := range items(layer["interfaces"]) {
			interfaces = append(interfaces, c.existing(n))
		}
	}
	interfaces = append(interfaces, l.options.Interfaces...)
	c.parameters["leaves_files"] = leaves

	key := strings.Join(slices.Concat(leaves, []string{""}, interfaces), "\x00")
	if l.catalogs[key] == nil {
		shared, err := newCatalog(l.options.Nodes, leaves, interfaces)
		if err != nil {
			c.report(c.Line, err)
			return nil
		}
		l.catalogs[key] = shared
	}
	return l.catalogs[key].clone()
}

func newScenario(file string, options Options) *Scenario {
	return &Scenario{
		File: file, nodes: options.Nodes, parameters: map[string]any{}, stubs: map[string]*stubPlan{},
		published: map[string]*topicPlan{}, overheard: map[string]*ros.MessageType{},
		unscripted: script{endAfter: never},
	}
}

func (c *compiler) setUp(f fields) {
	if n := f["tree"]; n != nil && strings.HasPrefix(strings.TrimSpace(n.Value), "<") {
		// The padding gives the tree's errors the lines of this file.
		padding := n.Line - 1
		if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			padding++
		}
		c.parameters["tree_file"], c.inlineTree = c.file, []byte(strings.Repeat("\n", padding)+n.Value)
	} else if n != nil {
		c.parameters["tree_file"], c.inlineTree = c.existing(n), nil
	}
	for _, p := range c.pairs(f["parameters"]) {
		if instead := map[string]string{"tree_file": "tree", "leaves_files": "leaves"}[p.key.Value]; instead != "" {
			c.errorf(p.key, "%s is set by the scenario's key %q", p.key.Value, instead)
		}
	}
	maps.Copy(c.parameters, c.parameterValues(f["parameters"], ""))
	maps.Copy(c.parameters, c.parameterValues(f["blackboard"], blackboardPrefix))

	if n := f["robot"]; n != nil && n.Kind == yaml.ScalarNode && !c.flag(n) {
		c.robot = nil
	} else if n != nil {
		if c.robot == nil {
			c.robot = map[string]any{}
		}
		if n.Kind != yaml.ScalarNode {
			maps.Copy(c.robot, c.robotSettings(n))
		}
	}
	for _, p := range c.pairs(f["stubs"]) {
		c.declareStub(p)
	}
}

func (c *compiler) robotSettings(n *yaml.Node) map[string]any {
	values := map[string]any{}
	for _, p := range c.pairs(n) {
		name, value := p.key.Value, dataOf(p.value)
		if name == "at" {
			at := c.pose(p.value)
			value = fmt.Sprintf("%v;%v;%v", at.X, at.Y, at.Yaw)
		}
		values[name] = value
		if err := sim.CheckSettings(map[string]any{name: value}); err != nil {
			c.errorf(p.key, "%v", err)
		}
	}
	return values
}

// path reads a path that is relative to the scenario's file.
func (c *compiler) path(n *yaml.Node) string {
	path := c.text(n)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.file), path)
}

func (c *compiler) existing(n *yaml.Node) string {
	path := c.path(n)
	if _, err := os.Stat(path); err != nil {
		c.errorf(n, "cannot find %s", path)
	}
	return path
}

func (c *compiler) leavesFiles(n *yaml.Node) []string {
	var files []string
	for _, item := range items(n) {
		if _, err := os.Stat(c.path(item)); err != nil && isBuiltIn(item.Value) {
			files = append(files, item.Value)
		} else {
			files = append(files, c.existing(item))
		}
	}
	return files
}

func (c *compiler) claim(at *yaml.Node, check func(*world) string) {
	c.claims = append(c.claims, claim{at.Line, check})
}

// spend accounts for time that is sure to pass.
func (c *compiler) spend(at *yaml.Node, d time.Duration) {
	if c.spent > Longest || c.sent > mostWork {
		return
	}
	for _, period := range c.periods {
		c.sent += int64(d / period)
	}
	if c.spent += d; c.spent > Longest {
		c.errorf(at, "this takes the scenario past the %s that it may last", short(Longest))
	} else if c.sent > mostWork {
		c.errorf(at, tooMuchWork, mostWork)
	}
}
