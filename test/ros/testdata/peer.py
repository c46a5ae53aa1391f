"""What the rclpy peers share: a test tells them what to do, and they say what they see.

A command is a line on standard input, or an argument. Its first word names a
method do_WORD. A line of output starts with the name of its channel.
"""

import queue
import shlex
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import rclpy
import yaml
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def say(channel: str, *words: object) -> None:
    print(channel, *(str(word).replace("\n", " ") for word in words), flush=True)


class Peer(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name, start_parameter_services=False, enable_rosout=False)
        self.parameters = self.create_client(SetParameters, "bt_executor/set_parameters")

    def obey(self, command: str) -> None:
        verb, *arguments = shlex.split(command)
        getattr(self, "do_" + verb)(*arguments)

    def do_param(self, name: str, value: str) -> None:
        """Set a parameter of the executor, much faster than ros2 param does."""
        self.parameters.wait_for_service()
        parameter = Parameter(name, value=yaml.safe_load(value)).to_parameter_msg()
        call = self.parameters.call_async(SetParameters.Request(parameters=[parameter]))
        call.add_done_callback(lambda done: say("param", done.result().results[0].reason or "set"))

    def run(self) -> None:
        """Serve until standard input ends."""
        commands: queue.SimpleQueue[str] = queue.SimpleQueue()
        ended = Future()

        def obey_all() -> None:
            while not commands.empty():
                if command := commands.get():
                    self.obey(command)
                else:
                    ended.set_result(None)

        bell = self.create_guard_condition(obey_all)

        def read() -> None:
            for line in sys.stdin:
                commands.put(line)
                bell.trigger()
            commands.put("")
            bell.trigger()

        for command in rclpy.utilities.remove_ros_args()[1:]:
            self.obey(command)
        threading.Thread(target=read, daemon=True).start()
        say("ready")
        executor = SingleThreadedExecutor()
        executor.add_node(self)
        while not ended.done():
            executor.spin_once()
        self.destroy_node()


@dataclass
class Goal:
    handle: ServerGoalHandle
    label: str
    result: Future = field(default_factory=Future)


class Server:
    """An action server whose goals run until they are cancelled, or told how to end.

    It takes any number of goals at once, so that an overlap shows in what it says.
    """

    def __init__(
        self,
        node: Node,
        action: Any,
        name: str,
        describe: Callable[[Any], str],
        on_goal: Callable[[Goal], None] = lambda _: None,
    ) -> None:
        self.action, self.describe, self.on_goal = action, describe, on_goal
        self.goals: list[Goal] = []
        # A robot takes a while to stop, and a goal sent too early would arrive in that time.
        self.brake = node.create_timer(0.3, self.stop)
        self.brake.cancel()
        self.server = ActionServer(
            node,
            action,
            name,
            self.execute,
            handle_accepted_callback=self.accept,
            cancel_callback=self.cancel,
            result_timeout=2,
        )

    def find(self, handle: ServerGoalHandle) -> Goal:
        return next(goal for goal in self.goals if goal.handle is handle)

    def accept(self, handle: ServerGoalHandle) -> None:
        goal = Goal(handle, self.describe(handle.request))
        self.goals.append(goal)
        say("goal", "accepted", goal.label)
        handle.execute()

    async def execute(self, handle: ServerGoalHandle) -> Any:
        goal = self.find(handle)
        self.on_goal(goal)
        return await goal.result

    def cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if handle.is_active and not handle.is_cancel_requested:
            say("goal", "cancelling", self.find(handle).label)
            self.brake.reset()
        return CancelResponse.ACCEPT

    def stop(self) -> None:
        self.brake.cancel()
        for goal in [goal for goal in self.goals if goal.handle.is_cancel_requested]:
            self.end(goal, "cancelled")

    def end(self, goal: Goal, outcome: str, **result: object) -> None:
        self.goals.remove(goal)
        say("goal", outcome, goal.label)
        {"succeeded": goal.handle.succeed, "aborted": goal.handle.abort, "cancelled": goal.handle.canceled}[outcome]()
        goal.result.set_result(self.action.Result(**result))
