# yaml-language-server: $schema=leaves.schema.json
#
# Nav2's own leaves, with their names, ports and defaults, so that Nav2's trees
# run unchanged (docs/nav2.md). A ? marks a field that Humble's interfaces lack.

actions:
  ComputePathToPose:
    action: "{server_name}"
    type: nav2_msgs/action/ComputePathToPose
    ports:
      goal: {type: pose}
      start: {type: pose, optional: true}
      use_start: {type: bool, optional: true}
      planner_id: {type: string, optional: true}
      server_name: {type: string, default: compute_path_to_pose}
      server_timeout: &ignored {type: any, optional: true, description: Accepted and ignored.}
    goal:
      goal: goal
      start: start
      use_start: use_start ?? known(start)
      planner_id: planner_id
    outputs:
      path: result.path
      error_code_id: result?.error_code ?? 0
  ComputePathThroughPoses:
    action: "{server_name}"
    type: nav2_msgs/action/ComputePathThroughPoses
    ports:
      goals: {type: poses}
      start: {type: pose, optional: true}
      planner_id: {type: string, optional: true}
      server_name: {type: string, default: compute_path_through_poses}
      server_timeout: *ignored
    goal:
      goals: goals
      start: start
      use_start: known(start)
      planner_id: planner_id
    outputs:
      path: result.path
      error_code_id: result?.error_code ?? 0
  SmoothPath:
    action: "{server_name}"
    type: nav2_msgs/action/SmoothPath
    ports:
      unsmoothed_path: {type: nav_msgs/msg/Path}
      max_smoothing_duration: {type: duration, default: 3}
      check_for_collisions: {type: bool, default: false}
      smoother_id: {type: string, optional: true}
      server_name: {type: string, default: smooth_path}
      server_timeout: *ignored
    goal:
      path: unsmoothed_path
      max_smoothing_duration: max_smoothing_duration
      check_for_collisions: check_for_collisions
      smoother_id: smoother_id
    outputs:
      smoothed_path: result.path
      smoothing_duration: seconds(result.smoothing_duration)
      was_completed: result.was_completed
      error_code_id: result?.error_code ?? 0
  ComputeRoute:
    action: "{server_name}"
    type: nav2_msgs/action/ComputeRoute
    ports:
      start_id: {type: int, optional: true}
      goal_id: {type: int, optional: true}
      start: {type: pose, optional: true}
      goal: {type: pose, optional: true}
      use_start: {type: bool, default: false}
      use_poses: {type: bool, default: false}
      server_name: {type: string, default: compute_route}
      server_timeout: *ignored
    goal:
      start_id: start_id
      goal_id: goal_id
      start: start
      goal: goal
      use_start: use_start
      use_poses: use_poses
    outputs:
      route: result.route
      path: result.path
      planning_time: result.planning_time
      error_code_id: result?.error_code ?? 0
  ComputeAndTrackRoute:
    action: "{server_name}"
    type: nav2_msgs/action/ComputeAndTrackRoute
    update_goal: true
    ports:
      start_id: {type: int, optional: true}
      goal_id: {type: int, optional: true}
      start: {type: pose, optional: true}
      goal: {type: pose, optional: true}
      use_start: {type: bool, default: false}
      use_poses: {type: bool, default: false}
      server_name: {type: string, default: compute_and_track_route}
      server_timeout: *ignored
    goal:
      start_id: start_id
      goal_id: goal_id
      start: start
      goal: goal
      use_start: use_start
      use_poses: use_poses
    outputs:
      last_node_id: feedback.last_node_id
      next_node_id: feedback.next_node_id
      current_edge_id: feedback.current_edge_id
      route: feedback.route
      path: feedback.path
      rerouted: feedback.rerouted
      execution_duration: result.execution_duration
      error_code_id: result?.error_code ?? 0
  FollowPath:
    action: "{server_name}"
    type: nav2_msgs/action/FollowPath
    group: base
    update_goal: true
    ports:
      path: {type: nav_msgs/msg/Path}
      controller_id: {type: string, optional: true}
      goal_checker_id: {type: string, optional: true}
      progress_checker_id: {type: string, optional: true}
      server_name: {type: string, default: follow_path}
      server_timeout: *ignored
    goal:
      path: path
      controller_id: controller_id
      goal_checker_id: goal_checker_id
      progress_checker_id?: progress_checker_id
    outputs:
      error_code_id: result?.error_code ?? 0
  NavigateToPose:
    action: "{server_name}"
    type: nav2_msgs/action/NavigateToPose
    group: base
    ports:
      goal: {type: pose}
      behavior_tree: {type: string, optional: true}
      server_name: {type: string, default: navigate_to_pose}
      server_timeout: *ignored
    goal:
      pose: goal
      behavior_tree: behavior_tree
    outputs:
      error_code_id: result?.error_code ?? 0
  Spin:
    action: "{server_name}"
    type: nav2_msgs/action/Spin
    group: base
    unrepeatable: true
    ports:
      spin_dist: {type: float, default: 1.57}
      time_allowance: {type: duration, default: 10}
      is_recovery: *ignored
      server_name: {type: string, default: spin}
      server_timeout: *ignored
    goal:
      target_yaw: spin_dist
      time_allowance: time_allowance
    outputs:
      error_code_id: result?.error_code ?? 0
  BackUp:
    action: "{server_name}"
    type: nav2_msgs/action/BackUp
    group: base
    unrepeatable: true
    ports:
      backup_dist: {type: float, default: 0.15}
      backup_speed: {type: float, default: 0.025}
      time_allowance: {type: duration, default: 10}
      server_name: {type: string, default: backup}
      server_timeout: *ignored
    goal:
      target.x: backup_dist
      speed: backup_speed
      time_allowance: time_allowance
    outputs:
      error_code_id: result?.error_code ?? 0
  DriveOnHeading:
    action: "{server_name}"
    type: nav2_msgs/action/DriveOnHeading
    group: base
    unrepeatable: true
    ports:
      dist_to_travel: {type: float, default: 0.15}
      speed: {type: float, default: 0.025}
      time_allowance: {type: duration, default: 10}
      server_name: {type: string, default: drive_on_heading}
      server_timeout: *ignored
    goal:
      target.x: dist_to_travel
      speed: speed
      time_allowance: time_allowance
    outputs:
      error_code_id: result?.error_code ?? 0
  Wait:
    action: "{server_name}"
    type: nav2_msgs/action/Wait
    ports:
      wait_duration: {type: duration, default: 1}
      server_name: {type: string, default: wait}
      server_timeout: *ignored
    goal:
      time: wait_duration
  AssistedTeleop:
    action: "{server_name}"
    type: nav2_msgs/action/AssistedTeleop
    group: base
    ports:
      time_allowance: {type: duration, default: 10}
      is_recovery: *ignored
      server_name: {type: string, default: assisted_teleop}
      server_timeout: *ignored
    goal:
      time_allowance: time_allowance
    outputs:
      error_code_id: result?.error_code ?? 0

  # These three are in leaves.yaml, and gain the rest of Nav2's ports here.
  NavigateThroughPoses:
    action: "{server_name}"
    ports:
      behavior_tree: {type: string, optional: true}
      server_name: {type: string, default: navigate_through_poses}
      server_timeout: *ignored
    goal:
      behavior_tree: behavior_tree
    outputs:
      error_code_id: result?.error_code ?? 0
  DockRobot:
    action: "{server_name}"
    ports:
      server_name: {type: string, default: dock_robot}
      server_timeout: *ignored
    outputs:
      success: result.success
      num_retries: result.num_retries
      error_code_id: result?.error_code ?? 0
  UndockRobot:
    action: "{server_name}"
    ports:
      server_name: {type: string, default: undock_robot}
      server_timeout: *ignored
    outputs:
      success: result.success
      error_code_id: result?.error_code ?? 0

