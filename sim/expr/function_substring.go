package expr

import (
	"slices"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/expr/internal/javatext"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// stringIndexer measures and slices strings in one unit.
type stringIndexer struct {
	countUnits func(s string) int
	sliceUnits func(s string, start, end int) string
}

// selectIndexer builds an evaluator that counts code points, with a variant that counts UTF-16 code units.
func (c *callSite) selectIndexer(newEvaluator func(stringIndexer) evaluator) evaluator {
	return c.addVariant(deviation.UTF16Length).newSelector(
		newEvaluator(stringIndexer{utf8.RuneCountInString, sliceCodePoints}),
		newEvaluator(stringIndexer{javatext.CountUnits, javatext.SliceUnits}))
}

func sliceCodePoints(s string, start, end int) string {
	s = s[findByteOffset(s, start):]
	return s[:findByteOffset(s, end-start)]
}

// findByteOffset returns the byte offset of the code point at index, or len(s).
func findByteOffset(s string, index int) int {
	for offset := range s {
		if index == 0 {
			return offset
		}
		index--
	}
	return len(s)
}

func buildLength(c *callSite) (evaluator, error) {
	return c.selectIndexer(func(indexer stringIndexer) evaluator {
		return c.newUnaryEvaluator(0, func(_ *Env, s value.Value) value.Value { return value.OfInt(int32(indexer.countUnits(s.Str()))) })
	}), nil
}

func buildSubstring(c *callSite) (evaluator, error) {
	return c.selectIndexer(c.newSubstringEvaluator), nil
}

func (c *callSite) newSubstringEvaluator(indexer stringIndexer) evaluator {
	args := listEvaluators(c.args)
	return func(env *Env) value.Value {
		var values [3]value.Value
		for index, arg := range args {
			values[index] = arg(env)
		}
		if index := slices.IndexFunc(values[:len(args)], value.Value.IsNull); index >= 0 {
			return c.handleNullArgument(env, index)
		}
		s, i, n := values[0], values[1], values[2]
		start, end := int(i.Int()), indexer.countUnits(s.Str())
		switch {
		case start < 0 || start > end:
			return c.raiseFault(env, 1, "expected an index from 0 to %d, got %s (s is %s)", end, i, formatTruncated(s))
		case n.Int() < 0 || int(n.Int()) > end-start:
			return c.raiseFault(env, 2, "expected a length from 0 to %d, got %s (s is %s, i is %s)", end-start, n, formatTruncated(s), i)
		case !n.IsNull():
			end = start + int(n.Int())
		}
		return value.OfString(indexer.sliceUnits(s.Str(), start, end))
	}
}
