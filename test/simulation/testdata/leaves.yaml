# Every server puts its goal's serial number in the result's error_code.
inputs:
  signal:
    topic: signal
    type: std_msgs/msg/Float32
    value: msg.data

conditions:
  Above:
    ports: {level: {type: float}}
    when: signal > level
    when_unknown: failure

actions:
  Drive:
    action: drive
    type: nav2_msgs/action/Spin
    group: base
    outputs: {serial: result.error_code, turned: feedback.angular_distance_traveled}
  Steer:
    action: drive
    type: nav2_msgs/action/Spin
    group: base
    update_goal: true
    ports: {heading: {type: float}}
    goal: {target_yaw: heading}
    outputs: {serial: result.error_code}
  Turn:
    action: turn
    type: nav2_msgs/action/Spin
    group: base
    unrepeatable: true
    outputs: {serial: result.error_code}
  Lift:
    action: lift
    type: nav2_msgs/action/Spin
    outputs: {serial: result.error_code}
