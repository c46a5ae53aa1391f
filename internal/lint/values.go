package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// maxValueBytes bounds the values that are followed in one tree, since many nodes can read one long list.
// Each counts as its text and bytesPerValue more.
const maxValueBytes, bytesPerValue = 8 << 20, 32

// supply is the values that a key is sure to have, in turn, and the node where the author wrote them.
type supply struct {
	values []bt.Value
	node   int
}

// flow follows fixed values through the blackboard, in the order of the nodes.
type flow struct {
	*inspection
	calls   map[string]int   // the latest SubTree with each path
	writers map[string][]int // by key
	// tested holds the keys that may decide what runs, so that a value such as "none" need not reach a port.
	tested   map[string]bool
	fromHost map[string]bool
	open     bool           // some node may write any key
	supplies map[int]supply // by the node that writes them
	verdicts map[trial]error
	budget   int
}

type trial struct {
	port  *bt.Port
	value bt.Value
}

// findBadValues warns where a port reads an input, a constant or a key whose value it is sure to refuse.
func (in *inspection) findBadValues() {
	f := in.newFlow()
	for i := range in.nodes {
		n := &in.nodes[i]
		for _, use := range n.Reads {
			if port := portOf(n, use.Attribute); port != nil && !isSwitch(n) && !isScript(n, use) {
				f.checkPort(i, port, use)
			}
		}
		if f.noteSupply(i); n.Kind == bt.SubTree {
			f.calls[n.Path] = i
		}
	}
}

func (in *inspection) newFlow() *flow {
	f := &flow{
		inspection: in, calls: map[string]int{}, writers: map[string][]int{}, tested: map[string]bool{},
		fromHost: map[string]bool{}, supplies: map[int]supply{}, verdicts: map[trial]error{}, budget: maxValueBytes,
	}
	for _, key := range in.HostKeys {
		f.fromHost[strings.TrimPrefix(key, "@")] = true
	}
	for i := range in.nodes {
		n := &in.nodes[i]
		f.open = f.open || writesAnyKey(n)
		for _, use := range n.Writes {
			f.writers[use.Key] = append(f.writers[use.Key], i)
		}
		for _, use := range n.Reads {
			if mayTest(n, use) {
				f.tested[use.Key] = true
			}
		}
	}
	return f
}

// mayTest reports whether n may compare a key with any text at all, to decide what runs.
func mayTest(n *bt.NodeInfo, use bt.KeyUse) bool {
	port := portOf(n, use.Attribute)
	if port == nil || n.Unknown || isScript(n, use) {
		return true
	}
	takesText := port.Type == bt.TypeText || port.Type == bt.TypeAny
	_, copies := suppliers[n.Base]
	return takesText && !copies && n.Kind != bt.Action && n.Kind != bt.SyncAction
}

// supplyOf returns what a node finds in a key, or no values if that is not certain.
func (f *flow) supplyOf(reader int, use bt.KeyUse) supply {
	writers := f.writers[use.Key]
	switch {
	case use.Source != bt.FromBlackboard:
		return supply{[]bt.Value{use.Value}, reader}
	case f.open || f.tested[use.Key] || f.budget < 0:
		return supply{}
	case len(writers) == 0 && use.Value.IsSet():
		return supply{[]bt.Value{use.Value}, f.calls[use.Key[:strings.LastIndexByte(use.Key, '/')]]}
	}
	next, _ := slices.BinarySearch(writers, reader)
	if next == 0 {
		return supply{}
	}
	last := writers[next-1]
	isOwnLoop := reader < f.end[last] && (next == len(writers) || writers[next] >= f.end[last])
	if isOwnLoop || len(writers) == 1 && !use.Preset && !f.fromHost[use.Key] {
		if itemPort := suppliers[base(&f.nodes[last])].to; writtenBy(&f.nodes[last], itemPort) == use.Key {
			return f.supplies[last]
		}
	}
	return supply{}
}

// suppliers are the nodes that copy a value, or each item of a list, from one port to another.
var suppliers = map[string]struct{ from, to string }{
	"SetBlackboard": {"value", "output_key"}, "ForEach": {"items", "item"},
	"LoopString": {"queue", "value"}, "LoopInt": {"queue", "value"}, "LoopDouble": {"queue", "value"}, "LoopBool": {"queue", "value"},
}

