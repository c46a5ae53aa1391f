package cli

import "github.com/spf13/cobra"

// leafFlags tell a command that runs without ROS where a project's leaves are declared.
type leafFlags struct {
	files      []string
	interfaces []string
}

func addLeafFlags(command *cobra.Command) *leafFlags {
	var f leafFlags
	command.Flags().StringArrayVarP(&f.files, "leaves", "l", nil,
		"a YAML `file` of leaves to add to the built-in ones (repeatable)")
	command.Flags().StringArrayVarP(&f.interfaces, "interfaces", "I", nil,
		"a `folder` to search for .msg, .srv and .action files (repeatable)")
	return &f
}
