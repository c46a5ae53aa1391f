package bt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/bt-executor/bt_executor/internal/userfile"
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
			self = userfile.RealPath(f.name)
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
	resolved := userfile.RealPath(path)
	if inProgress, seen := r.reading[resolved]; inProgress {
		return fmt.Errorf("%s includes itself", path)
	} else if seen {
		return nil
	}
	if r.reading[resolved] = false; len(r.reading) > maxFiles {
		return fmt.Errorf("there are more included files than the limit of %d", maxFiles)
	}
	xml, err := userfile.Read(path, r.bytesLeft, errTooLarge)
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

var errTooLarge = fmt.Errorf("a tree file and its includes may not exceed the limit of %d MiB", maxFileBytes>>20)
