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
	// doubtTime lets a publisher that only came to say one thing leave again.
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
	o.present, o.doubt = a, news
}

func (o *order) noteNewest(a arrival) {
	o.newest.take(func(b arrival) bool { return b.Publisher == a.Publisher })
	o.newest.add(a)
}

// judge is given the message's route as it was before.
func (o *order) judge(a arrival, r route) verdict {
	if a.Sent == 0 || a.sameRoute(o.present) {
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
		if a.at-newest.at < replayTime && a.via == o.present.via && a.Sent > o.present.Sent && !r.mayReplay(a) {
			return news
		}
		return repeat
	case a.Sent < r.last.Sent:
		return news // its clock was set back
	case !newest.via.closed.Load():
		return repeat
	case r.mayReplay(a):
		return behind
	}
	return news
}

// review follows the graph. Once the message in doubt is settled, it says whether that counts, or is refused.
func (o *order) review(publishers []ros.Endpoint, now time.Duration) (counts, refused bool) {
	o.roster.update(publishers, now)
	a := o.doubted
	switch {
	case o.doubt == news || now-a.at < replayTime:
	case o.doubt == behind && a.via.closed.Load():
		o.doubt = news // the rest of the history had no time to follow
	case o.doubt == behind || !o.mayBeStored(a) || o.roster.restarted(o.present.at, o.present.at+rebootTime):
		o.count(a)
		return true, false
	case now-a.at >= doubtTime:
		o.doubt = news
		return false, true
	}
	return false, false
}

// mayBeStored reports whether a latched publisher was newly matched when the message came, and is still there.
func (o *order) mayBeStored(a arrival) bool {
	if a.at-a.via.made < matchTime {
		return o.roster.hasLatched(0)
	}
	return o.roster.hasLatched(a.at - matchTime)
}
