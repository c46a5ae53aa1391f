// What both nodes are measured against: a battery, and a navigation server that
// drives until it is cancelled. It prints "goal" for each goal, and obeys lines on stdin:
//
//   drain           reports a low battery, and prints "cancel NANOSECONDS" when the cancel arrives
//   swap FILE       sets the node's tree_file, and prints "swapped" when that is answered
//   sensors COUNT   publishes sensor_0, sensor_1 ... at 10 Hz
//   cloud BYTES     publishes a point cloud of that size at 10 Hz
#include <atomic>
#include <chrono>
#include <iostream>
#include <nav2_msgs/action/navigate_to_pose.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>
#include <sensor_msgs/msg/battery_state.hpp>
#include <sensor_msgs/msg/point_cloud2.hpp>
#include <std_msgs/msg/float32.hpp>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using nav2_msgs::action::NavigateToPose;

class Robot : public rclcpp::Node {
 public:
  Robot() : Node("robot") {
    battery_ = create_publisher<sensor_msgs::msg::BatteryState>("battery_state", 10);
    every(1.0s / declare_parameter<int>("battery_rate"), [this] { publishBattery(); });
    every(1.0s / declare_parameter<int>("feedback_rate"), [this] { drive(); });
    server_ = rclcpp_action::create_server<NavigateToPose>(
        this, "navigate_to_pose", [](auto, auto) { return rclcpp_action::GoalResponse::ACCEPT_AND_EXECUTE; },
        [this](auto) { return cancel(); },
        [this](auto goal) {
          goal_ = goal;
          std::cout << "goal" << std::endl;
        });
  }

  void drain() {
    low_ = true;
    drainedAt_ = Clock::now();
    publishBattery();
  }

  void swap(const std::string& file) {
    if (!parameters_) parameters_ = std::make_shared<rclcpp::AsyncParametersClient>(this, "bt_executor");
    parameters_->wait_for_service();
    const auto result = parameters_->set_parameters({rclcpp::Parameter("tree_file", file)}).get().at(0);
    std::cout << (result.successful ? "swapped" : result.reason) << std::endl;
  }

  void sensors(int count) {
    for (int i = 0; i < count; i++) {
      publishOften("sensor_" + std::to_string(i), std_msgs::msg::Float32().set__data(1), [](auto& m) { m.data++; });
    }
  }

  void cloud(int bytes) {
    publishOften("cloud", sensor_msgs::msg::PointCloud2().set__width(bytes / 16).set__data(std::vector<uint8_t>(bytes)),
                 [](auto& m) { m.header.stamp.sec++; });
  }

 private:
  template <class Callback>
  void every(std::chrono::duration<double> period, Callback callback) {
    timers_.push_back(create_wall_timer(period, std::move(callback)));
  }

  // No two messages are the same, since a repeated value costs a node less.
  template <class Message, class Change>
  void publishOften(const std::string& topic, Message first, Change change) {
    every(100ms, [publisher = create_publisher<Message>(topic, 1), message = std::make_shared<Message>(first), change] {
      change(*message);
      publisher->publish(*message);
    });
  }

  // The level differs in every message, as a real one does.
  void publishBattery() {
    const std::lock_guard inOrder(publishing_);
    battery_->publish(sensor_msgs::msg::BatteryState().set__percentage(low_ ? 0.1 : 0.9 - 1e-5 * (++readings_ % 10000)));
  }

  void drive() {
    if (goal_ && goal_->is_executing()) goal_->publish_feedback(std::make_shared<NavigateToPose::Feedback>());
  }

  rclcpp_action::CancelResponse cancel() {
    const std::chrono::nanoseconds taken = Clock::now() - drainedAt_.load();
    if (low_.exchange(false)) std::cout << "cancel " << taken.count() << std::endl;
    // A goal can end as cancelled only once this answer has been given.
    stop_ = create_wall_timer(1ms, [this] {
      stop_->cancel();
      if (goal_->is_canceling()) goal_->canceled(std::make_shared<NavigateToPose::Result>());
      publishBattery();
    });
    return rclcpp_action::CancelResponse::ACCEPT;
  }

  rclcpp::Publisher<sensor_msgs::msg::BatteryState>::SharedPtr battery_;
  rclcpp_action::Server<NavigateToPose>::SharedPtr server_;
  std::shared_ptr<rclcpp_action::ServerGoalHandle<NavigateToPose>> goal_;
  rclcpp::AsyncParametersClient::SharedPtr parameters_;
  std::vector<rclcpp::TimerBase::SharedPtr> timers_;
  rclcpp::TimerBase::SharedPtr stop_;
  std::mutex publishing_;
  long readings_ = 0;
  std::atomic<bool> low_ = false;
  std::atomic<Clock::time_point> drainedAt_;
};

int main(int argc, char** argv) {
  rclcpp::init(argc, argv, rclcpp::InitOptions(), rclcpp::SignalHandlerOptions::None);
  auto robot = std::make_shared<Robot>();
  std::thread spinner([&] { rclcpp::spin(robot); });
  std::cout << "ready" << std::endl;
  for (std::string command, argument; std::cin >> command && std::getline(std::cin, argument);) {
    if (command == "drain") robot->drain();
    if (command == "swap") robot->swap(argument.substr(1));
    if (command == "sensors") robot->sensors(std::stoi(argument));
    if (command == "cloud") robot->cloud(std::stoi(argument));
  }
  rclcpp::shutdown();
  spinner.join();
}
