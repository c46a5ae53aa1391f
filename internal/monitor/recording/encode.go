package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// WriteFile writes events as one recording. The only file that it replaces is another recording.
func WriteFile(path string, events []journal.Event) error {
	if old, err := os.Stat(path); err == nil && old.Mode().IsRegular() && !(part{path: path}).inspect().ours {
		return fmt.Errorf("%s: this file is not a recording, so it was not replaced", path)
	}
	data := appendHeader(nil, "", 0)
	var e encoder
	for _, event := range events {
		data = e.appendRecord(data, &Record{Event: event})
	}
	return os.WriteFile(path, data, 0o644)
}

func appendHeader(data []byte, run string, part int) []byte {
	data = append(data, mustMarshal(header{Format: formatName, Version: formatVersion, Run: run, Part: part})...)
	return append(data, '\n')
}

// encoder writes the fields one by one, because a restless tree makes records
// on every tick, and reflection would cost several times the tick.
type encoder struct {
	// stamp is the start of the last record, which the others of its tick share.
	stamp []byte
	time  time.Duration
	date  time.Time
}

func (e *encoder) appendRecord(data []byte, r *Record) []byte {
	if e.stamp == nil || r.Time != e.time || !r.Date.Equal(e.date) {
		e.time, e.date = r.Time, r.Date
		e.stamp = strconv.AppendInt(append(e.stamp[:0], `{"time_ns":`...), int64(r.Time), 10)
		e.stamp = append(r.Date.AppendFormat(append(e.stamp, `,"date":"`...), time.RFC3339Nano), '"')
	}
	data = append(data, e.stamp...)
	data = appendText(data, `,"kind":`, string(r.Kind))
	data = appendText(data, `,"level":`, string(r.Level))
	data = appendText(data, `,"name":`, r.Name)
	data = appendText(data, `,"status":`, r.Status)
	data = appendText(data, `,"reason":`, r.Reason)
	if r.Value != nil {
		data = append(append(data, `,"value":`...), MarshalValue(r.Value)...)
	}
	if r.Kind == journal.KindNode {
		data = strconv.AppendInt(append(data, `,"node":`...), int64(r.Node), 10)
	}
	data = appendText(data, `,"leaf":`, r.Leaf)
	data = appendText(data, `,"goal":`, r.Goal)
	if r.Tree != nil {
		data = append(append(data, `,"tree":`...), mustMarshal(r.Tree)...)
	}
	if r.Restated {
		data = append(data, `,"restated":true`...)
	}
	if r.Dropped > 0 {
		data = strconv.AppendUint(append(data, `,"dropped":`...), r.Dropped, 10)
	}
	return append(data, "}\n"...)
}

func appendText(data []byte, key, text string) []byte {
	if text == "" {
		return data
	}
	data, text = append(data, key...), AbridgeText(text)
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return append(data, mustMarshal(text)...)
		}
	}
	return append(append(append(data, '"'), text...), '"')
}

// mustMarshal is for types that JSON can always hold. It leaves "<" alone, so that grep finds a reason.
func mustMarshal(value any) []byte {
	var out bytes.Buffer
	plain := json.NewEncoder(&out)
	plain.SetEscapeHTML(false)
	if err := plain.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
