package property

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance/generate"
)

// generatedPattern is a pattern that starts with EVERY and one operand, and its model. The model does not read the plan, which is under test.
type generatedPattern struct {
	operands     []patternOperand
	isSequence   bool
	withinMillis int64 // 0 for no WITHIN
}

// patternOperand is one operand. An absence has forMillis, and a count has countSuffix.
type patternOperand struct {
	stream    string
	stepIndex int
	// operator joins the operand to the previous one, if that is in the same step.
	operator    string
	countSuffix string
	forMillis   int64
	filter      operandFilter
}

// operandFilter is a filter as source code and as a Go function of the match's first event and the event under test.
type operandFilter struct {
	sourceCode string
	isTrue     func(first, tested event) bool
}

// patternShape selects the forms that a generated pattern has.
type patternShape struct {
	isSequence, requiresWithin, requiresAbsence, isPlainOnly bool
}

func generateOperandFilter(random generate.RandomSource, isFirst bool) operandFilter {
	filters := []operandFilter{
		{"[v > 2]", func(_, tested event) bool { return tested.value > 2 }},
		{"", func(_, _ event) bool { return true }},
		{"[v > e0.v]", func(first, tested event) bool { return tested.value > first.value }},
		{"[k == e0.k AND v != 0]", func(first, tested event) bool { return tested.key == first.key && tested.value != 0 }},
		{"[k == e0.k]", func(first, tested event) bool { return tested.key == first.key }},
	}
	if isFirst {
		filters = filters[:2]
	}
	return random.PickOne(filters...)
}

// generatePattern returns two to four steps. Only a count reads the stream C, because Siddhi loses rows if a count
// reads the stream that completes a match.
func generatePattern(random generate.RandomSource, shape patternShape) generatedPattern {
	p := generatedPattern{isSequence: shape.isSequence}
	period := random.PickOne[int64](10, 1000, 7, 30_000)
	if shape.requiresWithin || random(3) == 1 {
		p.withinMillis = 3 * period
	}
	stepCount := 2 + random(3)
	absenceIndex := 1 + random(stepCount-1)
	hasCount := false
	for stepIndex := range stepCount {
		generateOperand := func() patternOperand {
			return patternOperand{stream: random.PickOne("A", "B"), stepIndex: stepIndex, filter: generateOperandFilter(random, stepIndex == 0)}
		}
		operands := []patternOperand{generateOperand()}
		switch form := random(6); {
		case shape.requiresAbsence && stepIndex == absenceIndex:
			operands[0].forMillis = period
		case stepIndex == 0 || shape.isPlainOnly:
		case form == 1 || form == 2:
			operands = append(operands, generateOperand())
			operands[1].operator = random.PickOne(" AND ", " OR ")
		case form == 3 && !hasCount:
			operands[0].stream, operands[0].countSuffix, hasCount = "C", random.PickOne("<2>", "<1:3>", "<2:>"), true
		}
		p.operands = append(p.operands, operands...)
	}
	return p
}

// formatApp returns an app whose rows have two columns per operand: the IDs of its first and last event, or -1 for an absence.
func (p generatedPattern) formatApp() string {
	var definitions, from strings.Builder
	var items []string
	for i, operand := range p.operands {
		if !slices.ContainsFunc(p.operands[:i], func(other patternOperand) bool { return other.stream == operand.stream }) {
			fmt.Fprintf(&definitions, "CREATE STREAM %s (id int, k string, v long);\n", operand.stream)
		}
		switch {
		case i == 0:
			from.WriteString("EVERY ")
		case operand.operator != "":
			from.WriteString(operand.operator)
		case p.isSequence:
			from.WriteString(", ")
		default:
			from.WriteString(" -> ")
		}
		if operand.forMillis > 0 {
			fmt.Fprintf(&from, "NOT %s%s FOR %s", operand.stream, operand.filter.sourceCode, formatDuration(operand.forMillis))
			items = append(items, fmt.Sprintf("-1 AS first%d, -1 AS last%[1]d", i))
			continue
		}
		fmt.Fprintf(&from, "e%d=%s%s%s", i, operand.stream, operand.filter.sourceCode, operand.countSuffix)
		lastEvent := fmt.Sprint("e", i)
		firstEvent := lastEvent
		if operand.countSuffix != "" {
			firstEvent, lastEvent = firstEvent+"[0]", lastEvent+"[last]"
		}
		items = append(items, fmt.Sprintf("%s.id AS first%d, %s.id AS last%[2]d", firstEvent, i, lastEvent))
	}
	if p.withinMillis > 0 {
		from.WriteString(" WITHIN " + formatDuration(p.withinMillis))
	}
	return fmt.Sprintf("%sINSERT INTO Out\nSELECT %s\nFROM %s;\n", &definitions, strings.Join(items, ", "), &from)
}
