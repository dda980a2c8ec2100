package expr

import (
	"strings"

	"github.com/windowsim/windowsim/sim/expr/internal/javaregex"
	"github.com/windowsim/windowsim/window/value"
)

// templateSegment is literal text, or a placeholder for the argument or capture group with this number.
type templateSegment struct {
	text   string
	number int
}

const literalSegment = -1

// parseTemplate splits the first argument at every {{ and }}. Each second field is the index of an argument.
func (c *callSite) parseTemplate() (segments []templateSegment, err error) {
	for i, field := range dropTrailingEmptyFields(splitAtDoubleBraces(c.getStringLiteral(0))) {
		segment := templateSegment{field, literalSegment}
		if i%2 == 1 {
			index := parseJavaNumber(trimWhitespace(field), value.Int)
			if segment.number = int(index.Int()); index.IsNull() || segment.number < 0 || segment.number >= len(c.args) {
				return nil, c.newArgumentError(0, "expected a placeholder from {{1}} to {{%d}}, got {{%.80s}}", len(c.args)-1, field)
			}
		}
		segments = append(segments, segment)
	}
	return segments, nil
}

func splitAtDoubleBraces(template string) (fields []string) {
	from := 0
	for i := 0; i < len(template); i++ {
		if strings.HasPrefix(template[i:], "{{") || strings.HasPrefix(template[i:], "}}") {
			fields, from = append(fields, template[from:i]), i+2
			i++
		}
	}
	return append(fields, template[from:])
}

// parseReplacement parses a literal argument in which $1 and ${name} are capture groups and \ escapes the next character.
func (c *callSite) parseReplacement(i int, re *javaregex.Regex) (segments []templateSegment, err error) {
	for rest := c.getStringLiteral(i); ; {
		markerIndex := strings.IndexAny(rest, `$\`)
		if markerIndex < 0 {
			return append(segments, templateSegment{rest, literalSegment}), nil
		}
		segments = append(segments, templateSegment{rest[:markerIndex], literalSegment})
		segment := templateSegment{number: literalSegment}
		switch marker, after := rest[markerIndex], rest[markerIndex+1:]; {
		case marker == '$':
			if segment.number, rest, err = c.cutGroupReference(i, re, after); err != nil {
				return nil, err
			}
		case after == "":
			return nil, c.newArgumentError(i, `expected a character after the final \`).WithFix(`for a backslash, write \\`)
		default:
			segment.text, rest = after[:1], after[1:]
		}
		segments = append(segments, segment)
	}
}

// cutGroupReference consumes {name}, or the longest number that is a group of re.
func (c *callSite) cutGroupReference(i int, re *javaregex.Regex, text string) (group int, rest string, err error) {
	if name, rest, isClosed := strings.Cut(text, "}"); isClosed && strings.HasPrefix(name, "{") {
		if group = re.GroupNumbers[name[1:]]; group == 0 {
			return 0, "", c.newArgumentError(i, "expected the name of a group, got $%.80s}", name).WithFix(`for a dollar sign, write \$`)
		}
		return group, rest, nil
	}
	startsWithDigit := func(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }
	if !startsWithDigit(text) {
		return 0, "", c.newArgumentError(i, "expected a group number after $").WithFix(`for a dollar sign, write \$`)
	}
	for rest = text; startsWithDigit(rest) && 10*group+int(rest[0]-'0') <= re.GroupCount; rest = rest[1:] {
		group = 10*group + int(rest[0]-'0')
	}
	if rest == text {
		return 0, "", c.newArgumentError(i, "expected a group number from 0 to %d, got %s", re.GroupCount, text[:1])
	}
	return group, rest, nil
}
