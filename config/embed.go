// Package config holds the configuration files and trees that are built into the program.
package config

import "embed"

// Files holds *.yaml and trees/*.xml.
//
//go:embed *.yaml trees/*.xml
var Files embed.FS
