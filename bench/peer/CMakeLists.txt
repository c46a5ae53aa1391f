# The other side of the benchmarks. `go run ./bench` builds what it needs from here,
# against the libraries in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.16)
project(bt_executor_bench C CXX)
set(CMAKE_CXX_STANDARD 17)
option(WITH_ROS "Also build the ROS nodes" OFF)

find_package(behaviortree_cpp REQUIRED)
# A build by colcon and a plain one name the target differently.
if(TARGET BT::behaviortree_cpp)
  link_libraries(BT::behaviortree_cpp)
else()
  link_libraries(behaviortree_cpp::behaviortree_cpp)
endif()
add_executable(engine engine.cpp)

if(WITH_ROS)
  foreach(package ament_cmake behaviortree_ros2 nav2_msgs rclcpp rclcpp_action sensor_msgs std_msgs)
    find_package(${package} REQUIRED)
  endforeach()
  add_executable(node node.cpp)
  ament_target_dependencies(node behaviortree_ros2 nav2_msgs sensor_msgs)
  add_executable(robot robot.cpp)
  ament_target_dependencies(robot nav2_msgs rclcpp rclcpp_action sensor_msgs std_msgs)
endif()
