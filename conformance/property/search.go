package property

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/scenario"
)

// testCase is a generated timeline and the function that evaluates it and its shrunk variants.
type testCase struct {
	generator *generate.Generator
	start     int64
	sends     []input.Send
	// evaluate returns nil if the timeline passes, and an error if it could not be evaluated.
	evaluate func([]input.Send) (*failure, error)
}

type failure struct {
	// signature distinguishes failures, so that shrinking preserves the original one.
	signature    string
	reason       string
	scenario     *scenario.Scenario
	isAppFailure bool
}

// eventCountGenerator returns the number of events for a generator's next timeline.
type eventCountGenerator func(*generate.Generator) int

// searchCounterexample evaluates test cases until one fails, and shrinks that one.
//
// It uses rapid's generators but not its runner, which reads global flags, limits shrinking by wall-clock time,
// and needs thousands of calls to shrink, which is too slow for an external engine.
func searchCounterexample(ctx context.Context, name string, options Options, generateCase func(generate.RandomSource, eventCountGenerator) (testCase, error)) Result {
	if options.Checks < 0 {
		return Result{Err: fmt.Errorf("checks: expected at least 1, got %d", options.Checks)}
	}
	result := Result{Outcome: conformance.Passed}
	var generateErr error
	testCases := rapid.Custom(func(t *rapid.T) (generated testCase) {
		random := newRandomSource(t)
		generated, generateErr = generateCase(random, func(generator *generate.Generator) int {
			return options.generateEventCount(random, generator, result.Checks)
		})
		return generated
	})
	seeds := rand.NewPCG(options.Seed, hashName(name))
	for result.Checks < options.Checks {
		result.Checks++
		t := testCases.Example(int(seeds.Uint64()))
		if err := errors.Join(generateErr, ctx.Err()); err != nil {
			return Result{Err: err, Checks: result.Checks}
		}
		found, err := t.evaluate(t.sends)
		if found != nil {
			found, err = t.shrinkFailure(found), ctx.Err()
		}
		switch {
		case errors.Is(err, conformance.ErrUnsupported):
			result.Outcome, result.Err = conformance.Skipped, err
		case err != nil:
			return Result{Err: err, Checks: result.Checks}
		case found != nil:
			return Result{
				Outcome: conformance.Failed, Checks: result.Checks,
				Reason: found.reason, Counterexample: found.scenario, AppAtFault: found.isAppFailure,
			}
		}
	}
	return result
}

// shrinkFailure returns the smallest failure with the same signature. It stops evaluating after an engine error.
func (t testCase) shrinkFailure(smallest *failure) *failure {
	hasEngineError := false
	t.generator.ShrinkTimeline(t.start, t.sends, func(sends []input.Send) bool {
		if hasEngineError {
			return false
		}
		found, err := t.evaluate(sends)
		hasEngineError = err != nil && !errors.Is(err, conformance.ErrUnsupported)
		if found == nil || found.signature != smallest.signature {
			return false
		}
		smallest = found
		return true
	})
	return smallest
}

// typicalEventCount is the length that timelines grow to, unless the app has a larger count threshold.
const typicalEventCount = 40

// generateEventCount returns small counts for the first checks, so that the first failure is simple.
func (o Options) generateEventCount(random generate.RandomSource, generator *generate.Generator, checkNumber int) int {
	switch suggestedCount := min(generator.GetSuggestedEventCount(), generate.LongTimeline); {
	case o.fixedEventCount > 0:
		return o.fixedEventCount
	case checkNumber%4 == 0 && suggestedCount > typicalEventCount/4:
		return suggestedCount/2 + random(suggestedCount)
	case checkNumber%50 == 0:
		return typicalEventCount + random(8*typicalEventCount)
	default:
		return 1 + random(min(2+checkNumber, typicalEventCount)) + random(min(checkNumber, 6))
	}
}

// newRandomSource draws from rapid's integer generators, which are biased towards the bounds of their range.
func newRandomSource(t *rapid.T) generate.RandomSource {
	var generators [typicalEventCount + 1]*rapid.Generator[int]
	return func(n int) int {
		if n >= len(generators) {
			return rapid.IntRange(0, n-1).Draw(t, "")
		}
		if generators[n] == nil {
			generators[n] = rapid.IntRange(0, n-1)
		}
		return generators[n].Draw(t, "")
	}
}

func hashName(name string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(name))
	return h.Sum64()
}
