package explain

import (
	"strings"
	"testing"
)

func TestExplanationNamesBuckets(t *testing.T) {
	s := loadScenario(t, "CREATE AGGREGATION A SELECT k, count() AS n FROM S GROUP BY k AGGREGATE BY v EVERY sec ... hour; "+
		"INSERT INTO O SELECT n FROM T JOIN A ON A.k == T.k WITHIN 0L, 9000L PER 'sec';",
		formatTimeline(`2500 S "a", 1200`, `2600 T "a", 0`, `2700 T "b", 0`))
	text := strings.Join(strings.Fields(renderExplanation(t, s, Question{})), " ")
	for _, expected := range []string{
		"A adds ['a', 1200] to the second from 1000 up to 2000.",
		"It also counts in the minute and hour of that second.",
		"It is late: its v is 1200, and that second has ended.",
		"It reads [1000, 'a', 1] from A, for the second from 1000 up to 2000.",
		"among the seconds that start from 0 up to 9000, A has no row for ON A.k == T.k.",
	} {
		if !strings.Contains(text, expected) {
			t.Errorf("expected %q, got %s", expected, text)
		}
	}
}
