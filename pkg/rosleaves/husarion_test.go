package rosleaves

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// sharedTree reads a tree of another project, which this repository does not hold.
func sharedTree(t *testing.T, name string) string {
	content, err := os.ReadFile("../../../shared/trees/" + name)
	if err != nil {
		t.Skip("the collection of other projects' trees is not here")
	}
	return string(content)
}

// husarionRobot publishes its battery, which the test may change, and fixed values for the rest.
func husarionRobot(t *testing.T) (*world, ros.Message) {
	w := newWorld(t, "testdata/husarion.yaml")
	battery := ros.Message{"percentage": 0.8, "power_supply_status": 2, "power_supply_health": 1, "temperature": 30}
	w.repeat("battery_state", batteryType, func() ros.Message { return battery })
	for _, topic := range []string{"cpu_temp", "driver_temp"} {
		w.repeat(topic, floatType, func() ros.Message { return ros.Message{"data": 30} })
	}
	for _, topic := range []string{"hardware/e_stop", "hardware/aux", "hardware/fan"} {
		w.repeat(topic, boolType, func() ros.Message { return ros.Message{"data": topic != "hardware/e_stop"} })
	}
	return w, battery
}

func TestHusarionsSafetyTreeRunsUnchanged(t *testing.T) {
	tree := sharedTree(t, "husarion_ugv/safety.xml")
	w, battery := husarionRobot(t)
	ok := ros.Message{"success": true}
	fan, aux := w.serve("hardware/fan_enable", setBoolType, ok), w.serve("hardware/aux_power_enable", setBoolType, ok)
	stops, shutdowns := w.serve("hardware/e_stop_trigger", "std_srvs/srv/Trigger", ok), w.listen("shutdown_reason", stringType)
	w.run(tree)
	w.wait(59 * time.Second)
	if fmt.Sprint(*fan) != "[map[data:true]]" {
		t.Fatalf("at the start the fan got %v (%v)", *fan, w.err)
	}
	w.wait(2 * time.Second)
	if fmt.Sprint(*fan) != "[map[data:true] map[data:false]]" || len(*stops) > 0 {
		t.Fatalf("after a minute the fan got %v", *fan)
	}
	battery["power_supply_health"], battery["temperature"] = 2, 58
	w.wait(time.Second)
	if len(*stops) == 0 || len(*aux) == 0 || len(*shutdowns) > 0 {
		t.Fatalf("a hot battery gave %d stops, %d aux calls, %d shutdowns", len(*stops), len(*aux), len(*shutdowns))
	}
	battery["temperature"] = 70
	w.wait(time.Second)
	wantText(t, fmt.Sprint(*shutdowns), "Fatal battery temperature")
	must(t, w.err)
}

func TestHusarionsLightsTreeRunsUnchanged(t *testing.T) {
	tree := sharedTree(t, "husarion_ugv/lights.xml")
	w, battery := husarionRobot(t)
	calls := w.serve("lights/set_animation", "husarion_ugv_msgs/srv/SetLEDAnimation", ros.Message{"success": true})
	m, err := w.build(tree, bt.Options{TreeID: "Lights"})
	must(t, err)
	must(t, m.Connect())
	w.takeOver(m)
	wantAnimations := func(want string) {
		t.Helper()
		w.wait(10 * time.Second)
		must(t, w.err)
		got := ""
		for _, call := range *calls {
			animation := call["animation"].(ros.Message)
			got += fmt.Sprintf("%v(%v) ", animation["id"], animation["param"])
		}
		if *calls = nil; got != want {
			t.Errorf("animations %q, want %q", got, want)
		}
	}
	wantAnimations("3() 10() 1() ")
	w.send("twist_mux_controller/source", stringType, ros.Message{"data": "manual"})
	wantAnimations("4() ")
	battery["percentage"] = 0.06
	wantAnimations("6(0.050000) ")
	battery["power_supply_status"] = 1
	wantAnimations("9() 7(0.050000) ")
}
