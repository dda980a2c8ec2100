// Package property tests engines and workers on generated timelines. The built-in properties refer only
// to inputs and emitted rows, so they apply to any engine. A failure is shrunk to a small scenario.
//
// Its API is not stable.
package property

import (
	"cmp"
	"context"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
)

// Property is a rule that an engine must satisfy for all arguments of a window and all timelines.
type Property struct {
	// Window is the window's name, "patterns", or "apps" for a property of generated apps.
	Window, Name string
	// Rule states the property in one clause.
	Rule string

	generateCase      caseGenerator
	defaultCheckCount int // 0 means defaultWindowCheckCount
	// generateFallbackCase is used if the engine emitted no row, since empty output satisfies many properties.
	generateFallbackCase caseGenerator
	fallbackRule         string // "" means the rule of conservationProperty
}

// caseGenerator generates a test case for an engine.
type caseGenerator func(context.Context, conformance.Engine, generate.RandomSource, eventCountGenerator) (testCase, error)

// String returns WINDOW/name.
func (p Property) String() string { return p.Window + "/" + p.Name }

// The defaults of Options.Checks.
const (
	defaultWindowCheckCount = 100
	defaultAppCheckCount    = 1000 // for a scenario's app and for generated apps, whose input space is larger
)

// Options selects the generated timelines. Equal options produce equal results.
type Options struct {
	Seed uint64
	// Checks is the number of timelines. 0 means the default.
	Checks int
	// MaxEvents is the event limit of one timeline in [FuzzScenario]. 0 means input.DefaultMaxEvents.
	MaxEvents int64
	// Semantics is that of [conformance.Options], for [FuzzScenario].
	// With semantics.Siddhi, [Check] compares the engine with the core under it instead of checking the rule.
	Semantics semantics.Mode

	fixedEventCount int // if positive, the length of every timeline
}

// Result is the result of a search for a counterexample.
type Result struct {
	// Outcome is Skipped if no timeline failed and at least one was unsupported by the engine.
	Outcome conformance.Outcome
	// Err is the cause of a Skipped or Errored outcome.
	Err error
	// Checks counts the evaluated timelines, including one that failed.
	Checks int
	// Notes describe the limits that reduced the number or length of the timelines.
	Notes []string

	// Reason describes the failure in one line.
	Reason string
	// Counterexample is the shrunk failure. It fails [conformance.Check] on the engine, or if AppAtFault on the core.
	// It is nil if no single timeline causes the failure, as when an invariant received no row.
	Counterexample *scenario.Scenario
	// AppAtFault is true if [FuzzScenario] found an invariant violation, a fault or a difference between the semantics, which the core reproduces.
	AppAtFault bool
}

// ListProperties returns the built-in properties, grouped by window.
func ListProperties() []Property {
	var properties []Property
	for _, target := range slices.Concat(listWindowsUnderTest(), listUniqueWindowsUnderTest(), listFrequencyWindowsUnderTest()) {
		for _, definition := range target.properties {
			properties = append(properties, Property{Window: target.name, Name: definition.name, Rule: definition.rule, generateCase: target.newCaseGenerator(definition), generateFallbackCase: target.newCaseGenerator(conservationProperty)})
		}
	}
	properties = append(properties, listPatternProperties()...)
	return append(properties, newAgreementProperty())
}

// Check searches for a timeline on which engine violates p.
func Check(ctx context.Context, engine conformance.Engine, p Property, options Options) Result {
	options.Checks = cmp.Or(options.Checks, p.defaultCheckCount, defaultWindowCheckCount)
	if options.Semantics == semantics.Siddhi {
		p = p.toSiddhiAgreement()
	}
	searchWith := func(generateCase caseGenerator, engine conformance.Engine) Result {
		return searchCounterexample(ctx, p.String(), options, func(random generate.RandomSource, generateEventCount eventCountGenerator) (testCase, error) {
			return generateCase(ctx, engine, random, generateEventCount)
		})
	}
	if p.generateFallbackCase == nil {
		return p.labelCounterexample(searchWith(p.generateCase, engine))
	}
	detector := &emissionDetector{Engine: engine}
	result := searchWith(p.generateCase, detector)
	if result.Outcome == conformance.Passed && !detector.hasEmitted {
		result, p.Rule = searchWith(p.generateFallbackCase, engine), cmp.Or(p.fallbackRule, conservationProperty.rule)
	}
	return p.labelCounterexample(result)
}

func (p Property) labelCounterexample(result Result) Result {
	if s := result.Counterexample; s != nil {
		s.Name, s.Description = p.String(), "Violates the property that "+p.Rule+"."
	}
	return result
}

// emissionDetector records whether an engine has emitted any row.
type emissionDetector struct {
	conformance.Engine
	hasEmitted bool
}

func (o *emissionDetector) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	return o.Engine.Run(ctx, job, func(e conformance.Emission) {
		o.hasEmitted = true
		emit(e)
	})
}
