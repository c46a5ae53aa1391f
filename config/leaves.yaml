# yaml-language-server: $schema=leaves.schema.json
#
# The leaves that every tree can use, for a stock Nav2 robot. To change one, give
# its name and the keys that differ in a file of your own (docs/leaves.md).

default_frame: map

inputs:
  battery_level:
    description: The charge, from 0 to 1.
    topic: battery_state
    type: sensor_msgs/msg/BatteryState
    value: msg.percentage
    valid: value >= 0 && value <= 1
    # On a scale of 0 to 100 the last percent would pass for a full battery.
    wrong_scale: value > 1.5 && value <= 100
    hint: >-
      if this battery reports 0 to 100, put this in a file named in leaves_files:
      inputs: {battery_level: {value: msg.percentage / 100}}
    max_age: 9.5s
  is_charging:
    description: Whether the robot is on its charger.
    same_topic_as: battery_level
    value: msg.power_supply_status in [POWER_SUPPLY_STATUS_CHARGING, POWER_SUPPLY_STATUS_FULL]

  # AMCL publishes a pose only while the robot moves, so the pose has no max_age.
  # The transform, which it repeats with every scan, shows that it is alive.
  localization_covariance:
    description: The localizer's 6 by 6 covariance, row by row.
    topic: amcl_pose
    type: geometry_msgs/msg/PoseWithCovarianceStamped
    value: msg.pose.covariance
  map_to_odom:
    description: The localizer's transform.
    tf: {parent: map, child: odom}
    max_age: 3s
  is_localized:
    description: Whether the localizer is alive and sure of the pose.
    value: >-
      known(map_to_odom) &&
      localization_covariance[0] <= MAX_POSITION_VARIANCE &&
      localization_covariance[7] <= MAX_POSITION_VARIANCE &&
      localization_covariance[35] <= MAX_YAW_VARIANCE
  pose_in_map:
    description: Where the robot is.
    tf: {parent: map, child: base_link}
    max_age: 3s

  link_quality:
    description: The quality of the link to the base, from 0 to 1.
    topic: link_quality
    type: std_msgs/msg/Float32
    value: msg.data
    valid: value >= 0 && value <= 1
    max_age: 3s
  obstacle_ahead:
    description: Metres to the nearest obstacle within 30 degrees of straight ahead.
    topic: scan
    type: sensor_msgs/msg/LaserScan
    value: nearest_ahead(msg, pi / 6)
    max_age: 2s
  emergency:
    description: Whether someone has raised an emergency.
    topic: emergency
    type: std_msgs/msg/Bool
    value: msg.data
    initial: false

# AMCL starts from RViz's estimate, with 0.25 m² and 0.07 rad²; that must pass.
constants:
  MAX_POSITION_VARIANCE: 0.5
  MAX_YAW_VARIANCE: 0.3

conditions:
  IsBatteryOK:
    description: The charge is at least min_level and, once it was low, has come back to resume_level.
    ports:
      min_level: {type: float, default: 0.2}
      resume_level: {type: float, default: 0, description: At least 0.05 above min_level is always needed.}
    when: battery_level >= min_level
    recover: battery_level >= max(resume_level, min(min_level + 0.05, 1))
    when_unknown: failure
  IsCharging:
    description: The battery is charging or full.
    when: is_charging
    when_unknown: failure
  IsLocalized:
    description: The localizer is alive, and its covariance is within limits.
    when: is_localized
    when_unknown: failure
  IsCommActive:
    description: The link is at least min_quality, and was heard from lately.
    ports:
      min_quality: {type: float, default: 0.3}
    when: link_quality >= min_quality
    recover: link_quality >= min(min_quality + 0.05, 1)
    debounce: 2s
    when_unknown: failure
  IsPathClear:
    description: Nothing is nearer than safe_distance ahead.
    ports:
      safe_distance: {type: float, default: 0.5}
    when: obstacle_ahead >= safe_distance
    when_unknown: failure
  IsGoalReached:
    description: The robot is within tolerance of goal.
    ports:
      goal: {type: pose, default: "{goal}"}
      tolerance: {type: float, default: 0.25}
    when: distance(pose_in_map, goal) <= tolerance
    when_unknown: failure
  EmergencyDetected:
    description: Someone has raised an emergency.
    when: emergency
    when_unknown: success

actions:
  NavigateToWaypoint:
    description: Drives to a pose.
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    group: base
    ports:
      waypoint: {type: pose}
    goal: {pose: waypoint}
    outputs:
      distance_left: feedback?.distance_remaining
  ReturnToBase:
    description: Drives to the base.
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    group: base
    ports:
      waypoint: {type: pose, default: 0;0;0}
    goal: {pose: waypoint}
    outputs:
      distance_left: feedback?.distance_remaining
  ScanArea:
    description: Turns once on the spot.
    action: spin
    type: nav2_msgs/action/Spin
    group: base
    ports:
      angle: {type: float, default: 6.283185, description: In radians.}
      time_allowance: {type: duration, default: 60}
    goal: {target_yaw: angle, time_allowance: time_allowance}
  FollowWaypoints:
    description: Stops at each waypoint in turn, and fails if it misses one.
    action: follow_waypoints
    type: nav2_msgs/action/FollowWaypoints
    group: base
    ports:
      waypoints: {type: poses}
    goal: {poses: waypoints}
    success: len(result.missed_waypoints) == 0
    outputs:
      current_waypoint: feedback.current_waypoint
      missed_count: len(result.missed_waypoints)
  NavigateThroughPoses:
    description: Drives through the poses without stopping.
    action: navigate_through_poses
    type: nav2_msgs/action/NavigateThroughPoses
    group: base
    ports:
      goals: {type: poses}
    goal: {poses: goals}
    outputs:
      distance_left: feedback?.distance_remaining
  DockRobot:
    description: Docks at dock_id, or else at dock_pose. Not in Humble's Nav2.
    action: dock_robot
    type: nav2_msgs/action/DockRobot
    group: base
    ports:
      dock_id: {type: string, optional: true}
      dock_pose: {type: pose, optional: true}
      use_dock_id: {type: bool, optional: true}
      dock_type: {type: string, optional: true}
      max_staging_time: {type: duration, optional: true}
      navigate_to_staging_pose: {type: bool, optional: true}
    goal:
      use_dock_id: use_dock_id ?? (known(dock_id) || !known(dock_pose))
      dock_id: dock_id
      dock_pose: dock_pose
      dock_type: dock_type
      max_staging_time: max_staging_time
      navigate_to_staging_pose: navigate_to_staging_pose
    success: result.success
  UndockRobot:
    description: Leaves the dock. Not in Humble's Nav2.
    action: undock_robot
    type: nav2_msgs/action/UndockRobot
    group: base
    ports:
      dock_type: {type: string, optional: true}
      max_undocking_time: {type: duration, optional: true}
    goal: {dock_type: dock_type, max_undocking_time: max_undocking_time}
    success: result.success
