tree: |
  <root BTCPP_format="4"><BehaviorTree ID="T"><Fallback>
    <NavigateToWaypoint waypoint="100;0;0" _failureIf="stop"/>
    <ReturnToBase/>
  </Fallback></BehaviorTree></root>
blackboard: {stop: false}
scenarios:
  - name: what is said about cancels also holds for the goal that is running
    for each: [{robot: true}, {robot: false}]
    robot: $robot
    steps:
      - expect goal: navigate_to_pose
      - {serve: navigate_to_pose, stop after: 3s}
      - set blackboard: {stop: true}
      - expect cancel: navigate_to_pose
      - {expect goal: navigate_to_pose, after: 3s, within: 3.1s}

  - name: a cancel is ignored while the robot drives
    robot: true
    steps:
      - expect goal: navigate_to_pose
      - {serve: navigate_to_pose, on cancel: ignore}
      - set blackboard: {stop: true}
      - expect no goal: navigate_to_pose
      - {expect robot: {moving: true}, for: 5s}
