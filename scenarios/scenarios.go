// Package scenarios embeds the example scenarios: short, commented files to read, run and copy.
//
// Its API is not stable.
package scenarios

import "embed"

// FS contains the example files, such as temperature.toml.
//
//go:embed *.toml
var FS embed.FS
