"""An rclpy client that sends four Spin goals to the action in argv, and prints how each went."""

import sys

import rclpy
from nav2_msgs.action import Spin
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future

SUCCEED, REJECT, ABORT, CANCEL = 1, 2, 3, 10


def wait(node: Node, future: Future) -> Future:
    rclpy.spin_until_future_complete(node, future)
    return future


def try_goal(node: Node, client: ActionClient, target: int) -> str:
    turned: list[float] = []
    sent = client.send_goal_async(
        Spin.Goal(target_yaw=float(target)),
        feedback_callback=lambda message: turned.append(message.feedback.angular_distance_traveled),
    )
    handle = wait(node, sent).result()
    if not handle.accepted:
        return "rejected"
    story = ""
    if target == CANCEL:
        while not turned:
            rclpy.spin_once(node)
        cancelling = wait(node, handle.cancel_goal_async()).result().goals_canceling
        story = f"feedback {turned[0]}, cancelling {len(cancelling)}, "
    reply = wait(node, handle.get_result_async()).result()
    return f"{story}status {reply.status}, result {reply.result.total_elapsed_time.sec}"


def main() -> None:
    rclpy.init(args=[])
    node = rclpy.create_node("client")
    client = ActionClient(node, Spin, sys.argv[1])
    client.wait_for_server()
    # The server being in sight does not mean that it has found this client.
    rclpy.spin_until_future_complete(node, Future(), timeout_sec=1.0)
    for target in (SUCCEED, REJECT, ABORT, CANCEL):
        print(f"{target}: {try_goal(node, client, target)}", flush=True)


if __name__ == "__main__":
    main()
