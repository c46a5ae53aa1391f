package input

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	// replayTime is how long a publisher's stored messages take to follow the first
	// of them, and how far one subscription may lag behind another.
	replayTime = time.Second
	// manyRoutes bounds the routes that are remembered, since publishers come and go.
	manyRoutes = 64
)

// arrival is how a message reached a feed.
type arrival struct {
	ros.Origin
	via conduit
	// at is on the loop's steady time.
	at time.Duration
}

// conduit stands for a subscription, which keeps each publisher's messages in order.
type conduit struct {
	serial  int
	latched bool
}

// route is the way from one publisher through one subscription.
type route struct {
	publisher ros.PublisherID
	via       conduit
	opened    time.Duration
	// leads is set if the publisher's last message that counted came this way.
	// That was sent at sent, by its clock, and arrived at arrived, by ours.
	leads   bool
	sent    int64
	arrived time.Duration
	// behind, if not 0, is the date of the last stored message, which is before that one's.
	behind int64
}

// order tells news from old messages. A feed hears a message once for each
// subscription, and a latched one also brings what was stored long ago.
//
// Clocks differ between computers, and are set back. So only a message that
// may have been stored is compared with another publisher's by its date.
type order struct {
	routes []*route // the last one used is last
	latest *route   // of the last message that counted
	// outranked is set once a message was refused only for another publisher's date.
	outranked bool
	// publishers is the graph's last list that was not empty.
	publishers []ros.Endpoint
}

// admit reports whether the message is news, and notes it.
func (o *order) admit(a arrival) bool {
	r := o.routeOf(a)
	r.behind = 0
	if r != o.latest && a.Sent != 0 && o.isOld(a, r) {
		return false
	}
	if lead := o.leadOf(r.publisher); lead != nil {
		lead.leads = false
	}
	r.leads, r.sent, r.arrived, o.latest = true, a.Sent, a.at, r
	return true
}

func (o *order) isOld(a arrival, r *route) bool {
	stored := a.via.latched && a.at-r.opened < replayTime
	if lead := o.leadOf(r.publisher); lead != nil && lead != r && a.Sent <= lead.sent && (stored || a.at-lead.arrived < replayTime) {
		if stored && a.Sent < lead.sent {
			r.behind = a.Sent
		}
		return true
	}
	if !stored || o.latest == nil || a.Sent > o.latest.sent {
		return false
	}
	o.outranked = true
	return true
}

func (o *order) leadOf(publisher ros.PublisherID) *route {
	for _, r := range slices.Backward(o.routes) {
		if r.leads && r.publisher == publisher {
			return r
		}
	}
	return nil
}

func (o *order) routeOf(a arrival) *route {
	var r *route
	if i := slices.IndexFunc(o.routes, func(r *route) bool { return r.publisher == a.Publisher && r.via == a.via }); i >= 0 {
		r = o.routes[i]
		o.routes = slices.Delete(o.routes, i, i+1)
	} else {
		r = &route{publisher: a.Publisher, via: a.via, opened: a.at}
		o.routes = o.routes[max(0, len(o.routes)+1-manyRoutes):]
	}
	o.routes = append(o.routes, r)
	return r
}

// review forgets the dates of a clock that may have been set back. It reports
// whether they made it refuse a stored message, which is then needed again.
func (o *order) review(publishers []ros.Endpoint, now time.Duration) (again bool) {
	if len(publishers) == 0 {
		return false
	}
	stayed := func(p ros.Endpoint) bool {
		return slices.ContainsFunc(o.publishers, func(old ros.Endpoint) bool { return old.ID == p.ID })
	}
	// All may be new after the reboot of a computer whose clock has no battery. A message that has just come is theirs.
	if len(o.publishers) > 0 && !slices.ContainsFunc(publishers, stayed) && o.latest != nil && now-o.latest.arrived >= replayTime {
		again, o.latest, o.outranked = o.outranked, nil, false
	}
	o.publishers = publishers
	for _, r := range o.routes {
		if r.behind != 0 && now-r.opened >= replayTime {
			// A publisher stores its last message, so this one is later than the one that counted.
			if lead := o.leadOf(r.publisher); lead != nil {
				lead.sent = min(lead.sent, r.behind-1)
			}
			again, r.behind = true, 0
		}
	}
	return again
}
