#!/bin/bash
# Runs the tests that need ROS on every distribution in /opt/ros and every DDS
# vendor that it has. Each run gets a network of its own with loopback alone, so
# no test can reach a robot. Arguments go to `go test`, such as -race or -run X.
#
# TEST_DISTROS and TEST_RMWS narrow the runs; TEST_PACKAGES names the packages.
set -o pipefail
cd "$(dirname "$0")/.." || exit 1

# ROS is built for the system's Python. CMake would find pyenv's or a virtual
# environment's even at the end of the PATH.
PATH="$(go env GOROOT)/bin:/usr/sbin:/usr/bin:/sbin:/bin"

skip() { printf '\n*** SKIPPED: %s ***\n\n' "$*" >&2; }

# Runs a command in its own network, and with its own /dev/shm, where Fast DDS also talks.
isolated() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(--map-root-user)
  unshare --net --mount "${as_root[@]}" sh -c 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && exec "$@"' sh "$@"
}

# Lists the packages in which the tag adds tests.
packages_with_ros_tests() {
  local format='{{.ImportPath}} {{.TestGoFiles}} {{.XTestGoFiles}}'
  comm -13 <(go list -e -f "$format" ./... | sort) <(go list -e -tags ros -f "$format" ./... | sort) | cut -d' ' -f1
}

# Runs in a subshell, which keeps one distribution's environment from the next.
test_distro() (
  local distro=$1 status=0 ran=0 flags rmw
  shift
  unset AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH ROS_DISTRO
  # shellcheck source=/dev/null
  source "/opt/ros/$distro/setup.bash" || exit 1
  flags=$(scripts/cgo-flags.sh) || exit 1
  eval "$flags"
  # Modules must be fetched now, while there is a network.
  go list -tags ros -deps -test "${packages[@]}" >/dev/null || exit 1
  for rmw in ${TEST_RMWS:-rmw_fastrtps_cpp rmw_cyclonedds_cpp}; do
    if [ ! -e "/opt/ros/$distro/lib/lib$rmw.so" ]; then
      skip "$distro has no $rmw"
      continue
    fi
    echo "=== $distro on $rmw"
    ran=1
    # One package at a time, since they share the network and its names.
    RMW_IMPLEMENTATION=$rmw isolated go test -tags ros -count=1 -p 1 "${packages[@]}" "$@" || status=1
  done
  [ "$ran" = 1 ] || skip "NO TEST RAN ON $distro"
  exit "$status"
)

read -ra distros <<<"${TEST_DISTROS:-$(find /opt/ros/*/setup.bash 2>/dev/null | cut -d/ -f4 | xargs)}"
if [ ${#distros[@]} = 0 ]; then
  skip "ALL ROS TESTS: there is no ROS 2 in /opt/ros"
  exit 0
fi
if ! isolated true; then
  echo "test-ros.sh: cannot make a network namespace; it takes unshare, ip, and root or user namespaces" >&2
  exit 1
fi
read -ra packages <<<"${TEST_PACKAGES:-$(packages_with_ros_tests | xargs)}"

failed=()
for distro in "${distros[@]}"; do
  test_distro "$distro" "$@" || failed+=("$distro")
done
if [ ${#failed[@]} != 0 ]; then
  echo "test-ros.sh: FAILED on ${failed[*]}" >&2
  exit 1
fi
