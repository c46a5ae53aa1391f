package bt_test

import (
	"fmt"
	"log"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// A guard on an input stops an action that is already running.
func Example() {
	registry := bt.NewRegistry()
	battery := registry.Input("battery_level")
	tree, err := registry.Load("patrol.xml", []byte(`
		<root BTCPP_format="4">
		  <BehaviorTree ID="Patrol">
		    <Sleep name="Drive" msec="60000" _failureIf="battery_level < 0.15"/>
		  </BehaviorTree>
		</root>`), bt.Options{})
	if err != nil {
		log.Fatal(err)
	}
	tree.TrackChanges(true)
	for second, level := range []float64{0.9, 0.5, 0.12} {
		battery.Set(bt.Real(level))
		if _, err := tree.Tick(time.Duration(second) * time.Second); err != nil {
			log.Fatal(err)
		}
		for _, change := range tree.Changes() {
			if !change.Halted {
				fmt.Printf("%ds %s %v %q\n", second, tree.Nodes()[change.Node].Name, change.Status, change.Reason)
			}
		}
	}
	// Output:
	// 0s Drive RUNNING ""
	// 2s Drive FAILURE "_failureIf: battery_level < 0.15 (battery_level = 0.12)"
}

// run ticks a one-tree file every second until it finishes.
func run(registry *bt.Registry, nodes string) {
	tree, err := registry.Load("example.xml", []byte(`<root BTCPP_format="4"><BehaviorTree>`+nodes+`</BehaviorTree></root>`), bt.Options{})
	status := bt.Running
	for now := time.Duration(0); status == bt.Running && err == nil; now += time.Second {
		status, err = tree.Tick(now)
	}
	fmt.Println(status, err)
}

func ExampleConditionFunc() {
	registry, doorOpen := bt.NewRegistry(), false
	must(registry.Register(bt.ConditionFunc("IsDoorOpen", func() bool { return doorOpen })))
	must(registry.Register(bt.ActionFunc("OpenDoor", func() (bt.Status, error) {
		doorOpen = true
		return bt.Success, nil
	})))
	run(registry, `<Sequence><Fallback><IsDoorOpen/><OpenDoor/></Fallback><IsDoorOpen/></Sequence>`)
	// Output: SUCCESS <nil>
}

// climb is an action that takes several ticks.
type climb struct {
	floors  bt.PortReader[int]
	reached bt.PortWriter[int]
	floor   int
}

func (c *climb) Start() (bt.Status, error) {
	c.floor = 0
	return bt.Running, nil
}

func (c *climb) Tick() (bt.Status, error) {
	floors, err := c.floors.Get()
	if err != nil {
		return bt.Failure, err
	}
	if c.floor++; c.floor < floors {
		return bt.Running, nil
	}
	return bt.Success, c.reached.Set(c.floor)
}

func (c *climb) Halt() { fmt.Println("stopped at floor", c.floor) }

func ExampleActionNode() {
	registry := bt.NewRegistry()
	must(registry.Register(bt.NodeType{
		ID: "Climb", Kind: bt.Action,
		Ports: []bt.Port{
			bt.InPort[int]("floors", "How far to go.").WithDefault("2"),
			bt.OutPort[int]("reached", "Where it ended.").Require(),
		},
		New: func(s *bt.Setup) (bt.Node, error) {
			return &climb{floors: bt.Reader[int](s, "floors"), reached: bt.Writer[int](s, "reached")}, nil
		},
	}))
	run(registry, `
		<Sequence>
		  <Climb reached="{floor}" _onSuccess="further := floor * 10"/>
		  <Timeout msec="3500"><Climb floors="{further}" reached="{floor}"/></Timeout>
		</Sequence>`)
	// Output:
	// stopped at floor 3
	// FAILURE <nil>
}

// A decorator that lets its child run only from a given time on.
func ExampleSetup_Clock() {
	registry := bt.NewRegistry()
	must(registry.Register(bt.NodeType{
		ID: "NotBefore", Kind: bt.Decorator,
		Ports: []bt.Port{bt.InPort[int]("second", "").Require()},
		New: func(s *bt.Setup) (bt.Node, error) {
			second, child, clock := bt.Reader[int](s, "second"), s.Children()[0], s.Clock()
			return bt.NodeFunc(func() (bt.Status, error) {
				n, err := second.Get()
				if at := time.Duration(n) * time.Second; err != nil || clock.Now() < at {
					clock.WakeAt(at)
					return bt.Running, err
				}
				fmt.Println("at", clock.Now())
				return child.Tick(), nil
			}), nil
		},
	}))
	run(registry, `<NotBefore second="3"><AlwaysSuccess/></NotBefore>`)
	// Output:
	// at 3s
	// SUCCESS <nil>
}

// A control that answers as the first of its children to finish. The tree halts the others.
func ExampleSetup_Children() {
	registry := bt.NewRegistry()
	must(registry.Register(bt.NodeType{
		ID: "Race", Kind: bt.Control, MinChildren: 2,
		New: func(s *bt.Setup) (bt.Node, error) {
			children := s.Children()
			return bt.NodeFunc(func() (bt.Status, error) {
				for _, child := range children {
					if status := child.Tick(); status != bt.Running {
						return status, nil
					}
				}
				return bt.Running, nil
			}), nil
		},
	}))
	run(registry, `<Race><Sleep msec="9000"/><Inverter><Sleep msec="2000"/></Inverter></Race>`)
	// Output: FAILURE <nil>
}
