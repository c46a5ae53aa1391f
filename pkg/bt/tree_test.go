package bt_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

type pausable struct{ *stub }

func (p pausable) Pause()          { p.world.log("pause", p.name) }
func (p pausable) Explain() string { return "because" }

type badHalter struct{ *stub }

func (b badHalter) Halt() { b.stub.Halt(); panic("stuck") }

func worldWithOddActions(stubs string) *world {
	w := newWorld(pairs(stubs))
	w.register(bt.NodeType{ID: "Pausable", Kind: bt.Action, New: func(s *bt.Setup) (bt.Node, error) { return pausable{&stub{w, s.Info().Name}}, nil }})
	w.register(bt.NodeType{ID: "BadHalter", Kind: bt.Action, New: func(s *bt.Setup) (bt.Node, error) { return badHalter{&stub{w, s.Info().Name}}, nil }})
	return w
}

func TestPause(t *testing.T) {
	trace{board: "n=i:0", tree: `
		<Sequence><Sync/><Parallel><Act name="a" _onHalted="n += 1"/><Pausable name="p"/><Sleep msec="100"/></Parallel></Sequence>`, transcript: `
		tick, pause => ok: halt a, pause p
		pause       => ok
		get n       => i:0
		+60, tick   => RUNNING: start a R, tick p R
		wake        => 100ms
		pause, halt => ok: halt p
		get n       => i:1`}.run(t, worldWithOddActions("a=R p=R"))
}

func TestExplainer(t *testing.T) {
	trace{tree: `<Pausable name="p"/>`, transcript: `tick, changes => p FAILURE [because]`}.run(t, worldWithOddActions("p=F"))
}

func TestFaultsHaltEverything(t *testing.T) {
	const tree = `<Parallel _onHalted="n += 1"><BadHalter name="x"/><Act name="a" _onHalted="nothing"/><Act name="b"/></Parallel>`
	for name, c := range map[string]struct{ stubs, transcript string }{
		"in Halt": {"x=R a=R b=R", `
			tick, halt  => error tree.xml:1: x: panic: stuck: halt x, halt a, halt b
			get n       => i:1
			halt        => ok`},
		"in Pause": {"x=R a=R b=R", `tick, pause => error tree.xml:1: x: panic: stuck: halt x, halt a, halt b`},
		"in a halt within a tick": {"x=R a=RF b=R", `
			tick, tick => error tree.xml:1: x: panic: stuck: tick x R, tick a F, halt x, halt b
			get n      => i:1`},
		"a panic in Start": {"x=S a=P", `tick => error tree.xml:1: a: panic: out of order: start x S, start a P, halt a`},
		"an error, and a fresh start": {"x=S a=S b=RES", `
			tick, tick => error tree.xml:1: b: broken: tick b E, halt b
			tick       => SUCCESS: start x S, start a S, start b S`},
	} {
		t.Run(name, func(t *testing.T) {
			trace{tree: tree, board: "n=i:0", transcript: c.transcript}.run(t, worldWithOddActions(c.stubs))
		})
	}
}

func TestTickErrorSaysWhere(t *testing.T) {
	tree := newWorld(pairs("Act=E")).load(t, "<SubTree ID=\"S\" name=\"left\"/>|||\n<BehaviorTree ID=\"S\">\n<Act/></BehaviorTree>", bt.Options{})
	_, err := tree.Tick(0)
	e, _ := errors.AsType[*bt.Error](err)
	if e == nil || e.File != "tree.xml" || e.Line != 3 || e.Path != "left/Act::2" || !errors.Is(err, errBroken) {
		t.Fatalf("got %#v", err)
	}
}

func TestBlackboardOfTheHost(t *testing.T) {
	runTraces(t, []trace{{name: "Set converts or refuses", board: "n=i:1 s=s:a", tree: `<Sync/>`, transcript: `
		n=s:12, get n => i:12
		n=r:3, get n  => i:3
		n=r:2.5       => error cannot set "n": 2.5 is not a whole number
		n=s:many      => error cannot set "n": "many" is not a whole number
		s=i:1         => error cannot set "s": it holds "a" and cannot take the number 1
		get n         => i:3`}})

	tree := newWorld(nil).load(t, `<SubTree ID="S" name="s" p="1" q="{v}"/>|||<BehaviorTree ID="S"><Script code="q := 'x'"/></BehaviorTree>`, bt.Options{})
	if _, err := tree.Tick(0); err != nil {
		t.Fatal(err)
	}
	if got := maps.Collect(tree.Entries()); !maps.Equal(got, map[string]bt.Value{"s/p": bt.Int(1), "v": bt.Text("x")}) {
		t.Errorf("got %v", got)
	}
}

