std_msgs/Header header
Pose[] poses
