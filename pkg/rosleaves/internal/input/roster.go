package input

import (
	"slices"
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

// hasLatched reports whether a latched publisher is listed that joined at the time or later.
func (r *roster) hasLatched(joined time.Duration) bool {
	return slices.ContainsFunc(r.members, func(m member) bool { return m.QoS.Latched && m.last == r.reviewed && m.joined >= joined })
}

// restarted reports whether a node that had a publisher at one time has a new one since a later time.
func (r *roster) restarted(at, since time.Duration) bool {
	return slices.ContainsFunc(r.members, func(old member) bool {
		wasThere := old.Node != "" && old.first <= at+graphPeriod && old.last >= at-graphPeriod
		return wasThere && slices.ContainsFunc(r.members, func(m member) bool { return m.Node == old.Node && m.first > since })
	})
}
