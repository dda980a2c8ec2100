package simtest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/simtest"
)

// t represents the argument of a test function.
var t *testing.T

// In a test function, one call runs every scenario in a directory as a subtest.
func ExampleRun() {
	simtest.Run(t, "testdata")
}

// echoEngine supports only one query, labelled copy, and forwards its input without evaluating it.
type echoEngine struct{}

func (echoEngine) Run(_ context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	if len(job.App.Queries) != 1 || job.App.Queries[0].Label != "copy" {
		return fmt.Errorf("%w: this engine only copies", conformance.ErrUnsupported)
	}
	q := job.App.Queries[0]
	for send, err := range job.Sends {
		if err != nil {
			return err
		}
		for _, row := range send.Rows {
			if send.Stream == q.Inputs[0].Stream {
				emit(conformance.Emission{At: send.At, Stream: q.Target, Row: row})
			}
		}
	}
	return nil
}

// An engine written in Go has one method. A case that it does not support fails, unless it is listed as known.
func ExampleConform() {
	simtest.Conform(t, echoEngine{})
}

// AllowSkips skips the cases that the engine does not support.
func ExampleOptions() {
	simtest.Options{AllowSkips: true}.RunOn(t, echoEngine{}, "testdata")
}

// RunOn checks your own scenarios on an engine.
func ExampleRunOn() {
	simtest.RunOn(t, echoEngine{}, "testdata")
}
