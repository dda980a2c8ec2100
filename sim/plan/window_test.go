package plan_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

func TestWindowArgumentRanges(t *testing.T) {
	for _, c := range []struct {
		// call contains %d for the argument under test.
		call, parameter    string
		boundary, rejected int
	}{
		{"SLIDING_TIME(%d)", "period", 1, 0},
		{"TUMBLING_TIME(%d)", "period", 1, 0},
		{"delay(%d)", "period", 1, 0},
		{"externalTime(v, %d)", "period", 1, 0},
		{"externalTimeBatch(v, %d)", "period", 1, 0},
		{"externalTimeBatch(v, 1, 0, %d)", "timeout", 0, -1},
		{"SLIDING_TIME_LENGTH(%d, 1)", "period", 1, 0},
		{"SLIDING_TIME_LENGTH(1, %d)", "n", 1, 0},
		{"SLIDING_LENGTH(%d)", "n", 0, -1},
		{"TUMBLING_LENGTH(%d)", "n", 0, -1},
		{"TUMBLING(%d)", "n", 0, -1},
		{"SORT(%d, v)", "n", 0, -1},
		{"SESSION(%d)", "gap", 1, 0},
		{"SESSION(5, k, %d)", "latency", 0, -1},
		{"SESSION(5, k, %d)", "latency", 5, 6},
	} {
		t.Run(fmt.Sprintf(c.call, c.rejected), func(t *testing.T) {
			loadQuery(t, "S window "+fmt.Sprintf(c.call, c.boundary))

			template := prelude + "from S window " + c.call + " insert into O"
			file := source.NewFile("app.sql", fmt.Sprintf(template, c.rejected))
			_, err := plan.Load(file.GetFullExcerpt(), nil)
			sourceError, ok := errors.AsType[*source.Error](err)
			if !ok {
				t.Fatalf("expected an error with a position, got %v", err)
			}
			assertEqual(t, "offset", sourceError.Pos.Offset, strings.Index(template, "%d"))
			if pattern := fmt.Sprintf(`: %s\b.*got %d\b`, c.parameter, c.rejected); !regexp.MustCompile(pattern).MatchString(sourceError.Message) {
				t.Errorf("expected a message that matches %q, got %q", pattern, sourceError.Message)
			}
		})
	}
}
