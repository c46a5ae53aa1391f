package input

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// arrival is how a message reached a feed.
type arrival struct {
	ros.Origin
	via *conduit
	// at is on the loop's steady time, and date on this computer's wall clock, as Sent is on the sender's.
	at   time.Duration
	date int64
}

// conduit stands for one of a feed's subscriptions.
type conduit struct {
	made   time.Duration
	closed atomic.Bool
}

// sameRoute reports whether both came from one publisher through one subscription. DDS keeps those in order.
func (a arrival) sameRoute(b arrival) bool { return a.Publisher == b.Publisher && a.via == b.via }

// datedBefore reports whether a was sent before b, by the senders' clocks, and
// this computer's does not say otherwise. A date from an unset clock says nothing.
func (a arrival) datedBefore(b arrival) bool {
	const year = int64(365 * 24 * time.Hour)
	sentSince := b.date < a.Sent && a.Sent < a.date+int64(replayTime)
	return a.Sent < b.Sent && !sentSince && b.Sent-a.Sent < year
}

// route is what has come from one publisher through one subscription.
type route struct {
	last   arrival
	opened time.Duration // when the first message came
}

// mostRecent bounds what is remembered of publishers and subscriptions, since they come and go.
const mostRecent = 64

// recent is a short list with the entry that was used last at its end.
type recent[T any] []T

// take removes and returns the entry that matches.
func (r *recent[T]) take(matches func(T) bool) (entry T, found bool) {
	if i := slices.IndexFunc(*r, matches); i >= 0 {
		entry, found = (*r)[i], true
		*r = slices.Delete(*r, i, i+1)
	}
	return entry, found
}

func (r *recent[T]) add(entry T) {
	if len(*r) == mostRecent {
		*r = slices.Delete(*r, 0, 1)
	}
	*r = append(*r, entry)
}