cancels:
  CancelControl:
    action: "{server_name}"
    type: nav2_msgs/action/FollowPath
    ports: {server_name: {type: string, default: follow_path}, server_timeout: *ignored}
  CancelSpin:
    action: "{server_name}"
    type: nav2_msgs/action/Spin
    ports: {server_name: {type: string, default: spin}, server_timeout: *ignored}
  CancelBackUp:
    action: "{server_name}"
    type: nav2_msgs/action/BackUp
    ports: {server_name: {type: string, default: backup}, server_timeout: *ignored}
  CancelDriveOnHeading:
    action: "{server_name}"
    type: nav2_msgs/action/DriveOnHeading
    ports: {server_name: {type: string, default: drive_on_heading}, server_timeout: *ignored}
  CancelAssistedTeleop:
    action: "{server_name}"
    type: nav2_msgs/action/AssistedTeleop
    ports: {server_name: {type: string, default: assisted_teleop}, server_timeout: *ignored}
  CancelWait:
    action: "{server_name}"
    type: nav2_msgs/action/Wait
    ports: {server_name: {type: string, default: wait}, server_timeout: *ignored}
  CancelComputeAndTrackRoute:
    action: "{server_name}"
    type: nav2_msgs/action/ComputeAndTrackRoute
    ports: {server_name: {type: string, default: compute_and_track_route}, server_timeout: *ignored}

