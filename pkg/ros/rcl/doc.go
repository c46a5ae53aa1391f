// Package rcl is the ros.Transport on real DDS.
//
// It needs the build tag `ros` and the flags that scripts/cgo-flags.sh prints.
// Without the tag it holds only an Open that says so.
package rcl
