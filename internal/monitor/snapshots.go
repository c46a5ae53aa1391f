package monitor

import (
	"context"
	"sync"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// snapshotSpacing bounds how often HTTP clients, however many, can interrupt the loop.
const snapshotSpacing = 100 * time.Millisecond

// snapshots shares one snapshot among all who ask at about the same time.
type snapshots struct {
	request func(func(journal.Snapshot))

	mu       sync.Mutex
	next     *answer // asked for, and not yet given
	earliest time.Time
}

type answer struct {
	ready    chan struct{}
	snapshot journal.Snapshot
}

// take returns a snapshot that is no older than the call. It must not be changed.
func (s *snapshots) take(ctx context.Context) (*journal.Snapshot, error) {
	s.mu.Lock()
	if s.next == nil {
		s.next = &answer{ready: make(chan struct{})}
		time.AfterFunc(time.Until(s.earliest), func() { s.request(s.deliver) })
	}
	next := s.next
	s.mu.Unlock()
	select {
	case <-next.ready:
		return &next.snapshot, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// deliver runs on the loop, the only place where an object that a Go leaf put
// on the blackboard, and may still change, can be read.
func (s *snapshots) deliver(snapshot journal.Snapshot) {
	entries := make([]journal.Entry, len(snapshot.Blackboard))
	for i, entry := range snapshot.Blackboard {
		entries[i] = journal.Entry{Key: entry.Key, Value: recording.Abridge(entry.Value)}
	}
	snapshot.Blackboard = entries

	s.mu.Lock()
	defer s.mu.Unlock()
	s.next.snapshot = snapshot
	close(s.next.ready)
	s.next, s.earliest = nil, time.Now().Add(snapshotSpacing)
}