services:
  ClearEntireCostmap:
    service: "{service_name}"
    type: nav2_msgs/srv/ClearEntireCostmap
    ports:
      service_name: {type: string}
      server_timeout: *ignored
  ClearCostmapExceptRegion:
    service: "{service_name}"
    type: nav2_msgs/srv/ClearCostmapExceptRegion
    ports:
      reset_distance: {type: float, default: 1}
      service_name: {type: string}
      server_timeout: *ignored
    request: {reset_distance: reset_distance}
  ClearCostmapAroundRobot:
    service: "{service_name}"
    type: nav2_msgs/srv/ClearCostmapAroundRobot
    ports:
      reset_distance: {type: float, default: 1}
      service_name: {type: string}
      server_timeout: *ignored
    request: {reset_distance: reset_distance}
  ClearCostmapAroundPose:
    service: "{service_name}"
    type: nav2_msgs/srv/ClearCostmapAroundPose
    ports:
      pose: {type: pose}
      reset_distance: {type: float, default: 1}
      service_name: {type: string}
      server_timeout: *ignored
    request: {pose: pose, reset_distance: reset_distance}
  ReinitializeGlobalLocalization:
    service: "{service_name}"
    type: std_srvs/srv/Empty
    ports:
      service_name: {type: string, default: reinitialize_global_localization}
      server_timeout: *ignored
  IsPathValid:
    service: is_path_valid
    type: nav2_msgs/srv/IsPathValid
    ports:
      path: {type: nav_msgs/msg/Path, optional: true}
      server_timeout: *ignored
    request: {path: path}
    success: known(path) && response.is_valid

