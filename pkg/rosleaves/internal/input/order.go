package input

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	// replayTime is how long a publisher's stored messages take to follow the first
	// of them, and how far one subscription lags behind another, as a rule.
	replayTime = time.Second
	// matchTime is the longest from a new publisher or subscription to the first stored message.
	matchTime = 10 * time.Second
	// rebootTime is less than a computer takes to reboot, and more than DDS takes to find a node.
	rebootTime = 5 * time.Second
	// doubtTime lets a history that has stalled go on, and `ros2 topic pub --once` leave.
	doubtTime = 5 * time.Second
)

// verdict is what a message is, beside the present value.
type verdict uint8

const (
	news verdict = iota
	// repeat has come before by another subscription, or a later message of its publisher has.
	repeat
	// behind may be stored, and is dated before its publisher's newest. Either that follows, or its clock was set back.
	behind
	// outranked may be stored, and is dated before the present value, which is another publisher's.
	outranked
)

// order tells news from old messages. A feed hears a message once for each
// subscription, and the first on a route may have been stored long ago. That
// holds for a volatile subscription too, on Cyclone.
//
// Dates decide only about those first messages. Since clocks differ between
// computers, and are set back, one that is dated too early is kept in doubt
// until it is clear whether a clock is to blame.
type order struct {
	routes recent[route]
	// newest has each publisher's newest message, as it first arrived.
	newest recent[arrival]
	roster roster
	// present is the message that gave the input its value.
	present arrival
	// lapsed is set once the input has given that value up, so that the same message brings it back.
	lapsed bool

	doubted arrival
	doubt   verdict // news if there is none
}

// admit notes a message, and says what it is.
func (o *order) admit(a arrival) verdict {
	before, found := o.routes.take(func(r route) bool { return r.last.sameRoute(a) })
	if !found {
		before.opened = a.at
	}
	o.routes.add(route{a, before.opened})
	if a.sameRoute(o.doubted) {
		o.doubt = news
	}
	v := o.judge(a, before)
	switch {
	case v == news:
		o.count(a)
	case v == outranked:
		o.noteNewest(a)
		o.doubted, o.doubt = a, v
	case v == behind && o.doubt == outranked:
		return repeat // one doubt is kept, and this kind comes with every history
	case v == behind:
		o.doubted, o.doubt = a, v
	}
	return v
}

func (o *order) count(a arrival) {
	o.noteNewest(a)
	o.present, o.lapsed, o.doubt = a, false, news
}

func (o *order) noteNewest(a arrival) {
	o.newest.take(func(b arrival) bool { return b.Publisher == a.Publisher })
	o.newest.add(a)
}

// judge is given the message's route as it was before.
func (o *order) judge(a arrival, r route) verdict {
	if a.Sent == 0 || a.sameRoute(o.present) || o.lapsed && a.Sent == o.present.Sent {
		return news
	}
	for _, newest := range o.newest {
		if newest.Publisher == a.Publisher && newest.via != a.via && a.Sent <= newest.Sent {
			return o.judgeEcho(a, r, newest)
		}
	}
	switch {
	case !r.mayReplay(a):
		return news
	case slices.ContainsFunc(o.newest, func(b arrival) bool { return b.Sent == a.Sent }):
		return repeat // Cyclone gives a new ID to a publisher that was out of reach
	case a.datedBefore(o.present):
		return outranked
	}
	return news
}

func (r route) mayReplay(a arrival) bool { return a.at-r.opened < replayTime }

// judgeEcho is for a message that is no later than what another subscription has had from its publisher.
func (o *order) judgeEcho(a arrival, r route, newest arrival) verdict {
	switch {
	case a.Sent == newest.Sent:
		// The first copy may have overtaken the present value, which came just before this one.
		if a.at-newest.at < replayTime && a.via == o.present.via && a.Sent > o.present.Sent {
			return news
		}
		return repeat
	case a.Sent < r.last.Sent:
		return news // its clock was set back
	case !newest.via.closed.Load():
		return repeat
	case r.mayReplay(a):
		return behind
	case a.Publisher != o.present.Publisher && a.at-r.opened < matchTime:
		return repeat // a history that had stalled
	}
	return news
}

// review follows the graph. Once the message in doubt is settled, it says whether that counts, or is refused.
func (o *order) review(publishers []ros.Endpoint, now time.Duration) (counts, refused bool) {
	o.roster.update(publishers, now)
	a := o.doubted
	if o.doubt == news || now-a.at < replayTime {
		return false, false
	}
	switch {
	case !o.roster.mayHaveStored(a) || o.doubt == outranked && o.roster.rebooted(o.present.at, a.at):
		counts = true
	case o.doubt == behind && a.via.closed.Load():
		// The rest of the history had no time to follow, and the next subscription brings it again.
	case now-a.at < doubtTime:
		return false, false
	default:
		// If the rest of the history follows even now, it must find no other publisher's value undone.
		counts = o.doubt == behind && a.Publisher == o.present.Publisher
		refused = !counts
	}
	o.doubt = news
	if counts {
		o.count(a)
	}
	return counts, refused
}
