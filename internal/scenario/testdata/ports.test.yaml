name: a key that only a port's default names
tree: <root BTCPP_format="4"><BehaviorTree ID="T"><IsGoalReached/></BehaviorTree></root>
robot: {at: 2;2}
blackboard: {goal: 2;2;0}
steps:
  - expect tree: succeeded
---
name: keys of subtrees
tree: ../../../config/trees/patrol.xml
robot: true
steps:
  - {expect node: Visit B/NavigateToWaypoint, becomes: RUNNING, after: 10s}
  - expect blackboard: {Visit B/waypoint: 4;3;1.57, waypoint: 4;0;0}
  - {expect no blackboard: {Visit B/waypoint: 4;0;0}, for: 1s}
---
name: a service whose name comes from a port
tree: |
  <root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>
    <ClearEntireCostmap service_name="local_costmap/clear"/>
    <ClearEntireCostmap service_name="global_costmap/clear"/>
  </Sequence></BehaviorTree></root>
leaves: nav2.yaml
steps:
  - {expect call: global_costmap/clear, type: nav2_msgs/srv/ClearEntireCostmap}
  - expect tree: succeeded
