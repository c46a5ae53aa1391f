tree: errand.xml
leaves: leaves.yaml
blackboard: {target: 1;2;0.5}
given:
  - {publish: temperature, with: {data: 20}, every: 1s}
scenarios:
  - name: calls, messages, goals and feedback
    steps:
      - {serve: navigate_to_pose, accept after: 2s, succeed after: 3s, feedback: {distance_remaining: 0.3}}
      - {expect call: lights, with: {data: true}, within: 0s}
      - {expect message: announcements, with: {data: {contains: leav}}}
      - expect goal: navigate_to_pose
        with: {pose: {header.frame_id: map, pose.position: {x: 1, y: {above: 1.9, below: 2.1}}}}
        within: 0s
      - {expect blackboard: {left: 0.3}, after: 3s, within: 3.1s}
      - {expect next message: /announcements, with: {data: arrived}, within: 2s}
      - {expect tree: succeeded, within: 0s}

  - name: steps that act on the running goal
    steps:
      - expect goal: navigate_to_pose
      - {feedback: navigate_to_pose, with: {distance_remaining: 7}}
      - &left {expect blackboard: {left: 7}, within: 100ms}
      - {<<: *left, within: 0s, for: 1s}
      - {expect node: Drive, is: RUNNING, for: 1h}
      - succeed: navigate_to_pose
      - {expect node: NavigateToWaypoint, becomes: SUCCESS, within: 0s}

  - name: a server that $does fails the leaf
    for each:
      - {does: aborts, step: {abort: navigate_to_pose}}
      - {does: vanishes, step: {vanish: navigate_to_pose}}
      - {does: crashes, step: {vanish: navigate_to_pose, linger: 15s}}
    steps:
      - expect goal: navigate_to_pose
      - wait: 1s
      - $step
      - expect no message: announcements
      - expect tree: failed

  - name: a script with $key fails the leaf
    for each: [{key: reject after}, {key: abort after}, {key: cancel after}]
    steps:
      - {serve: navigate_to_pose, $key: 1s}
      - {expect node: Drive, becomes: FAILURE, after: 1s, within: 1s}

  - name: a late server
    steps:
      - {serve: navigate_to_pose, succeed after: 1s}
      - vanish: navigate_to_pose
      - {expect no goal: navigate_to_pose, for: 5s}
      - serve: navigate_to_pose
      - {expect tree: succeeded, within: 2s}

  - name: a service that says no
    steps:
      - {serve: lights, reply: {success: false}, reply after: 1s}
      - expect no goal: navigate_to_pose
      - {expect tree: failed, after: 1s, within: 1s}

  - name: a service that never answers
    steps:
      - {serve: lights, reply after: never}
      - {expect node: SetLights, becomes: FAILURE, after: 1s}

  - name: a ramp keeps the period
    steps:
      - expect goal: navigate_to_pose
      - {publish: temperature, with: {data: 0}, ramp to: {data: 110}, over: 10s}
      - {expect cancel: navigate_to_pose, with: {pose: 1;2}, after: 5s, within: 5s}

  - name: silence
    steps:
      - expect goal: navigate_to_pose
      - silence: temperature
      - {expect node: IsCool, becomes: FAILURE, after: 2s, within: 2.1s}

  - name: the next goal waits for a server that does $what a cancel
    for each: [{what: ignore}, {what: refuse}]
    steps:
      - {serve: navigate_to_pose, on cancel: $what}
      - expect goal: navigate_to_pose
      - set: {tree_file: scan.xml}
      - {expect cancel: navigate_to_pose, within: 100ms}
      - {expect no goal: spin, for: 30s}
      - succeed: navigate_to_pose
      - {expect goal: spin, with: {time_allowance: 1m}, within: 100ms}
      - {expect node: ScanArea, is: RUNNING}

  - name: pause, and a new target
    steps:
      - expect goal: navigate_to_pose
      - set: {paused: true}
      - expect cancel: navigate_to_pose
      - {expect tree: paused, for: 1m}
      - set blackboard: {target: 5;5;0}
      - set: {paused: false}
      - {expect goal: navigate_to_pose, within: 100ms}

  - name: a bad parameter is refused
    steps:
      - expect no cancel: navigate_to_pose
      - expect goal: navigate_to_pose
      - {set: {tree_file: absent.xml}, refused: absent.xml}
      - expect log: refused a change
      - wait: 1s

  - name: shutdown cancels the goal
    steps:
      - expect goal: navigate_to_pose
      - executor: shut down
      - {expect cancel: navigate_to_pose, within: 0s}
      - expect tree: stopped
