// Package msgdef finds interface types in .msg, .srv and .action files, so that
// they can be used without ROS's libraries.
package msgdef

import (
	"fmt"
	"strings"
	"sync"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Library is a ros.Types that reads each definition when it is first asked for.
type Library struct {
	sources []source

	mu       sync.Mutex
	files    map[ros.TypeName]*file
	messages map[ros.TypeName]*ros.MessageType // nil while the type's fields are being found
}

// New returns a library that looks in the given folders, at any depth, then in
// the prefixes of AMENT_PREFIX_PATH, then among the embedded definitions.
func New(dirs ...string) *Library { return newLibrary(inFolders(dirs), installed(), embedded) }

// Embedded is New without AMENT_PREFIX_PATH, so it finds the same on every machine.
func Embedded(dirs ...string) *Library { return newLibrary(inFolders(dirs), embedded) }

func newLibrary(sources ...source) *Library {
	return &Library{
		sources:  sources,
		files:    map[ros.TypeName]*file{},
		messages: map[ros.TypeName]*ros.MessageType{},
	}
}

// Message finds a message, or a part of a service or an action.
func (l *Library) Message(name string) (*ros.MessageType, error) {
	parsed, err := ros.ParseTypeName(name, "msg")
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.message(parsed)
}

// Service finds a service, or one of an action's two.
func (l *Library) Service(name string) (*ros.ServiceType, error) {
	parsed, err := ros.ParseTypeName(name, "srv")
	if err != nil {
		return nil, err
	}
	if parsed.Folder == "msg" || parsed.Folder == "action" && !strings.Contains(parsed.Base, "_") {
		return nil, fmt.Errorf("%s is not a service, whose name looks like package/srv/Name", parsed)
	}
	service := &ros.ServiceType{Name: parsed.String()}
	if service.Request, err = l.Message(service.Name + "_Request"); err != nil {
		return nil, err
	}
	if service.Response, err = l.Message(service.Name + "_Response"); err != nil {
		return nil, err
	}
	return service, nil
}

func (l *Library) message(name ros.TypeName) (*ros.MessageType, error) {
	if t, ok := l.messages[name]; ok {
		if t == nil {
			return nil, fmt.Errorf("%s contains itself", name)
		}
		return t, nil
	}
	whole := name
	if name.Folder != "msg" {
		whole.Base, _, _ = strings.Cut(name.Base, "_")
	}
	f, err := l.file(whole)
	if err != nil {
		return nil, err
	}
	definition, ok := f.parts[strings.TrimPrefix(name.Base, whole.Base)]
	if !ok {
		return nil, fmt.Errorf("%s is not a message, whose name looks like package/msg/Name", name)
	}
	t := &ros.MessageType{Name: name.String(), Constants: definition.constants}
	l.messages[name] = nil
	for _, field := range definition.fields {
		if field.Kind == ros.Nested {
			if field.Message, err = l.message(field.nested); err != nil {
				delete(l.messages, name)
				return nil, fmt.Errorf("%s:%d: %w", f.path, field.line, err)
			}
		}
		t.Fields = append(t.Fields, field.Field)
	}
	l.messages[name] = t
	return t, nil
}

func (l *Library) file(name ros.TypeName) (*file, error) {
	if f, ok := l.files[name]; ok {
		return f, nil
	}
	for _, find := range l.sources {
		path, text, err := find(name)
		if err != nil {
			return nil, err
		}
		if path == "" {
			continue
		}
		f, err := parse(name, path, text)
		if err == nil {
			l.files[name] = f
		}
		return f, err
	}
	return nil, fmt.Errorf("%s: %w", name, ros.ErrNotInstalled)
}
