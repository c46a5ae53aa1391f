package msgdef

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// file is a parsed definition file.
type file struct {
	path string
	// parts are keyed by what their names add to the file's, such as "_Request".
	parts map[string]*definition
}

// definition is a message whose nested types have not been found yet.
type definition struct {
	fields    []field
	constants map[string]any
}

type field struct {
	ros.Field
	nested ros.TypeName
	line   int
}

// sectionSuffixes names the sections that "---" divides each kind of file into.
var sectionSuffixes = map[string][]string{
	"msg":    {""},
	"srv":    {"_Request", "_Response"},
	"action": {"_Goal", "_Result", "_Feedback"},
}

// actionParts are the messages that ROS derives from every action; $ is its name.
var actionParts = map[string][]string{
	"_SendGoal_Request":   {"unique_identifier_msgs/UUID goal_id", "$_Goal goal"},
	"_SendGoal_Response":  {"bool accepted", "builtin_interfaces/Time stamp"},
	"_GetResult_Request":  {"unique_identifier_msgs/UUID goal_id"},
	"_GetResult_Response": {"int8 status", "$_Result result"},
	"_FeedbackMessage":    {"unique_identifier_msgs/UUID goal_id", "$_Feedback feedback"},
}

// parse reports every bad line of the file.
func parse(name ros.TypeName, path string, text []byte) (*file, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var errs []error
	sections := []*definition{{}}
	suffixes := sectionSuffixes[name.Folder]
	lines := strings.Split(strings.TrimSuffix(lineEnds.Replace(string(text)), "\n"), "\n")
	for i, line := range lines {
		// As in ROS's own parser, quotes do not protect a #.
		line, _, _ = strings.Cut(line, "#")
		var err error
		switch line = strings.TrimSpace(line); line {
		case "":
		case "---":
			if sections = append(sections, &definition{}); len(sections) > len(suffixes) {
				err = fmt.Errorf("one --- too many for a .%s file", name.Folder)
			}
		default:
			err = sections[len(sections)-1].add(name.Package, line, i+1)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s:%d: %w", path, i+1, err))
		}
	}
	if len(sections) < len(suffixes) {
		errs = append(errs, fmt.Errorf("%s:%d: a .%s file has %d sections divided by ---, and this one has %d",
			path, len(lines), name.Folder, len(suffixes), len(sections)))
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	f := &file{path: path, parts: map[string]*definition{}}
	for i, suffix := range suffixes {
		f.parts[suffix] = sections[i]
	}
	if name.Folder == "action" {
		return f, f.addActionParts(name)
	}
	return f, nil
}

func (f *file) addActionParts(action ros.TypeName) error {
	for suffix, lines := range actionParts {
		f.parts[suffix] = &definition{}
		for _, line := range lines {
			if err := f.parts[suffix].add(action.Package, strings.Replace(line, "$", action.String(), 1), 1); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	linePattern = regexp.MustCompile(`^(\S+)\s+([A-Za-z]\w*)(?:\s*(=)\s*|\s+|$)(.*)$`)
	typePattern = regexp.MustCompile(`^([\w/]+)(?:<=([1-9]\d{0,8}))?(\[(?:(<=)?([1-9]\d{0,8}))?\])?$`)
)

// add takes in one field or constant.
func (d *definition) add(pkg, line string, number int) error {
	parts := linePattern.FindStringSubmatch(line)
	if parts == nil {
		return fmt.Errorf("expected TYPE name, TYPE name DEFAULT or TYPE NAME=VALUE, got %.60q", line)
	}
	name, isConstant, literal := parts[2], parts[3] != "", parts[4]
	if d.constants[name] != nil || slices.ContainsFunc(d.fields, func(f field) bool { return f.Name == name }) {
		return fmt.Errorf("%s is defined twice", name)
	}
	f, err := parseType(pkg, parts[1])
	if err != nil {
		return err
	}
	f.Name, f.line = name, number
	if isConstant || literal != "" {
		if f.Default, err = parseValue(f.Field, literal); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	switch {
	case !isConstant:
		d.fields = append(d.fields, f)
	case f.Shape != ros.Single:
		return fmt.Errorf("%s: a constant cannot be an array", name)
	case d.constants == nil:
		d.constants = map[string]any{name: f.Default}
	default:
		d.constants[name] = f.Default
	}
	return nil
}

var typeAliases = map[string]string{
	"byte": "uint8", "char": "uint8",
	"time": "builtin_interfaces/Time", "duration": "builtin_interfaces/Duration",
}

func parseType(pkg, text string) (f field, err error) {
	parts := typePattern.FindStringSubmatch(text)
	if parts == nil {
		return f, fmt.Errorf("%q is not a type", text)
	}
	base := parts[1]
	if alias, ok := typeAliases[base]; ok {
		base = alias
	}
	for f.Kind < ros.Nested && f.Kind.String() != base {
		f.Kind++
	}
	// The pattern admits only digits, and an absent number is 0.
	f.StringBound, _ = strconv.Atoi(parts[2])
	f.Length, _ = strconv.Atoi(parts[5])
	switch {
	case parts[3] == "":
	case parts[4] == "" && f.Length > 0:
		f.Shape = ros.FixedArray
	default:
		f.Shape = ros.Sequence
	}
	switch {
	case f.StringBound > 0 && f.Kind != ros.String && f.Kind != ros.WString:
		err = fmt.Errorf("%q is not a type: only a string can have a bound", text)
	case f.Kind != ros.Nested:
	case strings.Contains(base, "/"):
		f.nested, err = ros.ParseTypeName(base, "msg")
	case base[0] < 'A' || base[0] > 'Z':
		err = fmt.Errorf("%q is neither a built-in type, such as int32 or float64, nor a message's name", base)
	default:
		f.nested = ros.TypeName{Package: pkg, Folder: "msg", Base: base}
	}
	return f, err
}
