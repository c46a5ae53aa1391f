cmake_minimum_required(VERSION 3.16)
project(bt_executor)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_program(GO go HINTS /usr/local/go/bin)
if(NOT GO)
  message(FATAL_ERROR "bt_executor needs Go 1.27 or later on the PATH: see https://go.dev/doc/install")
endif()

# Listed by name, because msgs/ also holds the field lists of standard types.
set(INTERFACES "${CMAKE_CURRENT_SOURCE_DIR}/msgs/bt_executor")
rosidl_generate_interfaces(${PROJECT_NAME}
  "${INTERFACES}:action/ExecuteTree.action"
  "${INTERFACES}:msg/Change.msg"
  "${INTERFACES}:msg/Changes.msg"
  "${INTERFACES}:msg/NodeStatus.msg"
  "${INTERFACES}:msg/TreeStatus.msg"
  "${INTERFACES}:srv/GetTrees.srv"
  DEPENDENCIES builtin_interfaces)

# Always run: Go's own cache knows what is out of date.
set(BINARY "${CMAKE_CURRENT_BINARY_DIR}/bin/bt_executor")
add_custom_target(executable ALL
  COMMAND sh -ec [[flags=$(sh scripts/cgo-flags.sh); eval "$flags"; exec "$@"]] sh
    "${GO}" build -tags ros -trimpath -o "${BINARY}" ./cmd/bt_executor
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)

install(PROGRAMS "${BINARY}" scripts/cgo-flags.sh DESTINATION lib/${PROJECT_NAME})
# On the PATH too, for check, test, sim and replay.
install(PROGRAMS "${BINARY}" DESTINATION bin)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME}
  PATTERN "*.go" EXCLUDE
  PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
