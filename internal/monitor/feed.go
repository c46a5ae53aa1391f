package monitor

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	// A feed holds enough for the swap of a 10,000-node tree. Beyond that it
	// drops the nodes' routine changes, and keeps a reserve for all else.
	feedCapacity = 32768
	feedReserve  = 4096
	feedUrgent   = feedCapacity / 8
	chunkSize    = 128
	// batchDelay is how long events gather before the feed's goroutine takes them.
	batchDelay = 100 * time.Millisecond
)

// sink is where a feed's events go. It may be slow.
type sink interface {
	// Add must copy what it keeps.
	Add(*recording.Record)
	// Flush ends a batch. A result above zero asks for another call after that time.
	Flush() time.Duration
	Close()
}

// chunk is a piece of the queue, which so grows without copying on the loop:
// some events, then the state after a gap, if there was one.
type chunk struct {
	entries []entry
	changes []bt.Change
	dropped uint64
	resumed *journal.Snapshot
}

// entry is an event, or stands for the chunk's next few changes and gives their time, date and tree.
type entry struct {
	journal.Event
	changes int
}

var chunks = sync.Pool{New: func() any { return &chunk{entries: make([]entry, 0, chunkSize)} }}

// feed carries events from the loop to a sink on a goroutine of its own.
type feed struct {
	sink     sink
	snapshot func(func(journal.Snapshot))
	// alarm wakes the goroutine. The first event of a batch sets it, so that the
	// loop wakes no thread, and an idle feed has no timer running.
	alarm         *time.Timer
	closing, done chan struct{}
	droppedInAll  atomic.Uint64
	last          recording.Record // the latest that the sink has had

	mu     sync.Mutex
	queue  []*chunk
	length int // events in the queue
	// dropped counts the events of a gap that is still open.
	dropped        uint64
	awaitsSnapshot bool
}

func startFeed(to sink, snapshot func(func(journal.Snapshot))) *feed {
	f := &feed{
		sink: to, snapshot: snapshot, alarm: time.NewTimer(batchDelay),
		closing: make(chan struct{}), done: make(chan struct{}),
	}
	go f.run()
	return f
}

func (f *feed) push(event *journal.Event) {
	limit := feedCapacity
	if event.Kind != journal.KindNode || event.Level != journal.Detail {
		limit += feedReserve
	}
	f.mu.Lock()
	if f.length < limit {
		tail := f.tail()
		tail.entries = append(tail.entries, entry{Event: *event})
		f.grow(1)
	} else {
		f.dropped++
		f.droppedInAll.Add(1)
	}
	f.mu.Unlock()
}

// pushChanges copies a tick's changes as they are. They become events on the feed's goroutine.
func (f *feed) pushChanges(c *journal.Changes) {
	f.mu.Lock()
	fits := f.length+len(c.List) <= feedCapacity
	if fits && len(c.List) > 0 {
		tail := f.tail()
		tail.entries = append(tail.entries, entry{journal.Event{Time: c.Time, Date: c.Date, Tree: c.Tree}, len(c.List)})
		tail.changes = append(tail.changes, c.List...)
		f.grow(len(c.List))
	}
	f.mu.Unlock()
	if !fits {
		for _, change := range c.List {
			event := c.Event(change)
			f.push(&event)
		}
	}
}

// grow counts new events, and does not let a flood wait for the batch's delay. The caller holds the lock.
func (f *feed) grow(events int) {
	if f.length < feedUrgent && f.length+events >= feedUrgent {
		f.alarm.Reset(0)
	}
	f.length += events
}

// tail returns a chunk with room, at the end of the queue. The caller holds the lock.
func (f *feed) tail() *chunk {
	if len(f.queue) == 0 {
		f.alarm.Reset(batchDelay)
	} else if last := f.queue[len(f.queue)-1]; len(last.entries) < chunkSize && len(last.changes) < 8*chunkSize && last.resumed == nil {
		return last
	}
	fresh := chunks.Get().(*chunk)
	f.queue = append(f.queue, fresh)
	return fresh
}

// closeGap runs on the loop, so the snapshot lands exactly between the events that it holds and the later ones.
func (f *feed) closeGap(snapshot journal.Snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	tail := f.tail()
	tail.dropped, tail.resumed = f.dropped, &snapshot
	f.dropped, f.awaitsSnapshot = 0, false
}

func (f *feed) run() {
	defer close(f.done)
	defer f.alarm.Stop()
	var again <-chan time.Time
	for {
		select {
		case <-f.alarm.C:
		case <-again:
		case <-f.closing:
			f.finish()
			return
		}
		if f.drain() {
			f.snapshot(f.closeGap)
		}
		again = nil
		if wait := f.sink.Flush(); wait > 0 {
			again = time.After(wait)
		}
	}
}

// drain hands the queue to the sink, and reports whether a new gap needs a snapshot.
func (f *feed) drain() (newGap bool) {
	f.mu.Lock()
	batch := f.queue
	newGap = f.dropped > 0 && !f.awaitsSnapshot
	f.queue, f.length, f.awaitsSnapshot = nil, 0, f.dropped > 0
	f.mu.Unlock()

	for _, c := range batch {
		f.deliver(c)
		clear(c.entries)
		*c = chunk{entries: c.entries[:0], changes: c.changes[:0]}
		chunks.Put(c)
	}
	return newGap
}

func (f *feed) deliver(c *chunk) {
	changes := c.changes
	for i := range c.entries {
		e := &c.entries[i]
		if e.changes == 0 {
			f.last.Event = e.Event
			f.sink.Add(&f.last)
		}
		moment := journal.Changes{Time: e.Time, Date: e.Date, Tree: e.Tree}
		for _, change := range changes[:e.changes] {
			f.last.Event = moment.Event(change)
			f.sink.Add(&f.last)
		}
		changes = changes[e.changes:]
	}
	if c.resumed != nil {
		f.addGap(c.dropped, c.resumed)
	}
}

func (f *feed) addGap(dropped uint64, resumed *journal.Snapshot) {
	date := f.last.Date.Add(resumed.Time - f.last.Time)
	f.sink.Add(new(recording.Gap(dropped, "they came faster than they could be handled", resumed.Time, date)))
	state := recording.StateOf(*resumed, date)
	for _, record := range state.Restate() {
		f.sink.Add(&record)
	}
}

// finish cannot ask for a snapshot, because the loop may have stopped.
func (f *feed) finish() {
	f.drain()
	f.mu.Lock()
	dropped := f.dropped
	f.mu.Unlock()
	if dropped > 0 {
		f.addGap(dropped, &journal.Snapshot{Time: f.last.Time})
	}
	f.sink.Close()
}