// writtenBy returns the key that a port writes, or "".
func writtenBy(n *bt.NodeInfo, port string) string {
	if at := slices.IndexFunc(n.Writes, func(use bt.KeyUse) bool { return use.Attribute == port }); at >= 0 {
		return n.Writes[at].Key
	}
	return ""
}

func (f *flow) noteSupply(node int) {
	n := &f.nodes[node]
	ports, supplies := suppliers[base(n)]
	if !supplies || writtenBy(n, ports.to) == "" {
		return
	}
	var given supply
	if _, fixed := literal(n, ports.from); fixed {
		given = supply{[]bt.Value{bt.Text(n.Attributes[ports.from])}, node}
	}
	for _, use := range n.Reads {
		if use.Attribute == ports.from && !isInput(use) {
			given = f.supplyOf(node, use)
		}
	}
	if n.Kind.IsLeaf() {
		f.supplies[node] = given
		return
	}
	each, itemType := supply{node: given.node}, portOf(n, ports.to).Type
	for _, list := range given.values {
		if !f.spend(list) {
			break
		}
		items, _ := bt.ItemsOf(list)
		for _, item := range items {
			if item, err := itemType.Convert(item); f.spend(item) && err == nil {
				each.values = append(each.values, item)
			}
		}
	}
	f.supplies[node] = each
}

func (f *flow) spend(v bt.Value) bool {
	text, _ := v.AsText()
	f.budget -= bytesPerValue + len(text)
	return f.budget >= 0
}

func (f *flow) checkPort(reader int, port *bt.Port, use bt.KeyUse) {
	s := f.supplyOf(reader, use)
	for _, v := range s.values {
		if !v.IsSet() || !f.spend(v) {
			return
		}
		err := f.try(trial{port, v})
		if err == nil {
			continue
		}
		w := f.warn(s.node, ruleBadValue, use.Key[strings.LastIndexByte(use.Key, '/')+1:]+err.Error())
		if w == nil {
			continue
		}
		where := fmt.Sprintf("port %s of %s", port.Name, f.nameFrom(s.node, reader))
		switch w.Message = fmt.Sprintf("%s cannot take {%s}", where, use.Name); {
		case isInput(use):
			w.Message += ", since the input " + use.Key + " is " + sortOf(v)
			w.Fix = "give it a value of the type " + cmp.Or(port.Type.String(), "list")
		case s.node != reader:
			w.Message += fmt.Sprintf(" from %s: %v", f.name(s.node), err)
		default:
			w.Message += ": " + err.Error()
		}
	}
}

// try returns why a port refuses a value.
func (f *flow) try(t trial) error {
	err, known := f.verdicts[t]
	if !known {
		var converted bt.Value
		if converted, err = t.port.Type.Convert(t.value); err == nil && t.port.Check != nil {
			err = t.port.Check(converted)
		}
		f.verdicts[t] = err
	}
	return err
}

func sortOf(example bt.Value) string {
	switch example.Any().(type) {
	case bool:
		return "true or false"
	case int64, float64:
		return "a number"
	case []any:
		return "a list that does not fit"
	default:
		return "a message that does not fit"
	}
}

// findMissingFields warns of a script that reads a field which an input does not have.
func (in *inspection) findMissingFields() {
	var parser script.Parser
	for i := range in.nodes {
		n := &in.nodes[i]
		examples, scripts := map[string]bt.Value{}, []string{}
		for _, use := range n.Reads {
			if isInput(use) && use.Value.IsSet() && isScript(n, use) {
				examples[use.Name], scripts = use.Value, append(scripts, use.Attribute)
			}
		}
		for _, attribute := range slices.Compact(scripts) {
			parsed, err := parser.Parse(n.Attributes[attribute])
			if err != nil {
				continue
			}
			if err := parsed.CheckFields(func(name string) bt.Value { return examples[name] }); err != nil {
				if w := in.warn(i, ruleNoSuchField, err.Error()); w != nil {
					w.Message = fmt.Sprintf("in %s of %s, %v", attribute, in.name(i), err)
				}
			}
		}
	}
}
