// Package suite embeds the conformance suite, small scenarios that each test one rule, and summarizes an engine's results.
//
// There is one directory per window or feature. The files in deviations are named after Siddhi's known
// deviations; the other files avoid those deviations where their rule allows it.
// The scenarios run on other engines too, so they read a table through a join, never with a table.Name step.
//
// Its API is not stable.
package suite

import "embed"

// FS contains the scenarios, as <window or feature>/<rule>.toml.
//
//go:embed */*.toml
var FS embed.FS