func TestPorts(t *testing.T) {
	parses := 0
	point := bt.CustomType("point", func(text string) (bt.Value, error) {
		parses++
		if x, y, ok := strings.Cut(text, ";"); ok {
			return bt.Object([]string{x, y}), nil
		}
		return bt.Value{}, errors.New("a point is x;y")
	})
	var in bt.PortReader[bt.Value]
	w := newWorld(nil)
	level := w.Input("level")
	w.register(bt.NodeType{ID: "Go", Ports: []bt.Port{bt.Port{Name: "to", Type: point}.WithDefault("{goal}")}, New: func(s *bt.Setup) (bt.Node, error) {
		in = bt.Reader[bt.Value](s, "to")
		return &stub{w, "go"}, nil
	}})
	expect := func(want bt.Value, wantErr error) {
		t.Helper()
		if got, err := in.Get(); !got.Equal(want) || !errors.Is(err, wantErr) {
			t.Errorf("got %v, %v, want %v, %v", got, err, want, wantErr)
		}
	}

	w.load(t, `<Go to="1;2"/>`, bt.Options{})
	if expect(bt.Object([]string{"1", "2"}), nil); parses != 1 {
		t.Errorf("the literal was parsed %d times", parses)
	}

	tree := w.load(t, `<Go/>`, bt.Options{})
	expect(bt.Value{}, bt.ErrUnset)
	must(tree.Set("goal", bt.Text("3;4")))
	expect(bt.Object([]string{"3", "4"}), nil)
	if allocations := testing.AllocsPerRun(5, func() { _, _ = in.Get() }); allocations > 0 {
		t.Error("unchanged text was parsed again")
	}
	if tree.Set("goal", bt.Text("nowhere")) == nil {
		t.Error("text that is no point was accepted")
	}
	must(tree.Set("goal", bt.Object(map[string]any{"x": 5})))
	expect(bt.Object(map[string]any{"x": 5}), nil)

	w.load(t, `<Go to="{level}"/>`, bt.Options{})
	expect(bt.Value{}, bt.ErrUnknown)
	level.Set(bt.Real(1))
	expect(bt.Real(1), nil)
}

func TestAliasesAndConstants(t *testing.T) {
	w := newWorld(nil)
	w.Constant("PERIOD", bt.Real(2))
	w.Constant("FAST", bt.Int(3))
	must(w.Alias("TickAfterTimeout", "Throttle", map[string]string{"timeout": "period"}, map[string]string{"wait_first": "true"}))
	trace{tree: `<SubTree ID="S"/>|||<BehaviorTree ID="S">
		<TickAfterTimeout timeout="{PERIOD}" _skipIf="FAST != 3"><ReadInt name="r" in="FAST"/></TickAfterTimeout></BehaviorTree>`, transcript: `
		tick        => SKIPPED
		+2000, tick => SUCCESS: read r i:3`}.run(t, w)
}

