// A BehaviorTree.ROS2 node with the two leaves of the benchmark's drive. It takes
// bt_executor's parameters tree_file and tick_rate, and has no logger.
#include <behaviortree_ros2/bt_action_node.hpp>
#include <behaviortree_ros2/bt_topic_sub_node.hpp>
#include <chrono>
#include <cstdio>
#include <nav2_msgs/action/navigate_to_pose.hpp>
#include <sensor_msgs/msg/battery_state.hpp>
#include <thread>

using BT::NodeStatus;
using nav2_msgs::action::NavigateToPose;
using sensor_msgs::msg::BatteryState;

struct IsBatteryOK : BT::RosTopicSubNode<BatteryState> {
  IsBatteryOK(const std::string& name, const BT::NodeConfig& config, const BT::RosNodeParams& params)
      : RosTopicSubNode(name, config, params) {}
  static BT::PortsList providedPorts() { return providedBasicPorts({BT::InputPort<double>("min_level")}); }
  bool latchLastMessage() const override { return true; }
  NodeStatus onTick(const std::shared_ptr<BatteryState>& battery) override {
    return battery && battery->percentage >= getInput<double>("min_level").value() ? NodeStatus::SUCCESS : NodeStatus::FAILURE;
  }
};

struct NavigateToWaypoint : BT::RosActionNode<NavigateToPose> {
  NavigateToWaypoint(const std::string& name, const BT::NodeConfig& config, const BT::RosNodeParams& params)
      : RosActionNode(name, config, params) {}
  static BT::PortsList providedPorts() { return providedBasicPorts({BT::InputPort<std::vector<double>>("waypoint")}); }
  bool setGoal(Goal& goal) override {
    const auto waypoint = getInput<std::vector<double>>("waypoint").value();
    goal.pose.header.frame_id = "map";
    goal.pose.pose.position.x = waypoint.at(0);
    goal.pose.pose.position.y = waypoint.at(1);
    return true;
  }
  NodeStatus onResultReceived(const WrappedResult&) override { return NodeStatus::SUCCESS; }
  NodeStatus onFailure(BT::ActionNodeErrorCode) override { return NodeStatus::FAILURE; }
};

using Clock = std::chrono::system_clock;
static Clock::time_point tickBegan;

// The twin of the leaf in ../stamped.
static NodeStatus stamp(BT::TreeNode&) {
  static long ticks;
  std::printf("%ld\n", std::chrono::nanoseconds(tickBegan.time_since_epoch()).count());
  if (++ticks % 64 == 0) std::fflush(stdout);
  return NodeStatus::SUCCESS;
}

int main(int argc, char** argv) {
  rclcpp::init(argc, argv);
  auto node = std::make_shared<rclcpp::Node>("bt_executor");
  const std::chrono::nanoseconds period(long(1e9 / node->declare_parameter<int>("tick_rate")));

  BT::BehaviorTreeFactory factory;
  factory.registerNodeType<IsBatteryOK>("IsBatteryOK", BT::RosNodeParams(node, "battery_state"));
  BT::RosNodeParams navigation(node, "navigate_to_pose");
  navigation.wait_for_server_timeout = std::chrono::seconds(10);
  factory.registerNodeType<NavigateToWaypoint>("NavigateToWaypoint", navigation);
  factory.registerSimpleCondition("Stamp", stamp);
  BT::Tree tree = factory.createTreeFromFile(node->declare_parameter<std::string>("tree_file"));

  // A fixed grid that drops missed ticks, like ours. tickWhileRunning would drift, and so be later.
  // It lies grid_phase after the multiples of the period, so that a stamp shows how late its tick was.
  const std::chrono::nanoseconds phase(node->declare_parameter<int>("grid_phase", 0));
  while (rclcpp::ok()) {
    tickBegan = Clock::now();
    tree.tickExactlyOnce();
    std::this_thread::sleep_until(tickBegan - (tickBegan.time_since_epoch() - phase) % period + period);
  }
}
