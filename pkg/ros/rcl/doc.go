// Package rcl is the ros.Transport on real DDS.
//
// It needs the build tag `ros` and the flags that scripts/cgo-flags.sh prints.
// Without the tag it holds only an Open that says so.
//
// rclgo makes the node and its endpoints and reads the graph. Messages move
// through rcl directly, because rclgo wants generated types and a wait set:
// here types are found by name, and DDS rings a bell for each arrival.
package rcl
