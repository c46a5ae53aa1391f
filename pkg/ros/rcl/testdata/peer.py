"""An rclpy node that sends back what it is given, for each type named as an argument.

The topic in/X comes back on out/X, and the service or action X answers with the
fields of its request. Each value that arrives is also printed as Python sees it,
which shows a mistake that the other side makes in both directions alike.
"""

import json
import struct
import sys
from collections.abc import Iterator
from typing import Any

import rclpy
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rosidl_runtime_py.utilities import get_interface


def leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if hasattr(value, "get_fields_and_field_types"):
        for name in value.get_fields_and_field_types():
            yield from leaves(f"{path}.{name}", getattr(value, name))
    elif isinstance(value, str):
        yield path, value
    elif isinstance(value, bytes):
        yield path, str(value[0])
    elif isinstance(value, float):
        yield path, struct.pack(">d", value).hex()
    elif isinstance(value, int):
        yield path, str(value).lower()
    else:
        items = value.tolist() if hasattr(value, "tolist") else value
        for i, item in enumerate(items):
            yield from leaves(f"{path}[{i}]", item)


def report(message: Any) -> Any:
    print(json.dumps(dict(leaves("", message))), flush=True)
    return message


def mirror(source: Any, target: Any) -> Any:
    for name in target.get_fields_and_field_types():
        # Fibonacci alone has no field that its goal shares.
        setattr(target, name, [source.order] if name == "sequence" else getattr(source, name))
    return target


def echo(node: Node, type_name: str) -> None:
    _, kind, name = type_name.split("/")
    interface = get_interface(type_name)

    def execute(goal: ServerGoalHandle) -> Any:
        goal.publish_feedback(mirror(report(goal.request), interface.Feedback()))
        goal.succeed()
        return mirror(goal.request, interface.Result())

    if kind == "msg":
        out = node.create_publisher(interface, f"out/{name}", 10)
        node.create_subscription(interface, f"in/{name}", lambda m: out.publish(report(m)), 10)
    elif kind == "srv":
        node.create_service(interface, name, lambda request, reply: mirror(report(request), reply))
    else:
        ActionServer(node, interface, name, execute)


def main() -> None:
    rclpy.init(args=[])
    node = Node("peer", start_parameter_services=False)
    for type_name in sys.argv[1:]:
        echo(node, type_name)
    try:
        rclpy.spin(node)
    except (KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        node.destroy_node()


if __name__ == "__main__":
    main()
