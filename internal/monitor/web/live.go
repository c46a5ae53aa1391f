package web

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	timelineLength = 300
	valuesPeriod   = 500 * time.Millisecond
	mostBrowsers   = 200
	// mostBehind is how many messages a browser may lag. Then it is cut off, and starts afresh.
	mostBehind = 32
)

// Live streams a running executor to browsers, as server-sent events. Each
// message is encoded once for all of them, and nothing is while there are none.
type Live struct {
	take func(context.Context) (*journal.Snapshot, error)

	mu     sync.Mutex
	scene  scene
	filter timeline.Filter
	story  []storyEvent // the timeline, oldest first

	// What the browsers have not had yet: some nodes and the end of the story, or everything.
	changed          map[int]struct{}
	untold           int
	dirty, needWhole bool
	// whole and values are what a new browser gets first; nil when out of date.
	whole, values []byte

	browsers   map[chan []byte]struct{}
	stopValues context.CancelFunc
	closed     bool
}

// storyEvent points to no tree, or the story would keep hundreds of old ones in memory.
type storyEvent struct {
	journal.Event
	treeKey string
}

// NewLive returns a view that calls take, while a browser is open, for the inputs and the blackboard.
func NewLive(take func(context.Context) (*journal.Snapshot, error)) *Live {
	return &Live{take: take, changed: map[int]struct{}{}, browsers: map[chan []byte]struct{}{}}
}

// Routes serves the page and its stream.
func (l *Live) Routes() *http.ServeMux {
	routes := pageRoutes("live")
	routes.HandleFunc("GET /events", l.stream)
	return routes
}

// Add takes the next record.
func (l *Live) Add(r *recording.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.scene.apply(r)
	l.dirty, l.whole = true, nil
	if r.Kind == journal.KindTree {
		l.needWhole = true
	} else if r.Kind == journal.KindNode && len(l.browsers) > 0 {
		l.changed[r.Node] = struct{}{}
	}
	if l.filter.Notable(r) && !r.Restated {
		if len(l.story) == 2*timelineLength {
			l.story = slices.Delete(l.story, 0, timelineLength)
		}
		told := storyEvent{r.Event, l.scene.treeKey}
		told.Value = recording.Abridge(r.Value)
		if r.Kind == journal.KindTree {
			told.Kind, told.Name, told.Reason, told.Tree = journal.KindNotice, "", r.String(), nil
		}
		l.story = append(l.story, told)
		l.untold++
	}
}

// Flush sends what was added to the browsers. It never needs a second call.
func (l *Live) Flush() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	return 0
}

// Close ends all streams, once they have had the last frame.
func (l *Live) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	l.closed = true
	for browser := range l.browsers {
		l.remove(browser)
	}
}

func (l *Live) flush() {
	switch {
	case !l.dirty || len(l.browsers) == 0:
	case l.needWhole:
		l.broadcast(l.wholeMessage())
	default:
		f := l.scene.frame()
		for _, node := range slices.Sorted(maps.Keys(l.changed)) {
			if node >= 0 && node < len(l.scene.Nodes) {
				f.Nodes = append(f.Nodes, rowOf(l.scene.Nodes[node]))
			}
		}
		f.Timeline = l.lastRows(l.untold)
		l.broadcast(message("frame", f))
	}
	clear(l.changed)
	l.untold, l.dirty, l.needWhole = 0, false, false
}

func (l *Live) wholeMessage() []byte {
	if l.whole == nil {
		f := l.scene.wholeFrame()
		f.Timeline = l.lastRows(timelineLength)
		l.whole = message("frame", f)
	}
	return l.whole
}

func (l *Live) lastRows(count int) []row {
	var rows []row
	for _, told := range l.story[len(l.story)-min(count, timelineLength, len(l.story)):] {
		r := rowOf(told.Event)
		r.TreeKey = told.treeKey
		rows = append(rows, r)
	}
	return rows
}

func message(name string, content any) []byte {
	data, _ := json.Marshal(content) // frames and values hold only text and finite numbers
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", name, data)
}

func (l *Live) broadcast(data []byte) {
	for browser := range l.browsers {
		select {
		case browser <- data:
		default:
			l.remove(browser)
		}
	}
}

// join returns a new browser's messages, or nil if there is no room for it.
func (l *Live) join() chan []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.browsers) >= mostBrowsers {
		return nil
	}
	l.flush()
	browser := make(chan []byte, mostBehind)
	browser <- l.wholeMessage()
	if l.values != nil {
		browser <- l.values
	}
	if len(l.browsers) == 0 {
		var ctx context.Context
		ctx, l.stopValues = context.WithCancel(context.Background())
		go l.sendValues(ctx)
	}
	l.browsers[browser] = struct{}{}
	return browser
}

func (l *Live) leave(browser chan []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(browser)
}

func (l *Live) remove(browser chan []byte) {
	if _, ok := l.browsers[browser]; !ok {
		return
	}
	delete(l.browsers, browser)
	close(browser)
	if len(l.browsers) == 0 {
		l.stopValues()
		l.whole, l.values = nil, nil
	}
}

// sendValues doubles as a heartbeat: the page knows that the loop is alive as long as they come.
func (l *Live) sendValues(ctx context.Context) {
	for {
		snapshot, err := l.take(ctx)
		if err != nil {
			return
		}
		data := message("values", valuesOf(snapshot))
		l.mu.Lock()
		if ctx.Err() == nil {
			l.values = data
			l.broadcast(data)
		}
		l.mu.Unlock()
		select {
		case <-time.After(valuesPeriod):
		case <-ctx.Done():
			return
		}
	}
}

func (l *Live) stream(w http.ResponseWriter, r *http.Request) {
	browser := l.join()
	if browser == nil {
		http.Error(w, "too many browsers are open", http.StatusServiceUnavailable)
		return
	}
	// The request's context ends when the browser goes, and when this returns.
	context.AfterFunc(r.Context(), func() { l.leave(browser) })

	w.Header().Set("Content-Type", "text/event-stream")
	connection := http.NewResponseController(w)
	for data := range browser {
		if sendInPieces(connection, w, data) != nil {
			return
		}
	}
}

// sendInPieces gives each piece its own deadline, so that a large tree gets through a slow link.
func sendInPieces(connection *http.ResponseController, w http.ResponseWriter, data []byte) error {
	for piece := range slices.Chunk(data, 64<<10) {
		if err := connection.SetWriteDeadline(time.Now().Add(clientTimeout)); err != nil {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return connection.Flush()
}
