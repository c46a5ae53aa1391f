# A starting point for params_file:=. The values are the defaults; docs/running.md explains each.
/**/bt_executor:
  ros__parameters:
    tree_file: ""
    tree_id: ""
    tick_rate: 10.0
    on_finish: stay
    paused: false
    preconditions: recheck
    monitor_address: 127.0.0.1:8090
    # leaves_files: [/path/to/robot.yaml]
    # blackboard:
    #   goal: "2;1;0"
