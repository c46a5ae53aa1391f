package msgdef

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bt-executor/bt_executor/msgs"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// source reads a type's definition file. The path is empty if it has none.
type source func(ros.TypeName) (path string, text []byte, err error)

func fileName(name ros.TypeName) string { return name.String() + "." + name.Folder }

func embedded(name ros.TypeName) (string, []byte, error) {
	if text, err := msgs.Files.ReadFile(fileName(name)); err == nil {
		return "msgs/" + fileName(name), text, nil
	}
	return "", nil, nil
}

func installed() source {
	prefixes := filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH"))
	return func(name ros.TypeName) (string, []byte, error) {
		for _, prefix := range prefixes {
			path := filepath.Join(prefix, "share", fileName(name))
			if text, err := os.ReadFile(path); !os.IsNotExist(err) {
				return path, text, err
			}
		}
		return "", nil, nil
	}
}

func inFolders(dirs []string) source {
	index := sync.OnceValues(func() (map[ros.TypeName]string, error) {
		paths := map[ros.TypeName]string{}
		for _, dir := range dirs {
			if err := indexFolder(dir, paths); err != nil {
				return nil, fmt.Errorf("cannot read interface definitions: %w", err)
			}
		}
		return paths, nil
	})
	return func(name ros.TypeName) (string, []byte, error) {
		paths, err := index()
		if paths[name] == "" {
			return "", nil, err
		}
		text, err := os.ReadFile(paths[name])
		return paths[name], text, err
	}
}

// indexFolder adds the definitions under dir that paths does not have yet.
func indexFolder(dir string, paths map[ros.TypeName]string) error {
	// The separator makes WalkDir follow dir itself if it is a link.
	root := dir + string(filepath.Separator)
	if dir == "" {
		root = "."
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		base, folder, _ := strings.Cut(entry.Name(), ".")
		if _, ok := sectionSuffixes[folder]; !ok || entry.IsDir() {
			return nil
		}
		parent, err := filepath.Abs(filepath.Dir(path))
		if err != nil || filepath.Base(parent) != folder {
			return err
		}
		name := ros.TypeName{Package: packageName(filepath.Dir(parent)), Folder: folder, Base: base}
		if paths[name] == "" {
			paths[name] = path
		}
		return nil
	})
}

// packageName asks the manifest first, since a checkout's folder may have any name.
func packageName(dir string) string {
	var manifest struct {
		Name string `xml:"name"`
	}
	if text, err := os.ReadFile(filepath.Join(dir, "package.xml")); err == nil && xml.Unmarshal(text, &manifest) == nil && manifest.Name != "" {
		return strings.TrimSpace(manifest.Name)
	}
	return filepath.Base(dir)
}
