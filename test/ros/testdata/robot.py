"""A parked Nav2 robot, as the built-in leaves see it."""

import rclpy
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped, Twist
from nav2_msgs.action import NavigateToPose, Spin
from peer import LATCHED, Peer, Server, say
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float32, Header
from tf2_msgs.msg import TFMessage

QOS = {"reliable": QoSProfile(depth=10), "best_effort": qos_profile_sensor_data, "latched": LATCHED}


def describe_drive(goal: NavigateToPose.Goal) -> str:
    position = goal.pose.pose.position
    return f"drive {position.x:g};{position.y:g}"


class Robot(Peer):
    def __init__(self) -> None:
        super().__init__("robot")
        self.servers = [
            Server(self, NavigateToPose, "navigate_to_pose", describe_drive),
            Server(self, Spin, "spin", lambda _: "spin"),
        ]
        self.batteries: dict[str, Publisher] = {}
        self.levels: dict[str, float] = {}
        self.frames = {"odom": "map", "base_link": "odom"}
        self.simulated: Time | None = None
        self.tf = self.create_publisher(TFMessage, "/tf", 10)
        self.clock = self.create_publisher(Clock, "/clock", 10)
        self.link = self.create_publisher(Float32, "link_quality", 10)
        self.emergency = self.create_publisher(Bool, "emergency", LATCHED)
        self.do_emergency("false")
        self.create_subscription(Twist, "cmd_vel", lambda twist: say("cmd_vel", twist.linear.x), 10)
        # Like AMCL on a robot that stands still, it gives its pose once.
        self.pose = self.create_publisher(PoseWithCovarianceStamped, "amcl_pose", LATCHED)
        self.pose.publish(PoseWithCovarianceStamped(header=Header(frame_id="map")))
        self.create_timer(0.2, self.report)

    def report(self) -> None:
        stamp = (self.get_clock().now() if self.simulated is None else self.simulated).to_msg()
        if self.simulated is not None:
            self.clock.publish(Clock(clock=stamp))
        for child, parent in self.frames.items():
            transform = TransformStamped(header=Header(stamp=stamp, frame_id=parent), child_frame_id=child)
            self.tf.publish(TFMessage(transforms=[transform]))
        self.link.publish(Float32(data=1.0))
        for qos, level in self.levels.items():
            self.batteries[qos].publish(BatteryState(percentage=level))

    def do_battery(self, qos: str, level: str) -> None:
        """Report a level, or "silent", on the publisher with this QoS. A latched one says it once."""
        if qos not in self.batteries:
            self.batteries[qos] = self.create_publisher(BatteryState, "battery_state", QOS[qos])
        if level == "silent":
            del self.levels[qos]
        elif qos == "latched":
            self.batteries[qos].publish(BatteryState(percentage=float(level)))
        else:
            self.levels[qos] = float(level)

    def do_localizer(self, state: str) -> None:
        if state == "dead":
            del self.frames["odom"]
        else:
            self.frames["odom"] = "map"

    def do_emergency(self, raised: str) -> None:
        self.emergency.publish(Bool(data=raised == "true"))

    def do_clock(self, seconds: str) -> None:
        """Be a simulator that is paused at this time."""
        self.simulated = Time(nanoseconds=round(float(seconds) * 1e9))

    def do_stop_in(self, seconds: str) -> None:
        for server in self.servers:
            server.brake.timer_period_ns = int(float(seconds) * 1e9)

    def do_end(self, outcome: str) -> None:
        for server in self.servers:
            for goal in list(server.goals):
                server.end(goal, outcome)


if __name__ == "__main__":
    rclpy.init()
    Robot().run()
