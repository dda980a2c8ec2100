// Package siddhi embeds the source of the Java adapter that serves the engine protocol from Siddhi.
//
// Its API is not stable.
package siddhi

import "embed"

// Source is the adapter's Maven project.
//
//go:embed pom.xml src/*.java
var Source embed.FS
