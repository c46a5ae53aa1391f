package cli

import (
	"fmt"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

// parametersHelp lists parameters for --help, one a line.
func parametersHelp(parameters []param.Declaration) string {
	width := 0
	for _, p := range parameters {
		width = max(width, len(p.Name))
	}
	lines := make([]string, len(parameters))
	for i, p := range parameters {
		lines[i] = fmt.Sprintf("  %-*s  %s", width, p.Name, p.Description)
		var notes []string
		if p.Constraints != "" {
			notes = append(notes, p.Constraints)
		}
		if text := fmt.Sprint(p.Default); text != "" && text != "[]" {
			notes = append(notes, "default "+text)
		}
		if notes != nil {
			lines[i] += " (" + strings.Join(notes, "; ") + ")"
		}
	}
	return strings.Join(lines, "\n")
}