func TestRegistryRefusals(t *testing.T) {
	w := newWorld(nil)
	leaf := func(id string, ports ...bt.Port) bt.NodeType {
		t := bt.ConditionFunc(id, func() bool { return true })
		t.Ports = ports
		return t
	}
	for want, err := range map[string]error{
		"Sequence is a built-in node and cannot be replaced":                             w.Register(leaf("Sequence")),
		"Act is already registered":                                                      w.Register(leaf("Act")),
		"X has no New function":                                                          w.Register(bt.NodeType{ID: "X"}),
		`X has two ports named "p"`:                                                      w.Register(leaf("X", bt.Port{Name: "p"}, bt.Port{Name: "p"})),
		`X: there is no node type "Throtle"; did you mean "Throttle"?`:                   w.Alias("X", "Throtle", nil, nil),
		`X: Throttle has no port "perod"; did you mean "period"?`:                        w.Alias("X", "Throttle", map[string]string{"t": "perod"}, nil),
		`X: the default of period: "long" is not a number`:                               w.Alias("X", "Throttle", nil, map[string]string{"period": "long"}),
		`X: "name" cannot name a port, which starts with a letter and is not name or ID`: w.Register(leaf("X", bt.Port{Name: "name"})),
	} {
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := w.Clone().Register(leaf("ForEach")); err != nil {
		t.Error(err)
	}
	w.load(t, `<ForEach items=""><Sync/></ForEach>`, bt.Options{})
}

func TestAllOfBehaviorTreeCPPsNodesExist(t *testing.T) {
	if standard := slices.DeleteFunc(bt.NewRegistry().Types(), func(t bt.NodeType) bool { return !t.Standard() }); len(standard) != 42 {
		t.Errorf("there are %d", len(standard))
	}
}

func TestUserControl(t *testing.T) {
	w := newWorld(pairs("a=R b=RS"))
	add := func(id string, tick func([]bt.Child, bt.Clock) bt.Status) {
		w.register(bt.NodeType{ID: id, Kind: bt.Control, New: func(s *bt.Setup) (bt.Node, error) {
			children, clock := s.Children(), s.Clock()
			return bt.NodeFunc(func() (bt.Status, error) { return tick(children, clock), nil }), nil
		}})
	}
	add("Last", func(children []bt.Child, clock bt.Clock) (s bt.Status) {
		clock.WakeAt(clock.Now() + time.Second)
		for _, child := range children {
			s = child.Tick()
		}
		return s
	})
	add("Spin", func(children []bt.Child, _ bt.Clock) bt.Status {
		for {
			children[0].Tick()
		}
	})
	trace{tree: `<Last><Act name="a"/><Act name="b"/></Last>`, transcript: `
		+5, tick, wake => 1.005s
		tick           => SUCCESS: tick a R, tick b S, halt a
		wake           => never`}.run(t, w)
	trace{tree: `<Spin><AlwaysSuccess/></Spin>`, transcript: `
		tick => error tree.xml:1: Spin::1: it ticked its children more than the limit of 2000000 times in one tick`}.run(t, w)
}

func TestNodesDescribeKeysAndGuards(t *testing.T) {
	w := newWorld(nil)
	w.Input("level")
	w.Input("unused")
	w.Constant("LOW", bt.Real(0.2))
	w.register(bt.NodeType{ID: "IsDocked", Inputs: []string{"docked"}, New: func(*bt.Setup) (bt.Node, error) { return &stub{}, nil }})
	tree := w.load(t, `<Sequence><SubTree ID="S" name="s" p="{goal}" n="1"/><IsDocked _skipIf="LOW > 1"/><Mine x="{y}"/></Sequence>|||
		<BehaviorTree ID="S" _recheck="false"><WriteInt in="{n}" out="{p}" _failureIf="level < LOW" _post="done := 1"/></BehaviorTree>`, bt.Options{AllowUnknown: true})
	level := bt.KeyUse{Name: "level", Key: "level", Attribute: "_failureIf", Source: bt.FromInput}
	want := bt.NodeInfo{
		Index: 2, Parent: 1, ID: "WriteInt", Name: "WriteInt", Path: "s/WriteInt::3", File: "tree.xml", Line: 2, Kind: bt.SyncAction,
		Attributes: map[string]string{"in": "{n}", "out": "{p}", "_failureIf": "level < LOW", "_post": "done := 1"},
		TreeID:     "S", Base: "WriteInt", Rule: bt.OnStart,
		Reads:  []bt.KeyUse{level, {Name: "n", Key: "s/n", Attribute: "in", Value: bt.Int(1), Preset: true}},
		Writes: []bt.KeyUse{{Name: "p", Key: "goal", Attribute: "out"}, {Name: "done", Key: "s/done", Attribute: "_post"}},
		Guards: []bt.Guard{{Attribute: "_failureIf", Script: "level < LOW", Reads: []bt.KeyUse{level}}},
	}
	nodes := tree.Nodes()
	want.Ports = []bt.Port{bt.InPort[int]("in", ""), bt.OutPort[int]("out", "")}
	if !reflect.DeepEqual(nodes[2], want) {
		t.Errorf("got  %+v\nwant %+v", nodes[2], want)
	}
	if g := nodes[3].Guards[0]; !g.Constant || g.Value || !g.Rechecked {
		t.Errorf("got %+v", g)
	}
	if n := nodes[4]; !n.Unknown || !n.Writes[0].Uncertain || !slices.Equal(nodes[0].Children, []int{1, 3, 4}) {
		t.Errorf("got %+v", n)
	}
	if got := tree.Inputs(); !slices.Equal(got, []string{"docked", "level"}) {
		t.Errorf("got %v", got)
	}
}

func TestSubstitute(t *testing.T) {
	w := newWorld(nil)
	tree := w.load(t, `<Sequence><Sleep msec="9999"/><Undeclared name="u" speed="2" out="{v}"/><Sync/></Sequence>`, bt.Options{
		Substitute: func(info bt.NodeInfo) *bt.NodeType {
			if info.ID == "Sync" {
				return nil
			}
			return &bt.NodeType{Kind: bt.Action, AnyPorts: true, New: func(s *bt.Setup) (bt.Node, error) {
				speed, _ := s.Literal("speed")
				return &stub{w, info.Name + "@" + speed.String()}, nil
			}}
		},
	})
	if got := outcome(tree.Tick(0)) + ": " + strings.Join(w.events, ", "); got != "SUCCESS: start Sleep@unset S, start u@2 S, tick Sync S" {
		t.Error(got)
	}
}

// The race detector gives this test its force.
func TestLoadingBesideATickingTree(t *testing.T) {
	r := bt.NewRegistry()
	level := r.Input("level")
	doc, err := bt.Parse("tree.xml", document(`<Switch2 variable="{level}" _skipIf="level < 0"><Sleep msec="{level}"/><AlwaysFailure/><AlwaysSuccess/></Switch2>`), bt.Options{})
	must(err)
	tree, err := r.Build(doc, bt.Options{})
	must(err)
	var loads sync.WaitGroup
	defer loads.Wait()
	for range 4 {
		loads.Go(func() {
			if other, err := r.Build(doc, bt.Options{}); err != nil || len(other.Nodes()) != 4 || len(other.Inputs()) != 1 {
				t.Errorf("the load failed: %v", err)
			}
		})
	}
	for i := range 100 {
		level.Set(bt.Int(int64(i)))
		if status, err := tree.Tick(0); status != bt.Success {
			t.Fatal(status, err)
		}
	}
}
