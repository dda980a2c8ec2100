package suite_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

func TestUniqueWindowsThrowOnlyUnderSiddhiSemantics(t *testing.T) {
	const (
		template = "app = 'define stream S (k string, v long); define stream T (k string); %s'\ntimeline = [%s]"
		nullKey  = "{ at = 0, send.S = [{}, 1] }"
		join     = "partition with (k of S, k of T) begin from T join S#window.unique:externalTimeBatch(k, v, 10) select v insert into O; end;"
	)
	for _, c := range []struct {
		queries, steps string
		expected       *deviation.Deviation
	}{
		{"from S#window.unique:time(k, 10) insert into O;", nullKey, deviation.NullCrash},
		{"from S#window.unique:length(k, 2) insert into O;", nullKey, deviation.NullCrash},
		{"from S#window.unique:firstLengthBatch(k, 2) insert into O;", nullKey, deviation.NullCrash},
		{"from S#window.unique:firstTimeBatch(k, 10) insert into O;", nullKey, deviation.NullCrash},
		{join, `{ at = 0, send.T = ["a"] }`, deviation.JoinContent},
		{join, `{ at = 0, send.S = [["a", 1], ["a", 11]] }`, deviation.JoinContent},
	} {
		s, err := scenario.Read(source.NewFile("test.toml", fmt.Sprintf(template, c.queries, c.steps)), scenario.Options{NoAssertions: true})
		if err != nil {
			t.Fatal(err)
		}
		runJob := func(mode semantics.Mode) error {
			job := conformance.NewJob(s)
			job.Semantics = semantics.Options{Mode: mode}
			return conformance.Core{}.Run(t.Context(), job, func(conformance.Emission) {})
		}
		if err := runJob(semantics.Documented); err != nil {
			t.Errorf("%s: expected no error under the documented semantics, got %v", c.queries, err)
		}
		err = runJob(semantics.Siddhi)
		if fault, ok := errors.AsType[*expr.Fault](err); !ok || fault.Deviation != c.expected {
			t.Errorf("%s: expected an exception of %s, got %v", c.queries, c.expected.Name, err)
		}
	}
}
