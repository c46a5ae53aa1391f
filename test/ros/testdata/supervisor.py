"""What watches the executor and gives it work."""

import importlib
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from bt_executor.msg import Changes, TreeStatus
from diagnostic_msgs.msg import DiagnosticArray
from peer import LATCHED, Peer, say
from rcl_interfaces.msg import Log
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future

OUTCOMES = {
    GoalStatus.STATUS_SUCCEEDED: "succeeded",
    GoalStatus.STATUS_CANCELED: "cancelled",
    GoalStatus.STATUS_ABORTED: "aborted",
}


def say_status(status: TreeStatus) -> None:
    say("status", status.phase, status.tree_id, status.tree_file, list(status.running))


def say_changes(batch: Changes) -> None:
    for change in batch.changes:
        say("change", change.kind, change.name, change.status, change.reason)


def say_diagnostics(report: DiagnosticArray) -> None:
    for status in report.status:
        values = {pair.key: pair.value for pair in status.values}
        say("diagnostic", ord(status.level), status.name, "|", status.message, "|", values)


class Supervisor(Peer):
    def do_watch(self) -> None:
        history = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(Changes, "bt_executor/changes", say_changes, 100)
        self.create_subscription(TreeStatus, "bt_executor/status", say_status, LATCHED)
        self.create_subscription(DiagnosticArray, "/diagnostics", say_diagnostics, 10)
        self.create_subscription(Log, "/rosout", lambda log: say("rosout", log.level, log.name, log.msg), history)

    def do_use(self, package: str, action_name: str) -> None:
        self.execute_tree = importlib.import_module(package + ".action").ExecuteTree
        self.executions = ActionClient(self, self.execute_tree, action_name)

    def do_list(self, package: str, service_name: str) -> None:
        get_trees = importlib.import_module(package + ".srv").GetTrees
        client = self.create_client(get_trees, service_name)
        client.wait_for_service()
        call = client.call_async(get_trees.Request())
        call.add_done_callback(lambda done: say("trees", *done.result().tree_ids))

    def do_execute(self, tree: str, payload: str = "") -> None:
        def say_result(done: Future) -> None:
            result = done.result().result
            say("result", tree, OUTCOMES[done.result().status], result.node_status.status, result.return_message)

        def accepted(done: Future) -> None:
            self.execution: Any = done.result()
            self.execution.get_result_async().add_done_callback(say_result)
            say("accepted", tree)

        self.executions.wait_for_server()
        goal = self.execute_tree.Goal(target_tree=tree, payload=payload)
        sent = self.executions.send_goal_async(goal, lambda news: say("feedback", tree, news.feedback.message))
        sent.add_done_callback(accepted)

    def do_cancel(self) -> None:
        self.execution.cancel_goal_async()


if __name__ == "__main__":
    rclpy.init()
    Supervisor("supervisor").run()
