"""An rclpy server of nav2_msgs/action/Spin that misbehaves on request.

A goal's target_yaw says what becomes of it. Each step is printed as
"WHAT TARGET_YAW", for the test to follow.
"""

import argparse
import os
import time

import rclpy
from nav2_msgs.action import Spin
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor

# Any other target runs until it is cancelled.
SUCCEED, REJECT, ABORT, ACCEPT_LATE, REFUSE_TWICE, STOP_SLOWLY = range(1, 7)

refusals = 0


def say(what: str, goal: Spin.Goal) -> None:
    os.write(1, f"{what} {goal.target_yaw:.0f}\n".encode())


def on_goal(goal: Spin.Goal) -> GoalResponse:
    say("received", goal)
    if goal.target_yaw == ACCEPT_LATE:
        time.sleep(2)
    return GoalResponse.REJECT if goal.target_yaw == REJECT else GoalResponse.ACCEPT


def on_cancel(handle: ServerGoalHandle) -> CancelResponse:
    global refusals
    if handle.request.target_yaw == REFUSE_TWICE and refusals < 2:
        refusals += 1
        say("refused", handle.request)
        return CancelResponse.REJECT
    return CancelResponse.ACCEPT


def execute(handle: ServerGoalHandle) -> Spin.Result:
    goal = handle.request
    say("started", goal)
    steps = 0
    while not handle.is_cancel_requested and not (goal.target_yaw in (SUCCEED, ABORT) and steps == 5):
        handle.publish_feedback(Spin.Feedback(angular_distance_traveled=0.5))
        time.sleep(0.05)
        steps += 1
    if handle.is_cancel_requested:
        time.sleep(1 if goal.target_yaw == STOP_SLOWLY else 0)
        say("cancelled", goal)
        handle.canceled()
    elif goal.target_yaw == ABORT:
        handle.abort()
    else:
        handle.succeed()
    result = Spin.Result()
    result.total_elapsed_time.sec = 7
    return result


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("actions", nargs="+")
    actions = parser.parse_args().actions
    rclpy.init(args=[])
    node = rclpy.create_node(f"server_{os.getpid()}")
    for action in actions:
        ActionServer(
            node,
            Spin,
            action,
            execute_callback=execute,
            goal_callback=on_goal,
            cancel_callback=on_cancel,
            callback_group=ReentrantCallbackGroup(),
        )
    rclpy.spin(node, MultiThreadedExecutor(num_threads=8))


if __name__ == "__main__":
    main()
