package explain

import (
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window/value"
)

// maxArgumentBytes is the displayed length of one row, name or expression.
const maxArgumentBytes = 500

// formatSentence is fmt.Sprintf for user input: it converts each argument to a printable string of bounded length.
func formatSentence(format string, arguments ...any) string {
	formatted := make([]any, len(arguments))
	for i, argument := range arguments {
		if syntax, ok := argument.(query.Expr); ok {
			argument = query.FormatExpr(syntax)
		}
		formatted[i] = source.EscapeUnprintable(source.TruncateText(fmt.Sprint(argument), maxArgumentBytes))
	}
	return fmt.Sprintf(format, formatted...)
}

// joinWithAnd formats items as "a, b and c".
func joinWithAnd(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// formatQueryInstance identifies a query, with its partition key if it has one.
func formatQueryInstance(location trace.Location) string {
	if location.Query.Partition != nil {
		return formatSentence("%s (partition key %s)", formatQueryName(location.Query), value.OfString(location.InstanceKey))
	}
	return formatQueryName(location.Query)
}

// formatQueryName quotes the label, because it can contain spaces.
func formatQueryName(q *plan.Query) string {
	if q.Label != "" {
		return formatSentence("the query %s", value.OfString(q.Label))
	}
	return q.GetDisplayName()
}

// formatWindowName identifies the window at location, with its stream and query.
func formatWindowName(location trace.Location) string {
	w, windowLocation := getWindow(location)
	if windowLocation.Query == nil {
		return formatSentence("the window %s, a %s,", windowLocation.Stream.Name, w.Syntax)
	}
	return formatSentence("%s on %s in %s", w.Syntax, windowLocation.GetInput().Stream.Name, formatQueryInstance(windowLocation))
}

// formatHavingClause uses the keyword from the source, which is HAVING or WHERE.
func formatHavingClause(q *plan.Query) string {
	const where = "WHERE"
	start := q.Syntax.Having.GetStart()
	if start.File != nil {
		before := strings.TrimRight(start.File.Text[:start.Offset], "( \t\r\n")
		if strings.EqualFold(before[max(0, len(before)-len(where)):], where) {
			return formatSentence("WHERE %s", q.Syntax.Having)
		}
	}
	return formatSentence("HAVING %s", q.Syntax.Having)
}

func formatRateClause(rate *query.Rate) string {
	mode := map[query.RateMode]string{query.RateAll: "ALL", query.RateFirst: "FIRST", query.RateLast: "LAST", query.RateSnapshot: "SNAPSHOT"}[rate.Mode]
	if rate.ByEvents {
		return formatSentence("OUTPUT %s EVERY %s EVENTS", mode, rate.Every)
	}
	return formatSentence("OUTPUT %s EVERY %s", mode, instant.FormatDuration(rate.Every))
}

func capitalizeSentence(sentence string) string { return strings.ToUpper(sentence[:1]) + sentence[1:] }
