package simtest_test

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/simtest"
)

// emptyEngine emits no rows.
type emptyEngine struct{}

func (emptyEngine) Run(context.Context, conformance.Job, func(conformance.Emission)) error {
	return nil
}

var (
	allowSkips = simtest.Options{AllowSkips: true}
	// mixedPaths has one scenario that echoEngine supports, and one that it does not.
	mixedPaths = []string{"testdata", "../../scenarios/temperature.toml"}
)

// Each case runs in a child process, because most of them must fail.
var usageCases = map[string]struct {
	runTest        func(*testing.T)
	subtestPattern string
	shouldPass     bool
	outputPattern  string
}{
	"directory":     {func(t *testing.T) { simtest.Run(t, "testdata") }, "", true, `PASS: TestUsage/copy `},
	"engine":        {func(t *testing.T) { simtest.RunOn(t, echoEngine{}, "testdata") }, "", true, `PASS: TestUsage/copy `},
	"mismatch":      {func(t *testing.T) { simtest.RunOn(t, emptyEngine{}, "testdata") }, "", false, `copy.toml:7: missing row`},
	"no directory":  {func(t *testing.T) { simtest.Run(t, "nowhere") }, "", false, `nowhere: `},
	"no paths":      {func(t *testing.T) { simtest.Run(t) }, "", false, `no scenario found`},
	"core":          {func(t *testing.T) { simtest.Conform(t, conformance.Core{}) }, "/TUMBLING_TIME/order", true, `PASS: TestUsage/TUMBLING_TIME/order`},
	"all skips":     {func(t *testing.T) { allowSkips.Conform(t, echoEngine{}) }, "", false, `every subtest is unsupported`},
	"rejected skip": {func(t *testing.T) { simtest.RunOn(t, echoEngine{}, mixedPaths...) }, "", false, `only copies; .* without simtest.Options{AllowSkips`},
	"allowed skip":  {func(t *testing.T) { allowSkips.RunOn(t, echoEngine{}, mixedPaths...) }, "", true, `SKIP: TestUsage/temperature `},
	"unlisted skip": {func(t *testing.T) { simtest.Conform(t, echoEngine{}) }, "/examples/temperature", false, `list the case in known`},
	"listed skip":   {func(t *testing.T) { simtest.Conform(t, echoEngine{}, "examples/temperature") }, "/examples/temperature", true, `a known failure: unsupported`},
	"property":      {func(t *testing.T) { simtest.Conform(t, emptyEngine{}) }, "/TUMBLING_TIME/conservation", false, `Input to`},
	"known":         {func(t *testing.T) { simtest.Conform(t, emptyEngine{}, "examples/temperature") }, "/examples/temperature", true, `a known failure`},
	"now passes":    {func(t *testing.T) { simtest.Conform(t, conformance.Core{}, "examples/temperature") }, "/examples/temperature", false, `but it passes`},
}

const usageCaseVariable = "SIMTEST_USAGE_CASE"

func TestUsage(t *testing.T) {
	if name := os.Getenv(usageCaseVariable); name != "" {
		usageCases[name].runTest(t)
		return
	}
	for name, u := range usageCases {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=TestUsage"+u.subtestPattern)
		child.Env = append(os.Environ(), usageCaseVariable+"="+name, "GORACE=atexit_sleep_ms=0")
		out, err := child.CombinedOutput()
		if (err == nil) != u.shouldPass || !regexp.MustCompile(u.outputPattern).Match(out) {
			t.Errorf("%s: expected passing = %v and output matching %q, got %v and:\n%s", name, u.shouldPass, u.outputPattern, err, out)
		}
	}
}
