package bt

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

func (r *reader) includeAll(f *file, root *element) {
	self := ""
	for _, e := range root.Children {
		if e.Tag != "include" {
			continue
		}
		if r.reading == nil {
			r.reading = map[string]bool{}
		}
		if self == "" {
			self = realPath(f.name)
			r.reading[self] = true
		}
		if err := r.include(f, e); err != nil {
			r.errors.addf(f.name, e.Line, "%v", err)
		}
		if r.errors.full() || len(r.reading) > maxFiles {
			break
		}
	}
	if self != "" {
		r.reading[self] = false
	}
}

func (r *reader) include(from *file, e *element) error {
	path, err := r.includedPath(from, e)
	if err != nil {
		return err
	}
	resolved := realPath(path)
	if inProgress, seen := r.reading[resolved]; inProgress {
		return fmt.Errorf("%s includes itself", path)
	} else if seen {
		return nil
	}
	if r.reading[resolved] = false; len(r.reading) > maxFiles {
		return fmt.Errorf("there are more included files than the limit of %d", maxFiles)
	}
	xml, err := readRegularFile(path, r.bytesLeft)
	if err != nil {
		return fmt.Errorf("cannot include %s: %w", path, err)
	}
	r.read(path, xml, from.format)
	return nil
}

func (r *reader) includedPath(from *file, e *element) (string, error) {
	path, _ := e.Attr("path")
	pkg, inPackage := e.Attr("ros_pkg")
	switch {
	case path == "":
		return "", errors.New("an include needs a path")
	case filepath.IsAbs(path):
		return path, nil
	case !inPackage:
		return filepath.Join(filepath.Dir(from.name), path), nil
	}
	find := r.findPackage
	if find == nil {
		find = FindPackage
	}
	share, err := find(pkg)
	return filepath.Join(share, path), err
}

// FindPackage returns the share folder of a ROS package on AMENT_PREFIX_PATH.
func FindPackage(name string) (string, error) {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		share := filepath.Join(prefix, "share", name)
		if info, err := os.Stat(share); err == nil && info.IsDir() {
			return share, nil
		}
	}
	return "", fmt.Errorf("the package %q is not on AMENT_PREFIX_PATH; source its workspace", name)
}

// realPath gives all the names of one file the same spelling.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return path
}

var errTooLarge = fmt.Errorf("a tree file and its includes may not exceed the limit of %d MiB", maxFileBytes>>20)

// readRegularFile never waits on a pipe or a device, since anyone on the network can name a path.
func readRegularFile(path string, limit int) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > int64(limit):
		return nil, errTooLarge
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = f.Close() }()
	// Files in /proc claim to be regular and empty, and some block when read.
	data, err := io.ReadAll(io.LimitReader(f, info.Size()))
	return data, withoutPath(err)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
