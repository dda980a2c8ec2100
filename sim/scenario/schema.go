package scenario

import _ "embed" // for the schema

// Schema is the JSON Schema of scenario files, which editors use for completion.
//
//go:embed schema.json
var Schema string
