package input

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// manySenders bounds what is remembered of publishers and subscriptions, since they come and go.
const manySenders = 64

// arrival is how a message reached a feed.
type arrival struct {
	ros.Origin
	via conduit
	// at is on the loop's steady time.
	at time.Duration
}

// conduit stands for one of a feed's subscriptions.
type conduit struct {
	serial  int
	latched bool
}

// sameRoute reports whether both came from one publisher through one subscription. DDS keeps those in order.
func (a arrival) sameRoute(b arrival) bool { return a.Publisher == b.Publisher && a.via == b.via }

// route is what has come from one publisher through one subscription.
type route struct {
	last   arrival
	opened time.Duration // when the first message came
}

// sender is the newest message of one publisher, as it first arrived.
type sender struct {
	arrival
	// counted is set if it became the input's value.
	counted bool
}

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
	if len(*r) == manySenders {
		*r = slices.Delete(*r, 0, 1)
	}
	*r = append(*r, entry)
}
