package scenarios_test

import (
	"cmp"
	"io/fs"
	"testing"

	"github.com/windowsim/windowsim/conformance/simtest"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window"
)

func TestExamplesPass(t *testing.T) { simtest.Run(t, ".") }

func TestEveryWindowHasExample(t *testing.T) {
	paths, err := fs.Glob(scenarios.FS, "*.toml")
	if err != nil {
		t.Fatal(err)
	}
	hasExample := map[string]bool{}
	// One example covers all windows of a namespace.
	getFamily := func(t *window.Type) string { return cmp.Or(t.GetNamespace(), t.Name) }
	for _, path := range paths {
		s, err := scenario.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		for w := range s.App.IterateWindows() {
			hasExample[getFamily(w.Type)] = true
		}
	}
	for _, windowType := range window.ListTypes() {
		if !hasExample[getFamily(windowType)] {
			t.Errorf("expected an example that uses %s, got none", windowType.Name)
		}
	}
}
