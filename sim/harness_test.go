package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

// failureReporter is the part of a test, benchmark or property that the helpers use.
type failureReporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// sharedDefinitions precedes every app in these tests. Each app writes to O.
const sharedDefinitions = "define stream S (k string, v long); define stream T (k string, v long);\n"

func loadApp(t failureReporter, text string, requested ...string) *plan.App {
	t.Helper()
	app, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil, requested...)
	if err != nil {
		t.Fatalf("%s", source.FormatError(err))
	}
	return app
}

// testRun runs an app and records its rows on O, as "10 ['a', 1]".
type testRun struct {
	*sim.Run
	app  *plan.App
	rows []string
}

func startRun(t failureReporter, text string, options sim.Options) *testRun {
	t.Helper()
	r := &testRun{app: loadApp(t, sharedDefinitions+text, "O")}
	options.Watch = r.app.Requested
	options.Emit = func(at int64, _ *plan.Stream, row value.Row) { r.rows = append(r.rows, fmt.Sprint(at, " ", row)) }
	r.Run = sim.New(r.app, options)
	return r
}

// sendRow ignores an error, because the next call returns it again.
func (r *testRun) sendRow(at int64, stream, k string, v int64) {
	_ = r.SendRow(at, r.app.FindStream(stream), value.Row{value.OfString(k), value.OfLong(v)})
}

func (r *testRun) assertRows(t *testing.T, until int64, expected ...string) {
	t.Helper()
	if err := r.Finish(until); err != nil {
		t.Fatal(err)
	}
	if got, expected := strings.Join(r.rows, "; "), strings.Join(expected, "; "); got != expected {
		t.Errorf("got  %s\nwant %s", got, expected)
	}
}

func assertError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got error %v, expected one with %q", err, expected)
	}
}
