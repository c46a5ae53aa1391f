package rosleaves

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

const durationType = "builtin_interfaces/msg/Duration"

// template fills a goal, a request or a message.
type template struct {
	catalog     *catalog
	typ         *ros.MessageType
	assignments []assignment
}

type assignment struct {
	path  string
	field ros.Field
	value *formula.Formula
}

func (k *checker) template(key string, fields spec.Fields, t *ros.MessageType) template {
	result := template{catalog: k.catalog, typ: t}
	scope := k.scope(nil)
	scope.Clock, scope.Interfaces = true, []*ros.MessageType{t}
	for _, written := range fields {
		field, err := fieldAt(t, written.Path)
		if err != nil {
			if !written.Optional {
				k.fail(written.Key, key, "%w%s", err, nearestField(t, written.Path))
			}
			continue
		}
		fieldKey := strings.TrimSuffix(key+"."+written.Path, ".")
		a := assignment{written.Path, field, k.expression(fieldKey, asExpression(field, written.Value), scope)}
		if a.value == nil {
			continue
		}
		if len(a.value.Reads) == 0 && !a.value.UsesClock {
			err = result.try(a, &formula.Env{})
		} else if owner, _ := ownerOf(t, a.path); !suits(a.value.Type, formula.FieldType(field), len(owner.Constants) > 0) {
			err = misfit(a)
		}
		if err != nil {
			k.fail(written.Value.Pos, fieldKey, "%w", err)
		}
		result.assignments = append(result.assignments, a)
	}
	return result
}

// fieldAt takes the empty path for the whole message.
func fieldAt(t *ros.MessageType, path string) (ros.Field, error) {
	if path == "" {
		return ros.Field{Kind: ros.Nested, Message: t}, nil
	}
	return t.Lookup(path)
}

// asExpression lets a duration or a pose be written as it is elsewhere: 500ms, or 1;2;0.
func asExpression(field ros.Field, written spec.Expression) spec.Expression {
	switch {
	case field.Message == nil:
	case field.Message.Name == durationType:
		if duration, err := spec.ParseDuration(written.Value); err == nil {
			written.Value = strconv.FormatFloat(duration.Seconds(), 'f', -1, 64)
		}
	case poseParts[field.Message.Name] != nil && numbersAsText.MatchString(written.Value):
		written.Value = strconv.Quote(written.Value)
	}
	return written
}

var numbersAsText = regexp.MustCompile(`^[-+.\d\s]+;[-+.\d\s;|]*$`)

func misfit(a assignment) error {
	var hint string
	if a.value.Type.Kind == formula.Float && formula.FieldType(a.field).Kind == formula.Int {
		hint = "; int(…) makes a whole number"
	}
	return fmt.Errorf("%s is %v, but the field's type is %s%s", a.value.Source, a.value.Type, a.field.TypeName(), hint)
}

// ownerOf follows a path as far as it exists, and returns the last message with the name that comes next.
func ownerOf(t *ros.MessageType, path string) (*ros.MessageType, string) {
	step, rest, deeper := strings.Cut(path, ".")
	if field, err := t.Lookup(step); err == nil && deeper && field.Message != nil {
		return ownerOf(field.Message, rest)
	}
	return t, step
}

func nearestField(t *ros.MessageType, path string) string {
	owner, name := ownerOf(t, path)
	var names []string
	for _, field := range owner.Fields {
		names = append(names, field.Name)
	}
	return suggest.DidYouMean(name, names)
}

// suits reports whether a value of one type can fill a field of the other.
// Where there are constants, text may name one.
func suits(value, field formula.Type, hasConstants bool) bool {
	switch {
	case value.Kind == formula.Any:
		return true
	case field.Kind == formula.List && field.Item.Message != nil && value.Kind == formula.String:
		return poseParts[field.Item.Message.Name] != nil
	case field.Kind == formula.List:
		return value.Kind == formula.List && suits(*value.Item, *field.Item, hasConstants)
	case field.Numeric():
		return value.Kind == formula.Int || value.Kind == field.Kind || value.Kind == formula.String && hasConstants
	case field.Kind != formula.Message:
		return value.Kind == field.Kind
	}
	name := field.Message.Name
	switch {
	case value.Numeric():
		return name == durationType || name == "builtin_interfaces/msg/Time"
	case value.Kind == formula.String || value.Kind == formula.List || value.Message != nil && value.Message.Name == poseType:
		return poseParts[name] != nil
	}
	return value.Kind == formula.Message && (value.Message == nil || value.Message.Name == name)
}

