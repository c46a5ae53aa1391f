package ros

import "fmt"

// NameError refuses the name of a topic, service or action.
type NameError struct{ Name string }

func (e *NameError) Error() string {
	return fmt.Sprintf("%q is not a valid ROS name: use letters, digits and _ between single slashes, and no digit first", e.Name)
}

// TypeConflictError refuses a second type for a topic or service within one
// node. Fast DDS cannot do that, so no Transport does.
type TypeConflictError struct{ Name, Open, Wanted string }

func (e *TypeConflictError) Error() string {
	return fmt.Sprintf("%s cannot be a %s, since this node already uses it as a %s", e.Name, e.Wanted, e.Open)
}
