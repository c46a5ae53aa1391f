package rosleaves

import (
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// A file changes an earlier one by repeating its names. A misspelt name adds
// something new instead, and leaves a limit that the user believes to have set.

// refuseMisspeltPorts finds a port that nothing reads, and that resembles one from another file.
func (k *checker) refuseMisspeltPorts() {
	for _, p := range k.ports {
		if p.at.Shipped || k.mentioned[p.Name] {
			continue
		}
		var others []string
		for _, other := range k.ports {
			if other.at.File != p.at.File && k.mentioned[other.Name] {
				others = append(others, other.Name)
			}
		}
		if hint := suggest.DidYouMean(p.Name, others); hint != "" {
			k.fail(p.at, "ports", "nothing reads the port %s%s", p.Name, hint)
		}
	}
}

// warnOfMisspeltNames finds constants and groups that resemble shipped ones. They may be meant.
func (c *catalog) warnOfMisspeltNames() {
	var constants, groups []spec.Text
	for _, entry := range c.file.Constants {
		constants = append(constants, spec.Text{Value: entry.Name, Pos: entry.Pos})
	}
	for _, entry := range c.file.Actions {
		groups = append(groups, entry.Value.Group)
	}
	c.warnOfLookalikes(constants, "%s is a new constant, and changes no built-in one%s")
	c.warnOfLookalikes(groups, "%s is a new group, whose goals do not wait for those of the built-in leaves%s")
}

func (c *catalog) warnOfLookalikes(names []spec.Text, format string) {
	var shipped []string
	for _, name := range names {
		if name.Shipped && !slices.Contains(shipped, name.Value) {
			shipped = append(shipped, name.Value)
		}
	}
	for _, name := range names {
		// base2 is no slip of the finger.
		meant := slices.ContainsFunc(shipped, func(s string) bool { return strings.TrimRight(name.Value, "_0123456789") == s })
		if hint := suggest.DidYouMean(name.Value, shipped); hint != "" && !meant {
			c.warnings = append(c.warnings, name.Errorf(format, name.Value, hint))
		}
	}
}
