package scaffold

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// generatePassingScaffold generates a scaffold, and checks that it expects a row, and passes unless it reports a difference.
func generatePassingScaffold(t *testing.T, app string, vars map[string]string) *Scaffold {
	t.Helper()
	result, err := GenerateScaffold(t.Context(), source.NewFile("worker.sql", app), Options{Vars: vars})
	if err != nil || result.Fault != nil {
		t.Fatalf("%s: %v, %+v", app, err, result)
	}
	s, err := scenario.Read(source.NewFile("worker.toml", string(result.Text)), scenario.Options{})
	if err != nil {
		t.Fatalf("%s: %v", result.Text, err)
	}
	verdict := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{})
	if len(verdict.Mismatches) > 0 || (verdict.Outcome == conformance.Passed) != (result.Difference == nil) {
		t.Errorf("expected a scenario that fails only for a reported difference, got %s for\n%s", verdict.Outcome, result.Text)
	}
	if !bytes.Contains(result.Text, []byte(", expect.")) || bytes.Contains(result.Text, []byte("no row")) {
		t.Errorf("expected a row on every checked stream, got\n%s", result.Text)
	}
	return result
}

func TestScaffoldOfEveryExamplePasses(t *testing.T) {
	files, _ := scenarios.FS.ReadDir(".")
	for _, file := range files {
		text, _ := scenarios.FS.ReadFile(file.Name())
		example, err := scenario.Read(source.NewFile(file.Name(), string(text)), scenario.Options{})
		if err != nil {
			t.Fatal(err)
		}
		first, second := generatePassingScaffold(t, example.AppText.Text, example.App.Vars), generatePassingScaffold(t, example.AppText.Text, example.App.Vars)
		if !bytes.Equal(first.Text, second.Text) {
			t.Errorf("%s: expected the same scaffold from two runs, got different ones", file.Name())
		}
	}
}

func TestEdgeCaseWorkers(t *testing.T) {
	const head = "CREATE STREAM In (s string, n int);\n"
	for queries, expected := range map[string]string{
		"INSERT INTO Out SELECT sum(n) AS n FROM In WINDOW TUMBLING_LENGTH(5000);":                                 "count = 10002",
		"INSERT INTO Out SELECT n FROM In WINDOW TUMBLING_LENGTH(${size});":                                        `vars = { size = "10" }`,
		"INSERT INTO Out SELECT context:getVar('region') AS r FROM In;":                                            "the value of region is a placeholder",
		"INSERT INTO Out SELECT str:substr(s, n, n) AS part FROM In;":                                              "expect.Out",
		"INSERT INTO Out SELECT time:date(s, 'yyyy-MM') AS a, time:date(s) AS b FROM In;":                          "expect.Out",
		"INSERT INTO Out SELECT count() AS c FROM In WINDOW SLIDING_TIME(1 day) OUTPUT SNAPSHOT EVERY 1 hour;":     "until = ",
		"INSERT INTO Out SELECT count() AS c FROM In WINDOW SLIDING_TIME(1 day) OUTPUT SNAPSHOT EVERY 1 millisec;": "until = ",
		"INSERT INTO Out SELECT count() AS c FROM In WINDOW TUMBLING_TIME(1 min) HAVING c > 500;":                  "every = ",
		"CREATE TRIGGER Tick WITH (interval = 1 min); INSERT INTO Out FROM Tick;":                                  "until = ",
		"CREATE SOURCE Loop (n int); INSERT INTO Loop SELECT n - 1 AS n FROM Loop[n > 0 AND n < 4];":               "expect.Loop",
		"INSERT INTO Out FROM In; FROM In SELECT geo:locate(s) AS n INSERT INTO Pairs;":                            "check omits Pairs",
		"INSERT INTO Mid FROM In; FROM Mid SELECT geo:locate(s) AS n INSERT INTO Pairs;":                           `check = ["Mid"]`,
	} {
		if result := generatePassingScaffold(t, head+queries, nil); !bytes.Contains(result.Text, []byte(expected)) || bytes.Count(result.Text, []byte("\n")) > 60 {
			t.Errorf("expected a short file with %s, got\n%s", expected, result.Text)
		}
	}
}

func TestFaultNamesTheValueToChange(t *testing.T) {
	const app = "CREATE STREAM In (s string, n int); INSERT INTO Out SELECT math:parseLong(str:concat('x', s)) AS n FROM In;"
	result, err := GenerateScaffold(t.Context(), source.NewFile("worker.sql", app), Options{})
	if err != nil || result.Fault == nil || !strings.HasPrefix(result.Fault.Fix, "change In.s (") {
		t.Errorf("expected a fault that names In.s, got %v, %+v", err, result)
	}
}

func BenchmarkGenerateScaffold(b *testing.B) {
	for _, n := range []int{20, 200, 2000} {
		var app strings.Builder
		for i := range n {
			fmt.Fprintf(&app, "CREATE STREAM S%d (k string, v int); INSERT INTO Out FROM S%[1]d[v > %[1]d] WINDOW TUMBLING_TIME(1 min);\n", i)
		}
		b.Run(fmt.Sprint(n, " queries"), func(b *testing.B) {
			for b.Loop() {
				if _, err := GenerateScaffold(b.Context(), source.NewFile("worker.sql", app.String()), Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
