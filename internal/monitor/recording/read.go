package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	longestHeader = 4096
	longestLine   = 256 << 20
	mostFaults    = 20 // reported for one file
)

// Reader reads recordings one after the other, as one sequence of records.
type Reader struct {
	// Visit receives each record, which is valid until it returns. What a file
	// restates from the file read just before it is left out.
	Visit func(*Record)
	// Warn is told of the marks of a power loss, which are no error.
	Warn func(string)

	last       header
	continuing bool // the file follows the last, and has only restated so far
	fresh      bool // it does not follow the last, and has given no record so far
	midGap     bool // the state after a gap is being restated, which may go on in the next file
}

// Read reads a file, or all recordings in a folder. It visits every record that
// it can, even if it returns an error.
func (r *Reader) Read(path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return r.readFile(path)
	}
	parts, err := listParts(path)
	if err == nil && len(parts) == 0 {
		parts, err = listOtherRecordings(path)
	}
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return fmt.Errorf("%s: this folder holds no recordings", path)
	}
	var faults []error
	for _, part := range groupByRun(parts) {
		// A power loss leaves blank files, and a running recorder deletes old ones.
		if err := r.readFile(part.path); !errors.Is(err, errBlank) && !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

func (r *Reader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	in := bufio.NewReaderSize(file, longestHeader)
	first, err := readHeader(in)
	if err != nil {
		return fmt.Errorf("%s:1: %w", path, err)
	}
	r.begin(first)

	var faults []error
	var cut error // a line that is not JSON: a fault, unless nothing follows it
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	number := 1
	for lines.Scan() && len(faults) < mostFaults {
		number++
		text := lines.Bytes()
		// Blocks that had not reached the disk when the power failed read as zeros.
		if bytes.IndexByte(text, 0) >= 0 {
			r.Warn(fmt.Sprintf("%s:%d: records are missing here, as after a power loss", path, number))
			if text = bytes.Trim(text, "\x00"); !json.Valid(text) {
				continue
			}
		}
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		if cut != nil {
			faults, cut = append(faults, cut), nil
		}
		switch err := r.readLine(text); {
		case errors.Is(err, errNewer):
			return errors.Join(append(faults, fmt.Errorf("%s:%d: %w", path, number, err))...)
		case errors.Is(err, io.ErrUnexpectedEOF):
			cut = fmt.Errorf("%s:%d: this record is cut off", path, number)
		case err != nil:
			faults = append(faults, fmt.Errorf("%s:%d: %w", path, number, err))
		}
	}
	switch {
	case len(faults) >= mostFaults:
		faults = append(faults, fmt.Errorf("%s:%d: too many damaged records; the rest was not read", path, number))
	case lines.Err() != nil:
		faults = append(faults, fmt.Errorf("%s:%d: %w", path, number+1, lines.Err()))
	case cut != nil:
		r.Warn(cut.Error() + "; the recording ends with the one before")
	}
	return errors.Join(faults...)
}

func (r *Reader) begin(h header) {
	follows := h.Run != "" && h.Run == r.last.Run && h.Part == r.last.Part+1
	r.last, r.fresh, r.continuing = h, !follows, follows && !r.midGap
}

func (r *Reader) readLine(text []byte) error {
	var line struct {
		Record
		header // of a file that was joined on with cat
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&line); err != nil {
		return fmt.Errorf("not a record: %w", err)
	}
	if decoder.More() {
		return errors.New("not a record: there is more than one value on the line")
	}
	if line.Format != "" {
		r.begin(line.header)
		return line.check()
	}
	if err := checkRecord(&line.Record); err != nil {
		return err
	}
	if r.continuing = r.continuing && line.Restated; r.continuing {
		return nil
	}
	if line.Value != nil {
		line.Value = mapScalars(line.Value, restoreScalar)
	}
	line.Fresh, r.fresh = r.fresh, false
	r.midGap = line.Dropped > 0 || r.midGap && line.Restated
	r.Visit(&line.Record)
	return nil
}

var (
	errBlank   = errors.New("the file is empty")
	errNewer   = errors.New("use a newer bt_executor")
	errForeign = errors.New("not a bt_executor recording: its first line is not a recording's header")
)

func readHeader(in *bufio.Reader) (header, error) {
	text, err := in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return header{}, err
	}
	text = bytes.Trim(text, "\x00\ufeff")
	if len(text) == 0 {
		return header{}, errBlank
	}
	var h header
	if json.Unmarshal(text, &h) != nil {
		return h, errForeign
	}
	return h, h.check()
}

func (h header) check() error {
	switch {
	case h.Format != formatName || h.Version < 1:
		return errForeign
	case h.Version > formatVersion:
		return fmt.Errorf("the recording has format version %d, and this bt_executor reads up to version %d: %w",
			h.Version, formatVersion, errNewer)
	}
	return nil
}

// checkRecord refuses what the users of a record could not cope with.
func checkRecord(r *Record) error {
	switch {
	case r.Kind == "":
		return errors.New("not a record: it has no kind")
	case r.Kind != journal.KindTree:
		return nil
	case r.Tree == nil || len(r.Tree.Nodes) == 0:
		return errors.New("the tree has no nodes")
	}
	for i, node := range r.Tree.Nodes {
		if node.Parent >= i || node.Parent < min(i-1, 0) {
			return fmt.Errorf("node %d of the tree cannot have the parent %d", i, node.Parent)
		}
	}
	return nil
}
