package action

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// goalID names a goal. Ours say who sent the goal and what it moves, so that
// after a crash the status topic alone tells the next run what to clean up:
//
//	bytes  0-4   hash of the node's full name
//	bytes  5-7   hash of the group
//	bytes  8-11  the run
//	bytes 12-15  a serial number
type goalID [16]byte

// groupTag stands for a group. If two groups shared one, they would only wait for each other.
type groupTag [3]byte

func tagOf(group string) groupTag {
	sum := sha256.Sum256([]byte(group))
	return groupTag(sum[:])
}

// idOf reads the goal_id field of m.
func idOf(m ros.Message) goalID { return goalID(m["goal_id"].(ros.Message)["uuid"].([]uint8)) }

func (id goalID) message() ros.Message { return ros.Message{"uuid": id[:]} }
func (id goalID) String() string       { return hex.EncodeToString(id[:]) }
func (id goalID) group() groupTag      { return groupTag(id[5:8]) }

// idSource never gives an id twice: a second goal with one id kills Humble's rclcpp servers.
type idSource struct {
	node   [5]byte
	run    [4]byte
	serial uint32
}

func newIDSource(node string, seed uint64) idSource {
	if seed == 0 {
		seed = rand.Uint64()
	}
	nodeSum := sha256.Sum256([]byte(node))
	runSum := sha256.Sum256(binary.BigEndian.AppendUint64(nil, seed))
	return idSource{node: [5]byte(nodeSum[:]), run: [4]byte(runSum[:])}
}

func (s *idSource) next(group groupTag) (id goalID) {
	s.serial++
	copy(id[0:], s.node[:])
	copy(id[5:], group[:])
	copy(id[8:], s.run[:])
	binary.BigEndian.PutUint32(id[12:], s.serial)
	return id
}

func (s *idSource) fromThisNode(id goalID) bool { return [5]byte(id[:]) == s.node }
func (s *idSource) fromThisRun(id goalID) bool  { return [4]byte(id[8:]) == s.run }
