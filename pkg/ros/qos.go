package ros

const defaultDepth = 10

// HistoryDepth is Depth, or its default.
func (q QoS) HistoryDepth() int {
	if q.Depth <= 0 {
		return defaultDepth
	}
	return q.Depth
}

// Hears reports whether a subscription with this profile matches a publisher
// that offers the other: it may not ask for more than is offered.
func (q QoS) Hears(offered QoS) bool {
	return (q.BestEffort || !offered.BestEffort) && (!q.Latched || offered.Latched)
}
