tree: |
  <root BTCPP_format="4"><BehaviorTree ID="Fetch">
    <ReactiveSequence>
      <IsArmFree/>
      <Sequence>
        <FindObject found="{object}"/>
        <RetryUntilSuccessful num_attempts="3"><Grasp object="{object}" force="2"/></RetryUntilSuccessful>
        <NavigateToWaypoint waypoint="1;1;0"/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree></root>
stubs:
  IsArmFree: SUCCESS
  FindObject: {returns: SUCCESS, outputs: {found: cup}}
  Grasp: RUNNING
scenarios:
  - name: answers come in turn
    stubs:
      Grasp: [{returns: FAILURE, after: 2s}, {returns: FAILURE, after: 250ms}, SUCCESS]
    steps:
      - {expect start: Grasp, with: {object: cup, force: 2}, times: 3, within: 2.25s}
      - {expect goal: navigate_to_pose, within: 0s}

  - name: an answer for certain ports
    for each: [{object: cup, outcome: succeeded}, {object: anvil, outcome: failed}]
    stubs:
      FindObject: {returns: SUCCESS, outputs: {found: $object}}
      Grasp: [{when: {object: anvil}, returns: FAILURE}, SUCCESS]
      NavigateToWaypoint: SUCCESS
    steps:
      - expect no goal: navigate_to_pose
      - expect tree: $outcome
      - expect blackboard: {object: $object}

  - name: a running stub takes a new answer
    steps:
      - {expect node: Grasp, is: RUNNING, for: 10s}
      - stub: {Grasp: SUCCESS}
      - {expect goal: navigate_to_pose, within: 100ms}

  - name: a running stub is halted
    steps:
      - expect start: Grasp
      - stub: {IsArmFree: FAILURE}
      - {expect node: Sequence/Grasp, becomes: HALTED, within: 100ms}
---
name: an expected error
tree: <root BTCPP_format="4"><BehaviorTree ID="T"><Script code="x := y + 1"/></BehaviorTree></root>
steps:
  - expect error: "y"
