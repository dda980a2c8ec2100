package suite_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance/simtest"
	"github.com/windowsim/windowsim/conformance/suite"
	"github.com/windowsim/windowsim/window"
)

func TestSuitePasses(t *testing.T) { simtest.Run(t, ".") }

func TestEveryWindowHasDirectory(t *testing.T) {
	for _, typ := range window.ListTypes() {
		directory := strings.NewReplacer("_", "-", ":", "-").Replace(strings.ToLower(typ.Name))
		if _, err := fs.Stat(suite.FS, directory); err != nil {
			t.Errorf("%s: expected a scenario directory, got %v", typ.Name, err)
		}
	}
}
