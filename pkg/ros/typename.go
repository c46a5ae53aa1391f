package ros

import (
	"fmt"
	"regexp"
	"strconv"
)

// TypeName is the name of an interface type, in its three parts.
type TypeName struct {
	Package string
	// Folder is msg, srv or action.
	Folder string
	Base   string
}

var typeNamePattern = regexp.MustCompile(`^([a-z][a-z0-9_]*)/(?:(msg|srv|action)/)?([A-Za-z]\w*)$`)

// ParseTypeName splits a name such as std_msgs/msg/Bool. As on ROS's command
// line, the folder may be left out.
func ParseTypeName(name, defaultFolder string) (TypeName, error) {
	parts := typeNamePattern.FindStringSubmatch(name)
	if parts == nil {
		return TypeName{}, fmt.Errorf("%q is not a type's name, which looks like package/%s/Name", name, defaultFolder)
	}
	if parts[2] == "" {
		parts[2] = defaultFolder
	}
	return TypeName{Package: parts[1], Folder: parts[2], Base: parts[3]}, nil
}

func (n TypeName) String() string { return n.Package + "/" + n.Folder + "/" + n.Base }

var kindNames = [...]string{
	Bool: "bool", Int8: "int8", Uint8: "uint8", Int16: "int16", Uint16: "uint16",
	Int32: "int32", Uint32: "uint32", Int64: "int64", Uint64: "uint64",
	Float32: "float32", Float64: "float64", String: "string", WString: "wstring", Nested: "message",
}

func (k Kind) String() string { return kindNames[k] }

// TypeName spells the field's type as a definition file does, such as float64[36].
func (f Field) TypeName() string {
	name := f.Kind.String()
	if f.Kind == Nested {
		name = f.Message.Name
	}
	if f.StringBound > 0 {
		name += "<=" + strconv.Itoa(f.StringBound)
	}
	switch {
	case f.Shape == Single:
		return name
	case f.Shape == FixedArray:
		return fmt.Sprintf("%s[%d]", name, f.Length)
	case f.Length > 0:
		return fmt.Sprintf("%s[<=%d]", name, f.Length)
	default:
		return name + "[]"
	}
}
