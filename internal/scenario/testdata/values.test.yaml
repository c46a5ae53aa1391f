leaves: leaves.yaml
scenarios:
  - name: a place's name is a pose, and a route's a list of them
    tree: |
      <root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>
        <NavigateToWaypoint waypoint="2;1;1.5"/>
        <FollowWaypoints waypoints="round"/>
      </Sequence></BehaviorTree></root>
    robot: {at: shelf}
    steps:
      - {expect robot: {x: 2, y: 1}, within: 0s}
      - {expect goal: navigate_to_pose, with: {pose: shelf}}
      - {expect goal: follow_waypoints, with: {poses: round}}
      - expect robot: {at: 3;3}
      - robot: {at: shelf}
      - {expect robot: {at: shelf}, within: 1s}

  - name: values are compared by what they mean
    tree: |
      <root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>
        <Script code="yes := true; no := 2 < 1"/>
        <SetBlackboard output_key="where" value="2.0;1;1.5"/>
        <SetBlackboard output_key="name" value="shelf" _skipIf="!given"/>
      </Sequence></BehaviorTree></root>
    blackboard: {given: true}
    steps:
      - expect blackboard: {"yes": true, "no": false, given: 1, where: shelf, name: 2;1}
      - {expect no blackboard: {"yes": false}, for: 1s}
      - {expect no blackboard: {where: 2;2}, for: 1s}
      - {expect no blackboard: {name: gate}, for: 1s}

  - name: a start counts for the type even if the leaf has a stub of its own
    tree: <root BTCPP_format="4"><BehaviorTree ID="T"><Find name="cup"/></BehaviorTree></root>
    stubs: {Find: FAILURE, cup: SUCCESS}
    steps:
      - expect start: Find
      - expect tree: succeeded
