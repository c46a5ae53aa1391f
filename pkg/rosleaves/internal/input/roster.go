package input

import (
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// roster is what the graph has shown of a topic's publishers. It cannot say
// which of them sent a message, since Cyclone names them differently there.
type roster struct {
	members  recent[member]
	reviewed time.Duration
}

type member struct {
	ros.Endpoint
	// It was first listed at first and last at last, with no gap from joined on.
	first, joined, last time.Duration
}

func (r *roster) update(publishers []ros.Endpoint, now time.Duration) {
	for _, p := range publishers {
		m, known := r.members.take(func(m member) bool { return m.ID == p.ID })
		if !known {
			m.first = now
		}
		if !known || m.last < r.reviewed {
			m.joined = now
		}
		m.Endpoint, m.last = p, now
		r.members.add(m)
	}
	r.reviewed = now
}

// mayHaveStored reports whether a latched publisher was newly matched when the message came.
func (r *roster) mayHaveStored(a arrival) bool {
	return slices.ContainsFunc(r.members, func(m member) bool {
		newlyMatched := a.at-max(a.via.made, m.joined) < matchTime && m.last >= a.at-graphPeriod
		// `ros2 topic pub` is latched, but says nothing old in the moment that it stays. Its name may never be known.
		visitor := m.last < r.reviewed && (m.Node == "" || strings.Contains(m.Node, "/_ros2cli_"))
		return m.QoS.Latched && newlyMatched && !visitor
	})
}

// rebooted reports whether a node that had a publisher at one time has just come back with a new one at a later time.
func (r *roster) rebooted(then, now time.Duration) bool {
	return slices.ContainsFunc(r.members, func(old member) bool {
		wasThere := old.Node != "" && old.first <= then+graphPeriod && old.last >= then-graphPeriod
		return wasThere && slices.ContainsFunc(r.members, func(m member) bool {
			return m.Node == old.Node && m.QoS.Latched && m.first > max(then+rebootTime, now-matchTime)
		})
	})
}
