package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

// checkPatternError loads "from " + text, in which ^ marks the error position.
func checkPatternError(t *testing.T, text, expectedMessage string, expectsUnsupported bool) {
	t.Helper()
	if !strings.Contains(text, "select") {
		text += " select 1 as one"
	}
	app := prelude + "from " + text + " insert into O"
	file := source.NewFile("app.sql", strings.Replace(app, "^", "", 1))
	_, err := plan.Load(file.GetFullExcerpt(), nil)
	expectedPos := file.GetPosition(strings.Index(app, "^"))
	sourceError, hasPosition := errors.AsType[*source.Error](err)
	if !hasPosition || sourceError.Pos != expectedPos || !strings.Contains(source.FormatError(err), expectedMessage) {
		t.Errorf("%s:\nexpected %s: …%s…\ngot      %v", text, expectedPos, expectedMessage, err)
	}
	if _, isUnsupported := errors.AsType[*plan.UnsupportedError](err); isUnsupported != expectsUnsupported {
		t.Errorf("%s: isUnsupported: expected %t, got %t", text, expectsUnsupported, isUnsupported)
	}
}

func TestInvalidPatterns(t *testing.T) {
	for text, expectedMessage := range map[string]string{
		"S -> R^, S":                      "cannot be mixed",
		"(S, R) ^-> S":                    "cannot be mixed",
		"S -> (R^, S)":                    "cannot be mixed",
		"S^+ -> R":                        "write <1:>",
		"S^*":                             "valid only in a sequence",
		"(S -> R within ^1 sec) -> S":     "WITHIN covers the whole pattern",
		"S^<:> -> R":                      "requires a minimum or a maximum",
		"S^<> -> R":                       "requires a minimum or a maximum",
		"S^<0> -> R":                      "expected at least 1, got 0",
		"S^<:0> -> R":                     "expected at least 1, got 0",
		"S^<3:2> -> R":                    "expected at least 3, got 2",
		"S^<2147483648:> -> R":            "out of range for the type int",
		"S -> not R for ^0 sec":           "FOR: expected at least 1 millisec, got 0",
		"S and R ^or S":                   "exactly two operands, got 3",
		"S^<2> and R":                     "cannot have a count",
		"S and ^every R":                  "its own EVERY",
		"^(S) or R":                       "cannot be in parentheses",
		"S or ^(R -> S)":                  "cannot be in parentheses",
		"(S -> R)^<2>":                    "not to parentheses",
		"S -> not ^b=R for 1 sec":         "cannot have an alias",
		"S -> ^b=not R for 1 sec":         "cannot have an alias",
		"S -> not R for 1 sec^<2>":        "an absence cannot have a count",
		"S -> R for ^1 sec":               "FOR is valid only in an absence",
		"S -> not ^R":                     "without FOR",
		"S or not ^R":                     "without FOR",
		"not S for 1 sec and not ^R":      "without FOR",
		"S, ^every R":                     "only the first step",
		"^every (S, R), S":                "only the first step",
		"S -> ^T":                         "cannot be an operand",
		"a=S[^b.k == k] -> b=R":           "b is in a later step",
		"a=S[^b is null] -> b=R":          "b is in a later step",
		"a=S and b=R[k == ^a.k]":          "swap the two operands",
		"a=S[k == ^R.k] and not R":        "an absence in the same step",
		"a=S -> b=R[^v > 0]":              "unknown attribute v in R",
		"a=S -> b=R select ^k":            "write a.k or b.k",
		"S -> S select ^v":                "give the operands different aliases",
		"a=S -> b=R select ^*":            "* selects it twice",
		"a=S -> b=R select ^S.v":          "S has the alias a here",
		"a=S -> b=R select a.^w":          "unknown attribute w in S",
		"a=S -> b=R select ^a[0] as x":    "a[0] is an event, not a value",
		"a=S -> b=R select ^v[0] as x":    "unknown qualifier v",
		"a=S<2> select a.v group by ^a.k": "a.k is an object",

		"a=S select eventTimestamp(^a[0]) as t":              "without an index",
		"not S for 1 sec -> (^not R for 1 sec -> S)":         "two consecutive steps",
		"not S for 1 sec, R, ^not S for 1 sec":               "first and the last step",
		"a=S -> b=R select v as x, ^x + 1 as y":              "an alias of the select list",
		strings.Repeat("S -> ", plan.MaxOperandCount) + "^S": "limit of 1000 operands",
	} {
		checkPatternError(t, text, expectedMessage, false)
	}
}

func TestUnsupportedPatterns(t *testing.T) {
	for text, expectedMessage := range map[string]string{
		"S^<:2>":                             "optional last steps",
		"S, R, S^*":                          "optional last steps",
		"S or R -> S^<0:>":                   "optional last steps",
		"S?, R*, S and ^not R for 1 sec":     "follow only optional steps",
		"S -> ^every (not R for 1 sec -> S)": "around an absence",
		"^every (not R for 1 sec) -> S":      "around an absence",
		"every (S -> ^every R)":              "inside another EVERY",
		"S -> ^W":                            "named window",
		"S -> R^#log()":                      "stream functions",
		"S -> ^(from R return)":              "nested in FROM",
		"S -> ^!R":                           "fault streams",
		"S -> R select v output snapshot every ^1 sec": "OUTPUT SNAPSHOT",
	} {
		checkPatternError(t, text, expectedMessage, true)
	}
}
