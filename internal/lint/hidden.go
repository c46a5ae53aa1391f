package lint

import (
	"fmt"
	"strings"
)

// findHiddenInputs warns of each write to a key that has an input's name. The key then
// takes the input's place on its blackboard, from the start and whether or not the write runs.
func (in *inspection) findHiddenInputs() {
	isInputName := map[string]bool{}
	for _, name := range in.Inputs {
		isInputName[name] = true
	}
	for i := range in.nodes {
		for _, use := range in.nodes[i].Writes {
			name := use.Key[strings.LastIndexByte(use.Key, '/')+1:]
			if use.Uncertain || !isInputName[name] {
				continue
			}
			if w := in.warn(i, ruleHidesInput, name); w != nil {
				w.Message = fmt.Sprintf("%s writes the key %q, so guards, scripts and ports read that and not the input of that name", in.name(i), name)
				w.Fix = "choose another key"
			}
		}
	}
}
