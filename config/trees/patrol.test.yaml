# Run with: bt_executor test config/trees
tree: patrol.xml
robot: true

scenarios:
  - name: it drives to each waypoint and scans there, round after round
    steps:
      - expect no cancel: navigate_to_pose
      - expect no node: GoHome
        is: RUNNING
      - {expect next goal: navigate_to_pose, with: {pose: 4;0;0}}
      - {expect robot: {at: 4;0;0}}
      - {expect goal: spin, within: 100ms}
      - {expect next goal: navigate_to_pose, with: {pose: 4;3;1.57}}
      - {expect goal: spin, within: 10s}
      - {expect next goal: navigate_to_pose, with: {pose: 0;3;3.14}}
      - {expect goal: spin, within: 10s}
      - {expect next goal: navigate_to_pose, with: {pose: -2;1;-1.57}}
      - {expect goal: spin, within: 10s}
      - {expect next goal: navigate_to_pose, with: {pose: 4;0;0}}
      - {expect goal: navigate_to_pose, with: {pose: 4;0;0}, times: 5, within: 6m}

  - name: a low battery sends it home, and it resumes at 80 %
    steps:
      - expect goal: navigate_to_pose
        with: {pose: 4;3}
      - wait: 2s
      - robot: {battery: 0.15}
      - expect cancel: navigate_to_pose
        within: 100ms
      - expect next goal: navigate_to_pose
        with: {pose: 0;0;0}
        within: 1s
      - expect robot: {at: 0;0, charging: true}
      - robot: {battery: 0.79, charge: 0}
      - expect no goal: navigate_to_pose
        for: 10m
      - robot: {battery: 0.81}
      - expect next goal: navigate_to_pose
        with: {pose: 4;3}
        within: 100ms

  - name: a battery that hovers at 20 % does not turn it back and forth
    steps:
      - wait: 5s
      - robot: {battery: 0.19}
      - expect goal: navigate_to_pose
        with: {pose: 0;0}
      - expect no cancel: navigate_to_pose
      - robot: {battery: 0.22}
      - wait: 1s
      - robot: {battery: 0.19}
      - wait: 1s
      - robot: {battery: 0.3}
      - expect robot: {at: 0;0, charging: true}

  - name: on $cause it goes home once, waits, and resumes when that is over
    for each:
      - {cause: a silent link, fault: {link: false}, cure: {link: true}, notice: 5.1s}
      - {cause: a poor link, fault: {link_quality: 0.1}, cure: {link_quality: 0.9}, notice: 2.1s}
      - {cause: an emergency, fault: {emergency: true}, cure: {emergency: false}, notice: 100ms}
    steps:
      - expect goal: navigate_to_pose
      - wait: 1s
      - robot: $fault
      - expect cancel: navigate_to_pose
        within: $notice
      - expect next goal: navigate_to_pose
        with: {pose: 0;0;0}
        within: 1s
      - expect no goal: navigate_to_pose
        for: 10m
      - expect robot: {at: 0;0, moving: false}
        within: 0s
      - robot: $cure
      - expect next goal: navigate_to_pose
        with: {pose: 4;0}
        within: 3s

  - name: an emergency interrupts a scan too
    steps:
      - expect goal: spin
      - robot: {emergency: true}
      - expect cancel: spin
        within: 100ms
      - expect next goal: navigate_to_pose
        with: {pose: 0;0}

  - name: a short dip of the link changes nothing
    steps:
      - expect no cancel: navigate_to_pose
      - wait: 2s
      - robot: {link_quality: 0.1}
      - wait: 1s
      - robot: {link_quality: 0.9}
      - expect goal: spin

  - name: a battery that falls silent counts as low
    steps:
      - expect goal: navigate_to_pose
      - robot: {speed: 0.1}
      - silence: battery_state
      - expect cancel: navigate_to_pose
        within: 10s
      - expect next goal: navigate_to_pose
        with: {pose: 0;0}

  - name: when $cause it stops where it is, even on a low battery
    for each:
      - {cause: the pose is uncertain, setting: localized, notice: 100ms}
      - {cause: the localizer dies, setting: localizer, notice: 4.1s}
    steps:
      - wait: 2s
      - robot: {$setting: false}
      - expect cancel: navigate_to_pose
        within: $notice
      - expect no goal: navigate_to_pose
        for: 1m
      - robot: {battery: 0.15}
      - expect no goal: navigate_to_pose
        for: 1m
      - expect robot: {x: {above: 0.9}, moving: false}
        within: 0s
      - robot: {$setting: true}
      - expect next goal: navigate_to_pose
        with: {pose: 0;0}
        within: 1s

  - name: an aborted drive is tried again after a pause
    steps:
      - serve: navigate_to_pose
        abort after: 1s
        times: 1
      - expect goal: navigate_to_pose
      - expect next goal: navigate_to_pose
        with: {pose: 4;0}
        after: 6s
        within: 7s
      - expect robot: {at: 4;0}

  - name: a waypoint that cannot be reached is left after three tries
    steps:
      - serve: navigate_to_pose
        when: {pose: 4;0}
        abort after: 1s
      - expect next goal: navigate_to_pose
        with: {pose: 4;0}
        times: 3
      - expect next goal: navigate_to_pose
        with: {pose: 4;3}
        after: 6s

  - name: a scan that fails is left, after a pause
    steps:
      - serve: spin
        abort after: 1s
      - expect goal: spin
      - expect next goal: navigate_to_pose
        with: {pose: 4;3}
        after: 6s
        within: 7s

  - name: the way home is given up when the cause is gone
    steps:
      - expect goal: spin
      - robot: {emergency: true}
      - expect goal: navigate_to_pose
        with: {pose: 0;0}
      - wait: 2s
      - robot: {emergency: false}
      - expect cancel: navigate_to_pose
        with: {pose: 0;0}
        within: 100ms
      - expect next goal: navigate_to_pose
        with: {pose: 4;0}

  - name: a server that $fails is not flooded
    for each:
      - {fails: aborts at once, how: abort after, battery: 1}
      - {fails: rejects every goal, how: reject after, battery: 1}
      - {fails: aborts the way home, how: abort after, battery: 0.1}
    robot: {at: 1;1, battery: $battery}
    steps:
      - serve: navigate_to_pose
        $how: 0s
      - expect goal: navigate_to_pose
      - expect goal: navigate_to_pose
        times: 20
        after: 5s
        within: 10m

  # No robot here: the topics and the server are scripted.
  - name: the goal for the base waits until the cancelled one has ended
    robot: false
    steps:
      - {publish: amcl_pose, latched: true}
      - publish: /tf
        with: {transforms: [{header: {frame_id: map}, child_frame_id: odom}]}
        every: 1s
      - {publish: link_quality, with: {data: 1}, every: 1s}
      - publish: battery_state
        with: {percentage: 0.25}
        ramp to: {percentage: 0.15}
        over: 20s
      - serve: navigate_to_pose
        stop after: 3s
      - expect cancel: navigate_to_pose
        after: 10s
        within: 10.2s
      - expect next goal: navigate_to_pose
        with: {pose: 0;0}
        after: 3s
        within: 3.1s
