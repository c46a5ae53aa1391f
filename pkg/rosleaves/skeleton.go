package rosleaves

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

const skeletonHeader = `# A start at the leaves of a TreeNodesModel. Replace each TODO; until then, a tree
# that uses the leaf is refused. A leaf that calls a service or publishes belongs
# under services or publishers, whose keys are in docs/leaves.md.
`

// Skeleton writes a leaves file with the names and ports of a project's node
// models, for a person to complete. It loads as it is.
func Skeleton(models []bt.NodeType) []byte {
	var conditions, actions, others bytes.Buffer
	for _, model := range models {
		switch model.Kind {
		case bt.Condition:
			writeLeaf(&conditions, model, "topic: TODO", "type: todo/msg/TODO", "when: TODO", "when_unknown: failure")
		case bt.Action, bt.SyncAction:
			writeLeaf(&actions, model, "action: TODO", "type: todo/action/TODO", "goal: {} # field: expression")
		case bt.Control, bt.Decorator:
			var ports []string
			for _, p := range model.Ports {
				ports = append(ports, yamlKey(p.Name)+": TODO")
			}
			fmt.Fprintf(&others, "#   %s: {node: TODO, ports: {%s}}\n", yamlKey(model.ID), strings.Join(ports, ", "))
		}
	}
	out := bytes.NewBufferString(skeletonHeader)
	for _, section := range []struct {
		title string
		body  *bytes.Buffer
	}{
		{"conditions:", &conditions},
		{"actions:", &actions},
		{"# Controls and decorators need Go, unless a built-in node does the same.\n# aliases:", &others},
	} {
		if section.body.Len() > 0 {
			fmt.Fprintf(out, "\n%s\n%s", section.title, section.body)
		}
	}
	return out.Bytes()
}

func writeLeaf(out *bytes.Buffer, model bt.NodeType, keys ...string) {
	var ports, outputs []string
	for _, p := range model.Ports {
		switch {
		case p.Name == failureReason && model.Kind != bt.Condition:
		case p.Direction == bt.Out:
			outputs = append(outputs, "  "+yamlKey(p.Name)+": TODO")
		default:
			ports = append(ports, "  "+yamlKey(p.Name)+": {"+strings.Join(portKeys(p), ", ")+"}")
		}
	}
	if model.Description != "" {
		keys = append([]string{"description: " + strconv.Quote(model.Description)}, keys...)
	}
	if len(ports) > 0 {
		keys = append(append(keys, "ports:"), ports...)
	}
	if len(outputs) > 0 {
		keys = append(append(keys, "outputs:"), outputs...)
	}
	fmt.Fprintf(out, "  %s:\n    %s\n", yamlKey(model.ID), strings.Join(keys, "\n    "))
}

func portKeys(p bt.Port) []string {
	typeName := portTypeFor(p.Type.String())
	keys := []string{"type: " + typeName}
	description := strings.Join(strings.Fields(p.Description), " ")
	switch {
	case p.Default == nil:
		keys = append(keys, "optional: true")
	case suitsPort(typeName, *p.Default):
		keys = append(keys, "default: "+strconv.Quote(*p.Default))
	default:
		keys = append(keys, "optional: true")
		description = strings.TrimSpace(description + " (default in C++: " + *p.Default + ")")
	}
	if description != "" {
		keys = append(keys, "description: "+strconv.Quote(description))
	}
	return keys
}

func suitsPort(typeName, text string) bool {
	kind, err := (&catalog{portTypes: map[string]*portType{}}).portType(typeName)
	if err == nil && !isKey(text) {
		_, err = kind.convert(text)
	}
	return err == nil
}

var integerType = regexp.MustCompile(`\b(u?int\d*(_t)?|unsigned|long|short|size_t)\b`)

// portTypeFor picks the port type for a C++ type.
func portTypeFor(cpp string) string {
	has := func(parts ...string) bool {
		return !all(parts, func(part string) bool { return !strings.Contains(cpp, part) })
	}
	plural := ""
	if has("vector<") {
		plural = "s"
	}
	switch {
	case has("PoseStamped"):
		return "pose" + plural
	case has("msg::", "chrono"):
		return "any"
	case has("string"):
		return "string" + plural
	case has("double", "float"):
		return "float" + plural
	case has("bool"):
		return "bool" + plural
	case integerType.MatchString(cpp):
		return "int" + plural
	}
	return "any"
}

func yamlKey(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
