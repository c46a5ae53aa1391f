# docker build --build-arg ROS_DISTRO=humble -t bt_executor .
# docker run --rm -it --network host --ipc host bt_executor ros2 launch bt_executor bt_executor.launch.py demo:=true
ARG ROS_DISTRO=jazzy

FROM golang:1.27 AS go

FROM ros:${ROS_DISTRO}-ros-base AS build
SHELL ["/bin/bash", "-c"]
COPY --from=go /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH
WORKDIR /workspace/src/bt_executor
COPY go.mod go.sum ./
RUN go mod download
COPY . .
WORKDIR /workspace
RUN source "/opt/ros/${ROS_DISTRO}/setup.bash" \
    && colcon build --merge-install --install-base /opt/bt_executor

FROM ros:${ROS_DISTRO}-ros-core
# ROS's repository keeps only the newest version of a package, so none can be pinned.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        "ros-${ROS_DISTRO}-nav2-msgs" "ros-${ROS_DISTRO}-tf2-msgs" "ros-${ROS_DISTRO}-rmw-cyclonedds-cpp" \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/bt_executor /opt/bt_executor
ENV PATH=/opt/bt_executor/lib/bt_executor:$PATH
# ros2 launch passes SIGINT on to the node, which then cancels its goals. It does not do so for SIGTERM.
STOPSIGNAL SIGINT
ENTRYPOINT ["/bin/bash", "-c", "source /opt/bt_executor/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "bt_executor", "bt_executor.launch.py"]
