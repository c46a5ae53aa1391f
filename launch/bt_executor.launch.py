"""Start bt_executor and, with demo:=true, a simulated robot for it to drive."""

import os
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.action import Action
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

PACKAGE = "bt_executor"

# ros2 launch dies on SIGTERM without stopping its nodes, and the robot would
# drive on. With this prefix, from util-linux, Linux tells them when it is gone.
STOP_WITH_LAUNCH = "setpriv --pdeathsig TERM"

# Arguments that set the node's parameter of the same name. One that is not
# given is not passed on, so that it does not override params_file.
TEXT_PARAMETERS = {
    "tree_file": "The XML file to run. With demo:=true, the patrol by default.",
    "tree_id": "The tree to run in that file, if not its main tree.",
    "on_finish": "When the tree ends: stay (the default), restart or exit.",
    "preconditions": "recheck (the default), or on_start as in BehaviorTree.CPP.",
    "monitor_address": "Where to serve the web view; 127.0.0.1:8090 by default.",
}
VALUE_PARAMETERS = {
    "tick_rate": "Ticks per second; 10 by default.",
    "paused": "Load the tree, but do not start it.",
    "use_sim_time": "Follow /clock.",
}
PATH_LIST_PARAMETERS = {
    "leaves_files": "YAML files that add to the built-in leaves, separated by commas.",
    "behavior_trees": "Files or folders of trees for ExecuteTree, separated by commas.",
}
PARAMETERS = TEXT_PARAMETERS | VALUE_PARAMETERS | PATH_LIST_PARAMETERS
# Name, default and description.
ARGUMENTS = [(name, "", description) for name, description in PARAMETERS.items()] + [
    ("params_file", "", "A ROS parameter file. The arguments above override it."),
    ("namespace", "", "The namespace of the node and its topics."),
    ("node_name", PACKAGE, "The node's name."),
    ("log_level", "info", "debug, info, warn or error."),
    ("demo", "false", "Also start a simulated robot."),
]


def path_list(text: str) -> list[str]:
    """Read a.yaml,b.yaml with or without YAML's brackets."""
    items = yaml.safe_load(text) if text.startswith("[") else text.split(",")
    return [os.path.expanduser(str(item).strip()) for item in items] or [""]


def typed_value(text: str) -> bool | int | float | list | str:
    """Read a bool, a number, a [list] or 'quoted text'. YAML would also make 750 of 12:30, and cut "room #4"."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return yaml.safe_load(text) if text.startswith(("[", "'", '"')) else text


def given_parameters(arguments: dict[str, str]) -> dict[str, ParameterValue]:
    parameters = {}
    for name, text in arguments.items():
        if not text:
            continue
        if name in TEXT_PARAMETERS:
            parameters[name] = ParameterValue(os.path.expanduser(text), value_type=str)
        elif name in PATH_LIST_PARAMETERS:
            parameters[name] = ParameterValue(path_list(text))
        elif name in VALUE_PARAMETERS or name.startswith("blackboard."):
            parameters[name] = ParameterValue(typed_value(text))
    return parameters


def warn_of_misspellings(command_line: list[str]) -> None:
    """ros2 launch takes any name in silence. One unlike ours may be for a launch file that includes this one."""
    known = [name for name, _, _ in ARGUMENTS]
    for argument in command_line:
        name = argument.partition(":=")[0]
        if name not in known and (meant := get_close_matches(name, known, n=2)):
            get_logger(PACKAGE).warning(f"{PACKAGE} ignores the argument {name}; did you mean {' or '.join(meant)}?")


def start_nodes(context: LaunchContext) -> list[Action]:
    warn_of_misspellings(context.argv)
    arguments = dict(context.launch_configurations)
    demo = IfCondition(arguments["demo"]).evaluate(context)
    if demo and not arguments["tree_file"]:
        share = Path(get_package_share_directory(PACKAGE))
        arguments["tree_file"] = str(share / "config" / "trees" / "patrol.xml")
    files = [os.path.expanduser(arguments["params_file"])] if arguments["params_file"] else []
    for file in files:
        # launch_ros would only warn, and run the robot on defaults.
        if not os.path.isfile(file):
            raise FileNotFoundError(f"params_file {file} does not exist")

    # A prefix of the user's own, such as a debugger, takes the place of ours.
    prefix = None if arguments.get("launch-prefix") else STOP_WITH_LAUNCH

    # Never respawned: a restart would set going a robot that someone had paused.
    executor = Node(
        package=PACKAGE,
        executable=PACKAGE,
        name=arguments["node_name"],
        namespace=arguments["namespace"],
        parameters=[*files, given_parameters(arguments)],
        ros_arguments=["--log-level", arguments["log_level"]],
        prefix=prefix,
        exec_name=PACKAGE,
        output="screen",
        on_exit=[Shutdown()] if demo else None,
    )
    if not demo:
        return [executor]
    robot = Node(
        package=PACKAGE,
        executable=PACKAGE,
        name="robot",
        namespace=arguments["namespace"],
        arguments=["robot"],
        prefix=prefix,
        exec_name="robot",
        output="screen",
    )
    return [executor, robot]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    # The group keeps our empty defaults from launch files included after this one: Nav2's has a params_file too.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=start_nodes)])])