// poseParts says, for each type that a pose can fill, where its fields are in a PoseStamped.
var poseParts = map[string]map[string]string{
	poseType:                                      {"header": "header", "pose": "pose"},
	"geometry_msgs/msg/Pose":                      {"position": "pose.position", "orientation": "pose.orientation"},
	"geometry_msgs/msg/Point":                     {"x": "pose.position.x", "y": "pose.position.y", "z": "pose.position.z"},
	"geometry_msgs/msg/PointStamped":              {"header": "header", "point": "pose.position"},
	"geometry_msgs/msg/PoseWithCovarianceStamped": {"header": "header", "pose.pose": "pose"},
}

// fitPoses gives a pose, or each of a list, the shape of the field that it is for.
func (c *catalog) fitPoses(field ros.Field, value any) (any, error) {
	if field.Message == nil || poseParts[field.Message.Name] == nil {
		return value, nil
	}
	if field.Shape == ros.Single {
		return c.fitPose(field.Message.Name, value)
	}
	items, isList := plain.Items(value)
	if !isList {
		var err error
		if items, err = c.atlas.Poses(value); err != nil {
			return nil, err
		}
	}
	fitted := make([]any, len(items))
	for i, item := range items {
		var err error
		if fitted[i], err = c.fitPose(field.Message.Name, item); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return fitted, nil
}

func (c *catalog) fitPose(typeName string, value any) (any, error) {
	_, isText := value.(string)
	_, isList := plain.Items(value)
	message, _ := value.(ros.Message)
	_, isStamped := ros.GetPath(message, "pose.position")
	if frame, _ := ros.GetPath(message, "header.frame_id"); !isText && !isList && (!isStamped || typeName == poseType && frame != "") {
		return value, nil
	}
	stamped, err := c.atlas.Pose(value)
	if err != nil {
		return nil, err
	}
	fitted := ros.Message{}
	parts := poseParts[typeName]
	for _, path := range slices.Sorted(maps.Keys(parts)) {
		part, _ := ros.GetPath(stamped, parts[path])
		ros.SetPath(fitted, path, part)
	}
	return fitted, nil
}

// evaluate returns nil for a field that is left to its default, because an optional port is not set.
func (t *template) evaluate(a assignment, env *formula.Env) (any, error) {
	value := a.value.Eval(env)
	if unknown, ok := value.(formula.Unknown); ok {
		if unknown.Unset {
			return nil, nil
		}
		return nil, errors.New(unknown.Reason)
	}
	return t.catalog.fitPoses(a.field, value)
}

// try checks one field's value, with its range.
func (t *template) try(a assignment, env *formula.Env) error {
	value, err := t.evaluate(a, env)
	if err == nil {
		_, err = a.field.Convert(value)
	}
	return err
}

// tryFixed checks, at load, the fields whose values the XML settles.
func (t *template) tryFixed(env *formula.Env, isFixed func(variable string) bool) error {
	var errs []error
	for _, a := range t.assignments {
		if len(a.value.Reads) == 0 || a.value.UsesClock || !all(a.value.Reads, isFixed) {
			continue
		}
		if err := t.try(a, env); err != nil {
			errs = append(errs, fmt.Errorf("field %s, from %s: %w", a.path, a.value.Source, err))
		}
	}
	return inOneLine(errs)
}

// fill returns the fields that the template sets.
func (t *template) fill(env *formula.Env) (ros.Message, error) {
	message := ros.Message{}
	for _, a := range t.assignments {
		value, err := t.evaluate(a, env)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(a.path, a.value.Source), err)
		}
		switch {
		case value == nil:
		case a.path == "":
			whole, err := a.field.Convert(value)
			message, _ = whole.(ros.Message)
			return message, err
		default:
			ros.SetPath(message, a.path, value)
		}
	}
	return message, nil
}

// complete returns the whole message.
func (t *template) complete(env *formula.Env) (ros.Message, error) {
	message, err := t.fill(env)
	if err != nil {
		return nil, err
	}
	return t.typ.Complete(message)
}
