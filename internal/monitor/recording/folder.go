package recording

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// blockSize is the least that a file takes on a disk.
const blockSize = 4096

// A file's number gives its age, because a robot's clock may start at 1970 on every boot.
var partName = regexp.MustCompile(`^bt_executor-(\d{6,15})-\d{8}T\d{6}\.jsonl$`)

// part is a file that is named as a recorder names them.
type part struct {
	path   string
	number int64
}

// listParts returns a folder's parts, oldest first.
func listParts(dir string) ([]part, error) {
	entries, err := os.ReadDir(dir)
	var parts []part
	for _, entry := range entries {
		if match := partName.FindStringSubmatch(entry.Name()); match != nil && entry.Type().IsRegular() {
			number, _ := strconv.ParseInt(match[1], 10, 64) // the pattern admits only numbers that fit
			parts = append(parts, part{filepath.Join(dir, entry.Name()), number})
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.number, b.number) })
	return parts, err
}

// listOtherRecordings returns the recordings that no recorder named, such as those of failed scenarios, by name.
func listOtherRecordings(dir string) ([]part, error) {
	entries, err := os.ReadDir(dir)
	var parts []part
	for _, entry := range entries {
		p := part{path: filepath.Join(dir, entry.Name())}
		if filepath.Ext(p.path) == ".jsonl" && entry.Type().IsRegular() && p.inspect().ours {
			parts = append(parts, p)
		}
	}
	return parts, err
}

// createPart makes the folder's next file. It stays locked while it is open,
// which tells other recorders to leave it alone.
func createPart(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	parts, err := listParts(dir)
	if err != nil {
		return nil, err
	}
	number := int64(1)
	if len(parts) > 0 {
		number += parts[len(parts)-1].number
	}
	for ; ; number++ {
		name := fmt.Sprintf("bt_executor-%06d-%s.jsonl", number, time.Now().Format("20060102T150405"))
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			// Where there are no locks, a recorder whose file is deleted starts another.
			_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
		}
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// partInfo is what opening a part shows.
type partInfo struct {
	run  string
	size int64
	// ours is false for a file that only has the name of a recording.
	ours, inUse bool
}

func (p part) inspect() partInfo {
	file, err := os.Open(p.path)
	if err != nil {
		return partInfo{}
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return partInfo{}
	}
	h, err := readHeader(bufio.NewReaderSize(file, longestHeader))
	return partInfo{
		run:   h.Run,
		size:  stat.Size(),
		ours:  h.Format == formatName || errors.Is(err, errBlank),
		inUse: errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK),
	}
}

// prune deletes the oldest recordings until the folder stays within limit even
// when each file that is being written has grown to partSize.
func prune(dir string, limit, partSize int64) error {
	parts, err := listParts(dir)
	var total int64
	var closed []part
	sizes := map[part]int64{}
	for _, p := range parts {
		switch info := p.inspect(); {
		case info.inUse:
			total += max(info.size, partSize)
		case info.ours:
			closed, sizes[p] = append(closed, p), max(info.size, blockSize)
			total += sizes[p]
		}
	}
	for _, p := range closed {
		if total <= limit {
			break
		}
		if failure := os.Remove(p.path); failure == nil || errors.Is(failure, fs.ErrNotExist) {
			total -= sizes[p]
		} else {
			err = failure
		}
	}
	return err
}

// groupByRun brings each run's parts together, which two recorders in one folder interleave.
func groupByRun(parts []part) []part {
	var runs []string
	byRun := map[string][]part{}
	for _, p := range parts {
		run := p.inspect().run
		if byRun[run] == nil {
			runs = append(runs, run)
		}
		byRun[run] = append(byRun[run], p)
	}
	var grouped []part
	for _, run := range runs {
		grouped = append(grouped, byRun[run]...)
	}
	return grouped
}
