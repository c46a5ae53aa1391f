#!/bin/sh
# Prints the exports that `go build -tags ros` needs under the sourced ROS 2:
#
#   eval "$(scripts/cgo-flags.sh)"
set -eu

if [ -z "${ROS_DISTRO:-}" ] || [ -z "${AMENT_PREFIX_PATH:-}" ]; then
  echo "cgo-flags.sh: source ROS 2 first, such as: source /opt/ros/jazzy/setup.bash" >&2
  exit 1
fi

# The binary refuses to start under another distribution, where it would crash.
cflags="-O2 -Wno-deprecated-declarations -DBT_EXECUTOR_ROS_DISTRO=$ROS_DISTRO"
ldflags=

# Humble has neither the last three packages nor a need for them.
for package in rcl rcl_action rcl_yaml_param_parser rcutils rmw rmw_implementation \
  rosidl_runtime_c rosidl_typesupport_c rosidl_typesupport_interface rosidl_typesupport_introspection_c \
  action_msgs builtin_interfaces unique_identifier_msgs \
  service_msgs type_description_interfaces rosidl_dynamic_typesupport; do
  IFS=:
  for prefix in $AMENT_PREFIX_PATH; do
    [ -d "$prefix/share/$package" ] || continue
    cflags="$cflags \"-I$prefix/include/$package\""
    # The rpath must come before rclgo's own, which is always Humble's.
    case "$ldflags" in
    *"\"-L$prefix/lib\""*) ;;
    *) ldflags="$ldflags \"-L$prefix/lib\" \"-Wl,-rpath=$prefix/lib\"" ;;
    esac
    break
  done
  unset IFS
done

echo "export CGO_ENABLED=1"
echo "export CGO_CFLAGS='$cflags'"
echo "export CGO_LDFLAGS='${ldflags# }'"
