package monitor

import (
	"context"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// slowSink takes nothing until open is closed.
type slowSink struct {
	open             chan struct{}
	state            recording.State
	events, dropped  uint64
	flushes, notices int
}

func (s *slowSink) Add(r *recording.Record) {
	<-s.open
	s.state.Apply(r)
	s.dropped += r.Dropped
	if r.Dropped == 0 && !r.Restated {
		s.events++
		if r.Kind == journal.KindNotice {
			s.notices++
		}
	}
}

func (s *slowSink) Flush() time.Duration { s.flushes++; return 0 }
func (s *slowSink) Close()               {}

func TestAStuckSinkLosesRoutineEventsAndCatchesUp(t *testing.T) {
	for name, loopAnswers := range map[string]bool{"running": true, "stopping": false} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var truth journal.State
				requests := make(chan func(journal.Snapshot), 1)
				sink := &slowSink{open: make(chan struct{})}
				f := startFeed(sink, func(reply func(journal.Snapshot)) { requests <- reply })
				var pushed uint64
				push := func(event journal.Event) {
					truth.Apply(event)
					f.push(&event)
					pushed++
				}
				tree := monitortest.Flat(100)
				push(monitortest.Load(tree))
				time.Sleep(time.Second)
				tick := journal.Changes{Tree: tree, List: make([]bt.Change, 2)}
				for n := range 2 * feedCapacity / 4 {
					push(monitortest.Flip(tree, n))
					tick.List[0], tick.List[1] = bt.Change{Node: n % 100, Halted: true}, bt.Change{Status: bt.Running}
					f.pushChanges(&tick)
					for _, change := range tick.List {
						truth.Apply(tick.Event(change))
						pushed++
					}
					push(monitortest.Flip(tree, n+1))
				}
				push(journal.Event{Kind: journal.KindNotice, Level: journal.Error})
				close(sink.open)
				reply := <-requests
				if loopAnswers {
					reply(journal.Snapshot{State: truth.Clone()})
					push(monitortest.Change(tree, 1, "SKIPPED", "after the snapshot"))
				}
				close(f.closing)
				<-f.done

				if sink.dropped != feedCapacity || sink.events+sink.dropped != pushed || sink.notices != 1 {
					t.Errorf("of %d events, %d came, with %d notices, and %d were said to be dropped", pushed, sink.events, sink.notices, sink.dropped)
				}
				if loopAnswers && !reflect.DeepEqual(sink.state.State, truth) {
					t.Error("the sink's state differs from the executor's")
				}
			})
		})
	}
}

func TestAFeedWakesOncePerBatchAndNeverWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink := &slowSink{open: make(chan struct{})}
		close(sink.open)
		f := startFeed(sink, nil)
		for range 50 {
			f.push(&journal.Event{Kind: journal.KindNotice})
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Hour)
		close(f.closing)
		<-f.done
		if sink.flushes != 1 || sink.events != 50 {
			t.Errorf("%d events came in %d batches, want 50 in 1", sink.events, sink.flushes)
		}
	})
}

func TestClientsShareSnapshots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taken := 0
		shared := &snapshots{request: func(reply func(journal.Snapshot)) {
			time.Sleep(time.Millisecond)
			taken++
			reply(journal.Snapshot{})
		}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var clients sync.WaitGroup
		for range 50 {
			clients.Go(func() {
				for err := error(nil); err == nil; {
					_, err = shared.take(ctx)
				}
			})
		}
		clients.Wait()
		time.Sleep(time.Second)
		synctest.Wait()
		if taken != 11 {
			t.Errorf("50 clients that never rest caused %d snapshots in a second, want 11", taken)
		}
	})
}
