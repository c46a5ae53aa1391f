package bt_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// world is a registry of stub leaves whose answers are scripted, and a record of what they were asked.
// testdata/conformance/README.md describes the stubs.
type world struct {
	*bt.Registry
	answers map[string]string
	asked   map[string]int
	events  []string
	now     time.Duration
}

func newWorld(answers map[string]string) *world {
	w := &world{Registry: bt.NewRegistry(), answers: answers, asked: map[string]int{}}
	for id, kind := range map[string]bt.Kind{"Act": bt.Action, "Sync": bt.SyncAction, "Cond": bt.Condition} {
		w.register(bt.NodeType{ID: id, Kind: kind, New: func(s *bt.Setup) (bt.Node, error) {
			leaf := &stub{w, s.Info().Name}
			if kind == bt.Action {
				return leaf, nil
			}
			return bt.NodeFunc(leaf.Tick), nil
		}})
	}
	addPortStubs[int32](w, "Int")
	addPortStubs[float64](w, "Real")
	addPortStubs[bool](w, "Bool")
	addPortStubs[string](w, "String")
	must(w.Alias("ReadDefault", "ReadInt", nil, map[string]string{"in": "7"}))
	return w
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (w *world) register(t bt.NodeType) { must(w.Register(t)) }

func (w *world) log(words ...string) { w.events = append(w.events, strings.Join(words, " ")) }

func (w *world) takeEvents() []string {
	events := w.events
	w.events = nil
	return events
}

type stub struct {
	world *world
	name  string
}

func (s *stub) Start() (bt.Status, error) { return s.answer("start") }
func (s *stub) Tick() (bt.Status, error)  { return s.answer("tick") }
func (s *stub) Halt()                     { s.world.log("halt", s.name) }

// answer knows two letters more than the corpus does: E gives an error and P panics.
func (s *stub) answer(event string) (bt.Status, error) {
	letter := "S"
	if answers := s.world.answers[s.name]; answers != "" {
		letter = string(answers[s.world.asked[s.name]%len(answers)])
	}
	s.world.asked[s.name]++
	s.world.log(event, s.name, letter)
	switch letter {
	case "E":
		return bt.Failure, errBroken
	case "P":
		panic("out of order")
	}
	return map[string]bt.Status{"S": bt.Success, "F": bt.Failure, "R": bt.Running}[letter], nil
}

var errBroken = fmt.Errorf("broken")

func addPortStubs[T bt.PortValue](w *world, suffix string) {
	add := func(verb string, ports ...bt.Port) {
		w.register(bt.NodeType{ID: verb + suffix, Kind: bt.SyncAction, Ports: ports, New: func(s *bt.Setup) (bt.Node, error) {
			name, in := s.Info().Name, bt.Reader[T](s, "in")
			write := func(T) error { return nil }
			if verb == "Write" {
				write = bt.Writer[T](s, "out").Set
			}
			return bt.NodeFunc(func() (bt.Status, error) {
				value, err := in.Get()
				if err != nil || write(value) != nil {
					w.log(strings.ToLower(verb), name, "error")
					return bt.Failure, nil //nolint:nilerr // the stub's contract
				}
				w.log(strings.ToLower(verb), name, encode(bt.ValueOf(value)))
				return bt.Success, nil
			}), nil
		}})
	}
	add("Read", bt.InPort[T]("in", ""))
	add("Write", bt.InPort[T]("in", ""), bt.OutPort[T]("out", ""))
}

// encode and decode use the corpus's notation for values.
func encode(v bt.Value) string {
	return map[string]string{"bool": "b:", "int64": "i:", "float64": "r:", "string": "s:"}[fmt.Sprintf("%T", v.Any())] + v.String()
}

func decode(text string) bt.Value {
	kind, rest, _ := strings.Cut(text, ":")
	v, err := map[string]bt.Type{"b": bt.TypeBool, "i": bt.TypeInt, "r": bt.TypeReal, "s": bt.TypeText}[kind].Convert(bt.Text(rest))
	must(err)
	return v
}

// document wraps nodes in a file, unless they are one already. Further trees may follow a "|||".
func document(nodes string) []byte {
	if strings.Contains(nodes, "<root") {
		return []byte(nodes)
	}
	main, others, _ := strings.Cut(nodes, "|||")
	return []byte(`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + `</BehaviorTree>` + others + `</root>`)
}

func (w *world) load(t testing.TB, nodes string, o bt.Options) *bt.Tree {
	t.Helper()
	tree, err := w.Load("tree.xml", document(nodes), o)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// trace is a tree, and a transcript of its run. Each line is commands, "=>", and what the last one gave:
// its result and the stubs' events. The commands, which commas separate, are tick, halt, pause,
// +MILLISECONDS, KEY=VALUE, <INPUT=VALUE, get KEY, wake, changed and changes.
type trace struct {
	name, tree string
	stubs      string // as in "a=RS b=F"
	board      string // the first values, as in "n=i:1 ok=b:true"
	inputs     string // the names of inputs
	rule       bt.Rule
	transcript string
}

func pairs(text string) map[string]string {
	m := map[string]string{}
	for field := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(field, "=")
		m[key] = value
	}
	return m
}

func decodeAll(texts map[string]string) map[string]bt.Value {
	values := map[string]bt.Value{}
	for key, text := range texts {
		values[key] = decode(text)
	}
	return values
}

func runTraces(t *testing.T, traces []trace) {
	t.Helper()
	for _, c := range traces {
		t.Run(c.name, func(t *testing.T) { c.run(t, newWorld(pairs(c.stubs))) })
	}
}

func (c trace) run(t *testing.T, w *world) {
	t.Helper()
	for name := range strings.FieldsSeq(c.inputs) {
		w.Input(name)
	}
	tree := w.load(t, c.tree, bt.Options{Preconditions: c.rule, Blackboard: decodeAll(pairs(c.board))})
	tree.TrackChanges(true)
	for line := range strings.Lines(strings.TrimSpace(c.transcript)) {
		commands, want, ok := strings.Cut(line, "=>")
		if !ok {
			t.Fatalf("no => in %q", line)
		}
		var got string
		for command := range strings.SplitSeq(commands, ",") {
			w.events = nil
			got = w.perform(tree, strings.TrimSpace(command))
		}
		if len(w.events) > 0 {
			got += ": " + strings.Join(w.events, ", ")
		}
		if got != strings.TrimSpace(want) {
			t.Fatalf("%s\n got: %s", strings.TrimSpace(line), got)
		}
	}
}

func outcome(result any, err error) string {
	if err != nil {
		return "error " + err.Error()
	}
	return fmt.Sprint(result)
}

func (w *world) perform(tree *bt.Tree, command string) string {
	key, value, _ := strings.Cut(command, "=")
	switch {
	case command == "tick":
		return outcome(tree.Tick(w.now))
	case command == "halt":
		return outcome("ok", tree.Halt())
	case command == "pause":
		return outcome("ok", tree.Pause())
	case command == "changed":
		return fmt.Sprint(tree.GuardsChanged())
	case command == "changes":
		return describeChanges(tree)
	case command == "wake":
		if at, ok := tree.NextWake(); ok {
			return at.String()
		}
		return "never"
	case strings.HasPrefix(command, "get "):
		v, _ := tree.Get(command[len("get "):])
		return encode(v)
	case command[0] == '+':
		ms, err := strconv.Atoi(command)
		w.now += time.Duration(ms) * time.Millisecond
		return outcome("ok", err)
	case command[0] == '<' && value == "?":
		w.Input(key[1:]).Set(bt.Unknown())
	case command[0] == '<':
		w.Input(key[1:]).Set(decode(value))
	default:
		return outcome("ok", tree.Set(key, decode(value)))
	}
	return "ok"
}

func describeChanges(tree *bt.Tree) string {
	var parts []string
	for _, c := range tree.Changes() {
		part := tree.Nodes()[c.Node].Name + " " + c.Status.String()
		if c.Halted {
			part = tree.Nodes()[c.Node].Name + " halted"
		}
		if c.Reason != "" {
			part += " [" + c.Reason + "]"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
