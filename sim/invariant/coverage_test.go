package invariant_test

import (
	"testing"

	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

func loadRoutingApp(t *testing.T) *plan.App {
	const text = `define stream S (x double);
		from S[x > 0] insert into Full; from S[x < 0] insert into Empty; from S[x == 0] insert into AlsoEmpty;`
	app, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

// runInvariant evaluates a condition after the values were added to the named streams.
func runInvariant(t *testing.T, app *plan.App, condition string, values map[string][]float64) invariant.Result {
	m := newTestMonitor(t, app, "", condition)
	for name, numbers := range values {
		for _, number := range numbers {
			m.ObserveRow(0, app.FindStream(name), value.Row{value.OfDouble(number)})
		}
	}
	return m.FinishRun()[0]
}

func TestInvariantOverEmptyOutputIsVacuousUnlessItAssertsEmptiness(t *testing.T) {
	app := loadRoutingApp(t)
	for condition, expected := range map[string]bool{
		"count(Empty) <= count(S) and sum(Empty.x) >= 0":  true,
		"count(Empty) < count(S)":                         true,
		"count(Empty) <= 1":                               true,
		"sum(Empty.x) == 0":                               true,
		"count(Empty) == 0 or max(Empty.x) < 5":           true,
		"count(Empty) == 0 or count(S) == 1":              true,
		"count(Empty) == 0 or count(AlsoEmpty) == 0":      true,
		"count(Empty) == count(AlsoEmpty)":                true,
		"count(Empty) * count(AlsoEmpty) == 0":            true,
		"count(Empty) == 0 and sum(AlsoEmpty.x) >= 0":     true,
		"count(Full) == count(S) and sum(Empty.x) >= 0":   true,
		"not (max(Empty.x) > 5)":                          true,
		"count(Full) == count(S)":                         false,
		"count(Empty) == 0":                               false,
		"0 >= count(Empty)":                               false,
		"count(Empty.x) < 1":                              false,
		"2 * distinctCount(Empty.x) <= 1":                 false,
		"not (count(Empty) > 0)":                          false,
		"not (count(Empty) != 0 or count(Full) == 0)":     false,
		"max(Empty.x) is null":                            false,
		"count(Empty) + count(AlsoEmpty) == 0":            false,
		"count(Empty) == 0 and sum(Empty.x) >= 0":         false,
		"sum(S.x) > 100 or count(Empty) == 0":             false,
		"count(Full) + count(Empty) == count(S)":          false,
		"count(S) - count(Empty) - count(Full) >= 0":      false,
		"count(Full) == count(S) and count(Empty) <= 0.5": false,
	} {
		result := runInvariant(t, app, condition, map[string][]float64{"S": {5}, "Full": {5}})
		if result.IsViolated || result.IsVacuous() != expected {
			t.Errorf("%s: expected vacuous = %t, got vacuous = %t and violated = %t", condition, expected, result.IsVacuous(), result.IsViolated)
		}
	}
}

func TestMergedCoverageNeedsARowInOneRunOrEmptinessInAll(t *testing.T) {
	app := loadRoutingApp(t)
	var coverage invariant.Coverage
	for _, step := range []struct {
		values          map[string][]float64
		expectedChecked bool
	}{
		{map[string][]float64{"S": {1}}, true},
		{map[string][]float64{"S": {200}}, false},
		{map[string][]float64{"S": {200}, "Empty": {1}}, true},
		{map[string][]float64{"S": {200}}, true},
	} {
		coverage.MergeRun(runInvariant(t, app, "sum(S.x) > 100 or count(Empty) == 0", step.values).Coverage)
		if isChecked := coverage.FindUncheckedStream() == nil; isChecked != step.expectedChecked {
			t.Errorf("after %v: expected checked = %t, got %t", step.values, step.expectedChecked, isChecked)
		}
	}
}

func TestComparisonAllowsRoundingOfCancellingTermsOnly(t *testing.T) {
	app := loadRoutingApp(t)
	inputs := []float64{1000000.1, 0.3, -1000000.2}
	roundedBatchSum := inputs[0] + inputs[1]
	for _, testCase := range []struct {
		condition        string
		inputs, outputs  []float64
		expectedViolated bool
	}{
		{"sum(Full.x) == sum(S.x)", inputs, []float64{roundedBatchSum, inputs[2]}, false},
		{"sum(Full.x) - sum(S.x) == 0", inputs, []float64{roundedBatchSum, inputs[2]}, false},
		{"sum(Full.x) == sum(S.x)", inputs, []float64{roundedBatchSum + 1e-8, inputs[2]}, true},
		{"avg(Full.x) <= max(S.x)", []float64{1767344410000}, []float64{1767344410001}, true},
	} {
		result := runInvariant(t, app, testCase.condition, map[string][]float64{"S": testCase.inputs, "Full": testCase.outputs})
		if result.IsViolated != testCase.expectedViolated {
			t.Errorf("%s on %v: expected violated = %t, got %t", testCase.condition, testCase.outputs, testCase.expectedViolated, result.IsViolated)
		}
	}
}
