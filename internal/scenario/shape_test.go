package scenario

import "testing"

// shaped is the start of a scenario with values of every shape, whose steps begin at line 8.
var shaped = inline(`<GetCurrentPose current_pose="{p}"/><Script code="speed := 5"/><Find found="{thing}"/>`+
	`<Grasp force="5" object="{thing}"/><Sleep msec="1000"/><Find found="{thing}"/><Grasp force="5" object="{thing}"/>`, "<AlwaysSuccess/>") + `leaves: nav2.yaml
robot: {at: 3;0;0}
stubs:
  Grasp: SUCCESS
  Find: [{returns: SUCCESS, outputs: {found: {kind: box, parts: [{mass: 1}]}}}, {returns: SUCCESS, outputs: {found: {kind: cup, handle: left}}}]
steps:
`

func TestAPatternThatCannotApplyIsAnError(t *testing.T) {
	const anyComparison = `; did you mean "above", "below" or "contains"?`
	for step, want := range map[string]string{
		"expect no blackboard: {speed: {abov: 1}}":                         `speed is 5, and has no field "abov"; did you mean "above"?`,
		"expect blackboard: {speed: {abov: 1}}":                            `speed is 5, and has no field "abov"`,
		"expect no blackboard: {p: 9;9, speed: {abov: 1}}":                 `speed is 5, and has no field "abov"`,
		"expect no blackboard: {p.pose.posiion.x: 1}":                      `p.pose has no field "posiion"; did you mean "position"?`,
		"expect no blackboard: {p: {pose: {position.w: 1}}}":               `p.pose.position has no field "w"; it has x, y, z`,
		"expect no blackboard: {p.pose.position.x: {belwo: 1}}":            `p.pose.position.x is 3, and has no field "belwo"; did you mean "below"?`,
		"expect no blackboard: {p: {above: 1}}":                            "p is 3;0;0, and never a number",
		"expect no blackboard: {p: nowhere}":                               `p is a pose, but "nowhere" is not a pose`,
		"expect no blackboard: {p.pose.position: 3}":                       "p.pose.position is {x: 3, y: 0, z: 0}, and never a single value",
		"expect no blackboard: {speed: {contains: x}}":                     "speed is 5, and never a text",
		"expect no blackboard: {speed: [5]}":                               "speed is 5, and never a list",
		"expect no blackboard: {'speed[0]': 5}":                            `speed is 5, and has no field "[0]"`,
		"expect no blackboard: {'thing.parts[0].mas': 1}":                  `thing.parts[0] has no field "mas"; did you mean "mass"?`,
		"expect no blackboard: {thing.parts: [{mas: 1}]}":                  `thing.parts[0] has no field "mas"; did you mean "mass"?`,
		"expect no blackboard: {thing.parts.mass: 1}":                      `thing.parts is a list, and has no field "mass"; name an element as thing.parts[0]`,
		"{expect no start: Grasp, with: {force: {greater than: 1}}}":       `force is "5", and has no field "greater than"` + anyComparison,
		"{expect no start: Grasp, with: {force: 9, object.knid: cup}}":     `object has no field "knid"; did you mean "kind"?`,
		"stub: {Grasp: [{returns: FAILURE, when: {force.x: 1}}, SUCCESS]}": `force is "5", and has no field "x"`,
	} {
		t.Run(step, func(t *testing.T) {
			wantError(t, parse(t, shaped+"- "+step+"\n- expect tree: succeeded").Run().Err, "testdata/s.yaml:8: "+want)
		})
	}
}

func TestAPatternMayApplyToSomeValuesOnly(t *testing.T) {
	for _, step := range []string{
		"expect blackboard: {thing.handle: left}",
		"expect no blackboard: {thing.parts: []}",
		"expect no blackboard: {'thing.parts[3].mass': 1}",
		"expect no blackboard: {p: 9;9, speed: {above: 5}}",
		"{expect no start: Grasp, with: {object: {handle: right}, force: {below: 1}}}",
	} {
		t.Run(step, func(t *testing.T) { mustPass(t, parse(t, shaped+"- "+step+"\n- expect tree: succeeded")) })
	}
}
