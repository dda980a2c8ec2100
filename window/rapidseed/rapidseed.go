// Package rapidseed is imported by tests for its side effect: rapid generates the same cases on every run,
// and writes no failure files. Pass -rapid.seed to go test for other cases.
package rapidseed

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flags
)

func init() {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			panic(err)
		}
	}
}
