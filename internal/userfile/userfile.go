// Package userfile reads the files that users name. Anyone on the network can
// name a path, so it never waits on a pipe or a device, nor reads without a limit.
package userfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Read returns a regular file's content, or tooLarge if that has more than limit bytes.
// Its errors leave out the path, which callers put in front.
func Read(path string, limit int, tooLarge error) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > int64(limit):
		return nil, tooLarge
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer f.Close()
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

// RealPath gives all the names of one file the same spelling.
func RealPath(path string) string {
	// Links come first, since Abs would take the ".." after one by its text.
	path = withoutLinks(path)
	if absolute, err := filepath.Abs(path); err == nil {
		return withoutLinks(absolute) // the working directory may be a link too
	}
	return path
}

func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
