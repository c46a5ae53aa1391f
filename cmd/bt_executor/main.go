// Command bt_executor runs behavior trees as a ROS 2 node, and checks, tests,
// simulates and replays them without ROS.
package main

import "github.com/bt-executor/bt_executor/pkg/cli"

func main() { cli.Main(nil) }
