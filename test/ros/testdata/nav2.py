"""The servers behind Nav2's default tree, on a robot that can get stuck until it backs up."""

import rclpy
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import BackUp, ComputePathToPose, FollowPath, Spin, Wait
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import Path
from peer import Goal, Peer, Server, say


def describe_plan(goal: ComputePathToPose.Goal) -> str:
    position = goal.goal.pose.position
    return f"plan {position.x:g};{position.y:g} in {goal.goal.header.frame_id} with {goal.planner_id}"


def describe_follow(goal: FollowPath.Goal) -> str:
    return f"follow {goal.path.poses[0].header.frame_id} of {len(goal.path.poses)} poses with {goal.controller_id}"


class Nav2(Peer):
    def __init__(self) -> None:
        super().__init__("nav2")
        self.plans = 0
        self.stuck = False
        self.planner = Server(self, ComputePathToPose, "compute_path_to_pose", describe_plan, self.plan)
        self.controller = Server(self, FollowPath, "follow_path", describe_follow, self.follow)
        self.recoveries = {
            "spin": Server(self, Spin, "spin", lambda goal: f"spin {goal.target_yaw:.2f}", self.recover),
            "wait": Server(self, Wait, "wait", lambda goal: f"wait {goal.time.sec}", self.recover),
            "backup": Server(self, BackUp, "backup", lambda goal: f"backup {goal.target.x:.2f}", self.recover),
        }
        for costmap in ("local", "global"):
            self.serve_clearing(costmap)

    def serve_clearing(self, costmap: str) -> None:
        def clear(_: ClearEntireCostmap.Request, response: ClearEntireCostmap.Response) -> ClearEntireCostmap.Response:
            say("recovery", "clear", costmap)
            return response

        self.create_service(ClearEntireCostmap, f"{costmap}_costmap/clear_entirely_{costmap}_costmap", clear)

    def plan(self, goal: Goal) -> None:
        self.plans += 1
        path = Path(poses=[PoseStamped() for _ in range(20)])
        path.poses[0].header.frame_id = f"path{self.plans}"
        self.planner.end(goal, "succeeded", path=path)

    def follow(self, goal: Goal) -> None:
        # Nav2's controller aborts the goal that a new one preempts.
        for old in self.controller.goals[: self.controller.goals.index(goal)]:
            self.controller.end(old, "aborted")
        if self.stuck:
            self.controller.end(goal, "aborted", error_code=FollowPath.Result.FAILED_TO_MAKE_PROGRESS)

    def recover(self, goal: Goal) -> None:
        say("recovery", goal.label)
        behavior = goal.label.split()[0]
        self.stuck = behavior != "backup"
        self.recoveries[behavior].end(goal, "succeeded")

    def do_get_stuck(self) -> None:
        self.stuck = True

    def do_arrive(self) -> None:
        """Reach the end of the next path, so that no new one is on its way."""
        self.controller.on_goal = self.arrive

    def arrive(self, goal: Goal) -> None:
        self.follow(goal)
        self.controller.end(goal, "succeeded")


if __name__ == "__main__":
    rclpy.init()
    Nav2().run()
