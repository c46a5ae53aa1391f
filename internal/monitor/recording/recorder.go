package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// partsPerLimit is how many files fill the limit, and so how much history one deletion costs.
	partsPerLimit = 10
	writeSize     = 64 << 10
	syncPeriod    = 800 * time.Millisecond
	retryPeriod   = 2 * time.Second
)

// Recorder writes records to a folder, and deletes the oldest files there to
// keep within a limit. When it cannot write, it counts what is lost and keeps
// trying. Its methods wait for the disk; only Path is safe for concurrent use.
type Recorder struct {
	encoder
	dir   string
	limit int64
	warn  func(string)
	run   string
	path  atomic.Pointer[string]

	state State
	// The time and date of the latest event.
	lastTime time.Duration
	lastDate time.Time

	file  *os.File // nil after a failure
	parts int      // files begun
	// size counts the bytes in the file, which is full at capacity.
	size, capacity int64
	// pending holds whole lines that are not yet written, and unwritten counts
	// the events since the last write that succeeded.
	pending   []byte
	unwritten uint64

	needsPrune, needsSync bool
	syncAt, retryAt       time.Time
	failure               error // why there is no file
}

// NewRecorder begins a file in dir. The limit is in bytes.
func NewRecorder(dir string, limit int64, warn func(string)) *Recorder {
	r := &Recorder{dir: dir, limit: limit, warn: warn, run: fmt.Sprintf("%016x", rand.Uint64())}
	r.path.Store(new(""))
	r.beginPart()
	return r
}

// Path is the latest file, or empty if none could be made.
func (r *Recorder) Path() string { return *r.path.Load() }

// Add takes the next record. It may stay in memory until Flush.
func (r *Recorder) Add(record *Record) {
	if r.file != nil {
		before := len(r.pending)
		r.pending = r.appendRecord(r.pending, record)
		if r.size+int64(len(r.pending)) > r.capacity || before == 0 && r.fileIsGone() {
			r.pending = r.pending[:before]
			r.rotate(record)
		}
	}
	r.state.Apply(record)
	if !record.Restated {
		r.lastTime, r.lastDate = record.Time, record.Date
		r.unwritten += max(record.Dropped, 1)
	}
	if len(r.pending) >= writeSize {
		r.write()
	}
}

// Flush writes what was added. If it returns more than zero, it has more to do after that time.
func (r *Recorder) Flush() time.Duration {
	if r.file == nil && !time.Now().Before(r.retryAt) {
		r.resume()
	}
	r.write()
	if !time.Now().Before(r.syncAt) {
		r.sync()
	}
	switch {
	case r.file == nil:
		return retryPeriod
	case r.needsSync:
		return max(time.Until(r.syncAt), 1)
	}
	return 0
}

// Close writes what is left, if it can.
func (r *Recorder) Close() {
	r.retryAt = time.Time{}
	r.Flush()
	r.endPart()
}

// fileIsGone reports whether someone has deleted the file, or renamed it to keep it.
func (r *Recorder) fileIsGone() bool {
	_, err := os.Stat(r.file.Name())
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// rotate moves on to a new file, which starts with the record that the last had no room for.
func (r *Recorder) rotate(first *Record) {
	if r.endPart(); r.failure == nil {
		r.beginPart()
	}
	if r.file != nil {
		r.restate()
		r.pending = r.appendRecord(r.pending, first)
		r.reserve()
	}
}

// resume tries a new file after a failure.
func (r *Recorder) resume() {
	cause := r.failure
	if r.beginPart(); r.file == nil {
		return
	}
	lost := r.unwritten
	if lost > 0 {
		gap := Gap(lost, fmt.Sprintf("the recording could not be written (%v)", cause), r.lastTime, r.lastDate)
		r.pending = r.appendRecord(r.pending, &gap)
	}
	r.restate()
	r.reserve()
	if r.write(); r.file != nil {
		r.failure = nil
		r.warn(fmt.Sprintf("recording again, to %s; %d events were lost", r.Path(), lost))
	}
}

func (r *Recorder) beginPart() {
	file, err := createPart(r.dir)
	if err != nil {
		r.fail(err)
		return
	}
	r.path.Store(new(file.Name()))
	r.parts++
	r.file, r.size, r.pending = file, 0, appendHeader(nil, r.run, r.parts)
	r.reserve()
}

func (r *Recorder) restate() {
	for _, record := range r.state.Restate() {
		r.pending = r.appendRecord(r.pending, &record)
	}
}

// reserve sets the size of a new file. That of a huge tree is larger, or it would hold nothing else.
func (r *Recorder) reserve() {
	r.capacity, r.needsPrune = max(r.limit/partsPerLimit, 2*int64(len(r.pending))), true
}

func (r *Recorder) endPart() {
	r.write()
	if r.sync(); r.file != nil {
		r.file.Close()
		r.file = nil
	}
}

func (r *Recorder) write() {
	if r.file == nil || len(r.pending) == 0 {
		return
	}
	if r.needsPrune {
		r.needsPrune = false
		if err := prune(r.dir, r.limit, r.capacity); err != nil {
			r.warn(fmt.Sprintf("cannot delete an old recording: %v", err))
		}
	}
	if _, err := r.file.Write(r.pending); err != nil {
		r.fail(err)
		return
	}
	r.size += int64(len(r.pending))
	r.pending, r.unwritten, r.needsSync = r.pending[:0], 0, true
	if cap(r.pending) > 2*writeSize {
		r.pending = nil // let go of the room that a tree needed
	}
}

func (r *Recorder) sync() {
	if r.file == nil || !r.needsSync {
		return
	}
	r.needsSync, r.syncAt = false, time.Now().Add(syncPeriod)
	if err := r.file.Sync(); err != nil {
		r.fail(err)
	}
}

// fail gives up the file, and leaves it with whole records only.
func (r *Recorder) fail(err error) {
	if r.failure == nil {
		r.warn(fmt.Sprintf("cannot record: %v; the tree runs on, and recording resumes when it can", err))
	}
	r.failure, r.retryAt, r.pending = err, time.Now().Add(retryPeriod), nil
	if r.file == nil {
		return
	}
	// If these fail too, a reader still copes with an empty file or half a line.
	if r.size == 0 {
		_ = os.Remove(r.file.Name())
	} else {
		_ = r.file.Truncate(r.size)
	}
	r.file.Close()
	r.file = nil
}
