package plan_test

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

func TestInvalidUniqueWindowsAreRejected(t *testing.T) {
	for call, expected := range map[string]string{
		"unique:ever()":                         "too few arguments for unique:EVER",
		"unique:ever(o)":                        "the key of a window",
		"unique:first(k, missing)":              "unknown attribute missing",
		"unique:length(k, 0)":                   "n must be positive, got 0",
		"unique:externalTimeBatch(k, t, 10, t)": "argument 4 of unique:TUMBLING_EXTERNAL_TIME",
		"unique:evr(k)":                         "unknown window unique:evr",
		"ever(k)":                               "unknown window ever",
	} {
		text := "define stream S (k string, t long, o object); from S#window." + call + " insert into O"
		if _, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: expected an error with %q, got %v", call, expected, err)
		}
	}
}

func TestTableInWindowKeyIsReachable(t *testing.T) {
	app := loadApp(t, `define window X (k string) unique:ever((T.k == k) in T); from S select k, n as a insert into T; from X insert into O`)
	assertEqual(t, "reachable", joinReachableNames(app), "S T X O")
}
