package main

import "strings"

// firstRareSelectSeed keeps the cases of lower seeds free of the constructs in this file.
const firstRareSelectSeed = 10_000

// rareKeys are strings that Siddhi groups or sorts in its own way.
var rareKeys = []string{"null", "a:-:true", "\uFF21", "\U0001F600"}

// generateAggregateCondition returns a window condition in which AND or OR can skip an aggregate.
func (g *generator) generateAggregateCondition() string {
	terms := []string{"count() <= 3", "sum(v) < 9", "avg(x) < 3.0", "max(v) < 6", "v < 6", "distinctCount(k) < 3", "maxForever(v) < 7", "first.v <= last.v", "or(b)"}
	return "'" + g.pickOne(terms...) + g.pickOne(" and ", " and ", " or ") + g.pickOne(terms...) + "'"
}

// generateRareItem returns a numeric select item that can throw, skip an aggregate, or aggregate NaN.
func (g *generator) generateRareItem(qualify func(string) string, isAggregating bool) string {
	v, x := qualify("v"), qualify("x")
	throwOnNull := func(operand string) string { return "str:length(convert(" + operand + ", 'string'))" }
	if !isAggregating {
		return g.pickOne(throwOnNull(v), throwOnNull("7L / "+v))
	}
	generateCall := func() string {
		name := g.pickOne("sum", "sum", "avg", "min", "max", "stdDev", "maxForever", "minForever", "distinctCount", "count")
		return name + "(" + g.pickOne(v, v, x, "convert("+v+", 'int')", "convert("+x+", 'float')", "math:sqrt("+x+")", x+" * 0.0") + ")"
	}
	item := g.pickOne(
		"$1", "$1", throwOnNull("convert($1, 'int')"), throwOnNull("count()"), throwOnNull("7L / "+v)+" + $1",
		"ifThenElse($1 > 2, convert($2, 'double'), -1.0)", "ifThenElse($1 is null or $2 > 2, 1, 0)", "ifThenElse("+qualify("b")+", count(), distinctCount("+v+"))",
	)
	return strings.NewReplacer("$1", generateCall(), "$2", generateCall()).Replace(item)
}
