// Package msgs embeds interface definitions, so that trees can be checked and
// simulated where ROS is not installed: the node's own, and the field lists of
// common standard types as they are in Jazzy.
package msgs

import "embed"

// Files holds the definitions as <package>/<msg, srv or action>/<file>.
//
//go:embed */msg/*.msg */srv/*.srv */action/*.action
var Files embed.FS
