package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
)

// claimPatience lets a run that is shutting down end its goals and leave the graph.
const claimPatience = 6 * time.Second

// claimName keeps a second node of this name and domain from running on this computer, where it
// would take the first one's goals for those of a crashed run, and cancel them. The graph cannot
// tell, since a killed node stays in it for seconds. An abstract socket ends with its process.
func claimName(domain int, name string, console io.Writer) (release func(), err error) {
	address := fmt.Sprintf("@bt_executor/%d/%x", domain, sha256.Sum256([]byte(name)))
	deadline := time.Now().Add(claimPatience)
	for first := true; time.Now().Before(deadline); first = false {
		socket, err := net.ListenPacket("unixgram", address)
		switch {
		case err == nil:
			return func() { socket.Close() }, nil
		case !errors.Is(err, syscall.EADDRINUSE):
			// A sandbox that forbids such sockets must not keep a crashed run's goals alive.
			return func() {}, nil
		case first:
			fmt.Fprintf(console, "waiting for another %s on this computer to end\n", name)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil, fmt.Errorf("%s already runs on this computer, in ROS domain %d, and two would cancel each other's goals; "+
		"stop it, or give this one another name (node_name:=NAME, or -r __node:=NAME)", name, domain)
}
