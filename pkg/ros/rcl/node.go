//go:build ros

package rcl

// #include <stdlib.h>
// #include <rmw/rmw.h>
// #include "shim.h"
import "C"

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// closeLimit bounds Close. Cyclone waits a second for each writer whose reader has died.
const closeLimit = 2 * time.Second

// Node is a ROS node.
type Node struct {
	loop      *ros.Loop
	context   *rclgo.Context
	node      *rclgo.Node
	handle    *C.rcl_node_t
	overrides map[string]any
	endpoints map[address][]*endpoint
	spares    map[address][]*client
	// resolved spares a poll the call to rcl. Names need never repeat, so it is emptied when an endpoint closes.
	resolved map[address]string

	closed atomic.Bool
	// lifecycle is held to make or destroy an endpoint, which rcl cannot do on two threads.
	lifecycle sync.Mutex
	// farewells counts the endpoints that are closed and still have something to send.
	farewells sync.WaitGroup
}

var _ ros.Transport = (*Node)(nil)

// Open starts a node. args is a command line, of which it reads what follows --ros-args.
func Open(loop *ros.Loop, nodeName string, args []string) (*Node, error) {
	if err := checkDistro(C.GoString(C.bt_distro()), os.Getenv("ROS_DISTRO")); err != nil {
		return nil, err
	}
	parsed, err := parseArgs(args)
	if err != nil {
		return nil, fmt.Errorf("ROS arguments: %w", err)
	}
	n := &Node{
		loop:      loop,
		resolved:  map[address]string{},
		endpoints: map[address][]*endpoint{},
		spares:    map[address][]*client{},
	}
	err = tryGo(func() (err error) {
		if err = rclgo.InitLogging(parsed); err != nil {
			return err
		}
		if n.context, err = rclgo.NewContextWithOpts(parsed, nil); err != nil {
			return err
		}
		if n.node, err = n.context.NewNode(nodeName, ""); err != nil {
			n.context.Close()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the ROS node: %w", err)
	}
	n.handle = handleOf[C.rcl_node_t](n.node, "rcl_node_t")
	if n.overrides, err = overrides(n.context, n.Name()); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// checkDistro must come before any call to rcl, whose structs differ between distributions.
func checkDistro(built, sourced string) error {
	if built == "" || built == sourced {
		return nil
	}
	return fmt.Errorf("this binary was built for ROS 2 %s, but ROS_DISTRO is %s: source %[1]s, or build it again",
		built, cmp.Or(sourced, "not set"))
}

// Close sends what is still on its way, and leaves the graph. Call it on the
// loop, or when the loop is not running. It waits two seconds at most.
func (n *Node) Close() {
	if n.closed.Swap(true) {
		return
	}
	for _, e := range slices.Concat(slices.Collect(maps.Values(n.endpoints))...) {
		e.Close()
	}
	for _, spare := range slices.Concat(slices.Collect(maps.Values(n.spares))...) {
		spare.discard()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		n.farewells.Wait()
		_ = tryGo(n.context.Close) // nothing more can be done about it
	}()
	select {
	case <-done:
	case <-time.After(closeLimit):
	}
}

// Loop implements ros.Transport.
func (n *Node) Loop() *ros.Loop { return n.loop }

// Name implements ros.Transport.
func (n *Node) Name() string { return n.node.FullyQualifiedName() }

// Types implements ros.Transport, with the types that are installed.
func (n *Node) Types() ros.Types { return installed }

// Overrides implements ros.Transport.
func (n *Node) Overrides() map[string]any { return n.overrides }

// DiscoveryTime implements ros.Transport.
func (n *Node) DiscoveryTime() time.Duration { return time.Second }

// SlowestDiscovery implements ros.Transport. When a new node misses an
// announcement, Fast DDS repeats it only after 3 s.
func (n *Node) SlowestDiscovery() time.Duration {
	if strings.Contains(C.GoString(C.rmw_get_implementation_identifier()), "cyclone") {
		return n.DiscoveryTime()
	}
	return 5 * time.Second
}

// Domain is the ROS domain that the node is in.
func (n *Node) Domain() int {
	var id C.size_t
	C.rcl_node_get_domain_id(n.handle, &id) // fails only for an invalid node
	return int(id)
}

// LogLevel is what --log-level gives this node: debug, info, warn, error or fatal.
func (n *Node) LogLevel() string {
	level, err := n.node.Logger().EffectiveLevel()
	if err != nil || level == rclgo.LogSeverityUnset {
		return "info"
	}
	return strings.ToLower(level.String())
}

// Resolve implements ros.Transport.
func (n *Node) Resolve(name string) (string, error) { return n.resolve(address{name: name}) }

func (n *Node) resolve(a address) (string, error) {
	if n.closed.Load() {
		return "", errClosed
	}
	if full, ok := n.resolved[a]; ok {
		return full, nil
	}
	name := C.CString(a.name)
	defer C.free(unsafe.Pointer(name))
	var full *C.char
	err := try(func() C.rcl_ret_t {
		return C.rcl_node_resolve_name(n.handle, name, C.rcutils_get_default_allocator(), C.bool(a.service), false, &full)
	})
	defer C.free(unsafe.Pointer(full))
	if err != nil || strings.ContainsRune(a.name, 0) {
		return "", &ros.NameError{Name: a.name}
	}
	n.resolved[a] = C.GoString(full)
	return n.resolved[a], nil
}

// Publishers implements ros.Transport. Fast DDS does not report their depth.
func (n *Node) Publishers(topic string) []ros.Endpoint {
	name, err := n.Resolve(topic)
	if err != nil {
		return nil
	}
	var publishers []ros.Endpoint
	_ = tryGo(func() error { // a graph that cannot be read shows nobody
		infos, err := n.node.GetPublishersInfoByTopic(name, true)
		for _, info := range infos {
			publishers = append(publishers, ros.Endpoint{
				ID:   hex.EncodeToString(info.EndpointGID[:]),
				Node: nodeName(info.NodeNamespace, info.NodeName),
				Type: info.TopicType,
				QoS: ros.QoS{
					BestEffort: info.QosProfile.Reliability == rclgo.ReliabilityBestEffort,
					Latched:    info.QosProfile.Durability == rclgo.DurabilityTransientLocal,
					Depth:      info.QosProfile.Depth,
				},
			})
		}
		return err
	})
	return publishers
}

// nodeName is empty for rmw's placeholders, such as _NODE_NAMESPACE_UNKNOWN_.
func nodeName(namespace, name string) string {
	if !path.IsAbs(namespace) {
		return ""
	}
	return path.Join(namespace, name)
}

// Topics implements ros.Transport.
func (n *Node) Topics() []string {
	if n.closed.Load() {
		return nil
	}
	var topics map[string][]string
	_ = tryGo(func() (err error) { // a graph that cannot be read shows nothing
		topics, err = n.node.GetTopicNamesAndTypes(true)
		return err
	})
	return slices.Sorted(maps.Keys(topics))
}
