package monitor

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	// A feed holds enough for the swap of a 10,000-node tree. Beyond that it
	// drops the nodes' routine changes, and keeps a reserve for all else.
	feedCapacity = 32768
	feedReserve  = 4096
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
	events  []journal.Event
	dropped uint64
	resumed *journal.Snapshot
}

var chunks = sync.Pool{New: func() any { return &chunk{events: make([]journal.Event, 0, chunkSize)} }}

// feed carries events from the loop to a sink on a goroutine of its own.
type feed struct {
	sink     sink
	snapshot func(func(journal.Snapshot))
	// alarm wakes the goroutine. The first event of a batch sets it, so that the
	// loop wakes no thread, and an idle feed has no timer running.
	alarm         *time.Timer
	closing, done chan struct{}
	droppedInAll  atomic.Uint64
	last          journal.Event // the latest that the sink has had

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
		tail.events = append(tail.events, *event)
		if f.length++; f.length == feedCapacity/8 {
			f.alarm.Reset(0)
		}
	} else {
		f.dropped++
		f.droppedInAll.Add(1)
	}
	f.mu.Unlock()
}

// tail returns a chunk with room, at the end of the queue. The caller holds the lock.
func (f *feed) tail() *chunk {
	if len(f.queue) == 0 {
		f.alarm.Reset(batchDelay)
	} else if last := f.queue[len(f.queue)-1]; len(last.events) < chunkSize && last.resumed == nil {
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

	var record recording.Record
	for _, c := range batch {
		for i := range c.events {
			record.Event = c.events[i]
			f.sink.Add(&record)
		}
		if len(c.events) > 0 {
			f.last = record.Event
		}
		if c.resumed != nil {
			f.addGap(c.dropped, c.resumed)
		}
		clear(c.events)
		*c = chunk{events: c.events[:0]}
		chunks.Put(c)
	}
	return newGap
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
