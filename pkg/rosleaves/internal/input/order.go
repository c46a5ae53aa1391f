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
	// rebootTime is the least that a computer is silent for when it reboots.
	rebootTime = 5 * time.Second
	// lingerTime is a little more than a dead publisher stays in the graph.
	lingerTime = 30 * time.Second
)

// verdict is what a message is, beside the present value.
type verdict uint8

const (
	news verdict = iota
	// repeat has come before by another subscription, or a later message of its publisher has.
	repeat
	// behind is stored, and dated before its publisher's newest. Either that follows, or its clock was set back.
	behind
	// outranked is stored, and dated before the present value, which is another publisher's.
	outranked
)

// order tells news from old messages. A feed hears a message once for each
// subscription, and a latched one also brings what was stored long ago.
//
// Clocks differ between computers, and are set back. So a message that is heard
// as it is sent counts whatever its date. A stored one whose date is too early
// is kept in doubt, until it is clear whether the clock is to blame.
type order struct {
	routes  recent[route]
	senders recent[sender]
	// present is the message that gave the input its value.
	present arrival

	doubted arrival
	doubt   verdict // news if there is none

	// listed is the publishers at the last review. Those at the reviews before and after
	// the present value came are its company; a message's origin does not say which sent it.
	listed, company []ros.Endpoint
	companyKnown    bool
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
	// One doubt is kept, and the history that comes with each new subscription must not displace it.
	if v == behind && o.doubt == outranked && a.at-o.doubted.at <= lingerTime {
		return repeat
	}
	if v == behind || v == outranked {
		o.doubted, o.doubt = a, v
	}
	if v == news || v == outranked {
		o.note(a, v == news)
	}
	return v
}

func (o *order) note(a arrival, counted bool) {
	o.senders.take(func(s sender) bool { return s.Publisher == a.Publisher })
	o.senders.add(sender{a, counted})
	if counted {
		o.present, o.doubt, o.companyKnown = a, news, false
	}
}

// judge is given the message's route as it was before.
func (o *order) judge(a arrival, r route) verdict {
	if a.Sent == 0 || a.sameRoute(o.present) {
		return news
	}
	stored := a.via.latched && a.at-r.opened < replayTime
	for _, newest := range o.senders {
		if newest.Publisher == a.Publisher && newest.via != a.via && a.Sent <= newest.Sent {
			return o.judgeEcho(a, r, newest, stored)
		}
	}
	switch {
	case !stored:
		return news
	case slices.ContainsFunc(o.senders, func(s sender) bool { return s.Sent == a.Sent }):
		return repeat // Cyclone gives a new ID to a publisher that was out of reach
	case a.Sent < o.present.Sent:
		return outranked
	}
	return news
}

// judgeEcho is for a message that is no later than what another subscription has had from its publisher.
func (o *order) judgeEcho(a arrival, r route, newest sender, stored bool) verdict {
	soon := a.at-newest.at < replayTime
	switch {
	case stored && a.Sent < newest.Sent:
		return behind
	case stored:
		return repeat
	case a.Sent < newest.Sent:
		if setBack := a.Sent < r.last.Sent || r.last.Sent == 0 && !soon; setBack {
			return news
		}
	case !newest.counted:
		return news // it was taken for a stored one
	case soon && a.via == o.present.via && a.Sent > o.present.Sent:
		return news // it had overtaken the present value
	}
	return repeat
}

// review follows the graph, and reports whether the message in doubt counts after all.
func (o *order) review(publishers []ros.Endpoint, now time.Duration) bool {
	if !o.companyKnown {
		o.company, o.companyKnown = append(append(o.company[:0], o.listed...), publishers...), true
	}
	o.listed = publishers
	age := now - o.doubted.at
	if o.doubt == news || age < replayTime || age > lingerTime {
		return false
	}
	// One publisher in place of another may have rebooted, with a clock that has no battery.
	rebooted := o.doubted.at-o.present.at > rebootTime && lacksSome(publishers, o.company) && lacksSome(o.company, publishers)
	if o.doubt == outranked && !rebooted {
		return false
	}
	o.note(o.doubted, true)
	return true
}

// lacksSome reports whether any of the others is not in the list.
func lacksSome(list, others []ros.Endpoint) bool {
	return slices.ContainsFunc(others, func(other ros.Endpoint) bool {
		return !slices.ContainsFunc(list, func(p ros.Endpoint) bool { return p.ID == other.ID })
	})
}