conditions:
  PlannerSelector:
    topic: "{topic_name}"
    type: std_msgs/msg/String
    ports:
      topic_name: {type: string, default: planner_selector}
      default_planner: {type: string, default: ""}
    when: (msg.data ?? default_planner) != ""
    outputs:
      selected_planner: msg.data ?? default_planner
  ControllerSelector:
    topic: "{topic_name}"
    type: std_msgs/msg/String
    ports:
      topic_name: {type: string, default: controller_selector}
      default_controller: {type: string, default: ""}
    when: (msg.data ?? default_controller) != ""
    outputs:
      selected_controller: msg.data ?? default_controller
  SmootherSelector:
    topic: "{topic_name}"
    type: std_msgs/msg/String
    ports:
      topic_name: {type: string, default: smoother_selector}
      default_smoother: {type: string, default: ""}
    when: (msg.data ?? default_smoother) != ""
    outputs:
      selected_smoother: msg.data ?? default_smoother
  GoalCheckerSelector:
    topic: "{topic_name}"
    type: std_msgs/msg/String
    ports:
      topic_name: {type: string, default: goal_checker_selector}
      default_goal_checker: {type: string, default: ""}
    when: (msg.data ?? default_goal_checker) != ""
    outputs:
      selected_goal_checker: msg.data ?? default_goal_checker
  ProgressCheckerSelector:
    topic: "{topic_name}"
    type: std_msgs/msg/String
    ports:
      topic_name: {type: string, default: progress_checker_selector}
      default_progress_checker: {type: string, default: ""}
    when: (msg.data ?? default_progress_checker) != ""
    outputs:
      selected_progress_checker: msg.data ?? default_progress_checker

  # The codes stand for an unknown error, a timeout, and no way being found.
  WouldAPlannerRecoveryHelp:
    ports: &error_code
      error_code: {type: int, optional: true}
      error_codes_to_check: *ignored
    when: (error_code ?? 0) in [200, 207, 208, 300, 307, 308]
  WouldAControllerRecoveryHelp:
    ports: *error_code
    when: (error_code ?? 0) in [100, 104, 105, 106]
  WouldASmootherRecoveryHelp:
    ports: *error_code
    when: (error_code ?? 0) in [500, 502, 503, 504]
  AreErrorCodesPresent:
    ports:
      <<: *error_code
      error_codes_to_check: {type: ints}
    when: known(error_code) && error_code in error_codes_to_check
    when_unknown: failure

  GoalUpdated:
    description: The goal changed while this branch was running.
    ports: &goals
      goal: {type: any, default: "{goal}", optional: true}
      goals: {type: any, default: "{goals}", optional: true}
    when: not entering() && (changed(goal) || changed(goals))
  GlobalUpdatedGoal:
    description: The goal changed since this node last ran.
    ports: *goals
    when: changed(goal) || changed(goals)

  GoalReached:
    ports:
      goal: {type: pose, default: "{goal}"}
    when: distance(pose_in_map, goal) <= 0.25
    when_unknown: failure
  ArePosesNear:
    ports:
      ref_pose: {type: pose}
      target_pose: {type: pose}
      tolerance: {type: float, default: 0.5}
    when: distance(ref_pose, target_pose) <= tolerance
  InitialPoseReceived:
    ports:
      initial_pose_received: {type: bool, default: "{initial_pose_received}", optional: true}
    when: initial_pose_received ?? false

  IsBatteryLow:
    topic: "{battery_topic}"
    type: sensor_msgs/msg/BatteryState
    max_age: 9.5s
    ports:
      min_battery: {type: float}
      is_voltage: {type: bool, default: false}
      battery_topic: &battery_topic {type: string, default: /battery_status}
    # A percentage on another scale than min_battery's would never be low.
    when: >-
      is_voltage ? msg.voltage <= min_battery || msg.voltage == inf
      : msg.percentage <= min_battery || msg.percentage > (min_battery <= 1 ? 1.5 : 150)
    when_unknown: success
  IsBatteryCharging:
    topic: "{battery_topic}"
    type: sensor_msgs/msg/BatteryState
    max_age: 9.5s
    ports: {battery_topic: *battery_topic}
    when: msg.power_supply_status == POWER_SUPPLY_STATUS_CHARGING
    when_unknown: failure

  # Nav2 calls these actions. They answer at once, so here they are conditions with outputs.
  GetCurrentPose:
    when: known(pose_in_map)
    outputs: {current_pose: pose_in_map}
  GetPoseFromPath:
    ports:
      path: {type: nav_msgs/msg/Path}
      index: {type: int, default: 0, description: Negative ones count from the end.}
    when: index < len(path.poses) && index >= -len(path.poses)
    outputs:
      pose: >-
        let chosen = path.poses[index];
        chosen.header.frame_id == "" ? {header: path.header, pose: chosen.pose} : chosen
  ConcatenatePaths:
    ports:
      input_path1: {type: nav_msgs/msg/Path}
      input_path2: {type: nav_msgs/msg/Path}
    when: len(input_path1.poses) + len(input_path2.poses) > 0
    outputs:
      output_path: >-
        {header: len(input_path1.poses) > 0 ? input_path1.header : input_path2.header,
        poses: concat(input_path1.poses, input_path2.poses)}
  RemovePassedGoals:
    description: Drops the leading goals that are within radius of the robot, but never the last.
    ports:
      input_goals: {type: poses}
      radius: {type: float, default: 0.5}
    when: known(map(input_goals, distance(#, pose_in_map)))
    outputs:
      output_goals: >-
        let ahead = findIndex(input_goals, distance(#, pose_in_map) > radius);
        input_goals[(ahead ?? -1):]
