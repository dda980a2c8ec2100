package protocol

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

func TestRequestDescribesAggregation(t *testing.T) {
	app, err := plan.Load(source.NewFile("app.sql", `CREATE STREAM S (k string, t long);
		@purge(enable = 'true') CREATE AGGREGATION A SELECT k, count() AS n FROM S GROUP BY k AGGREGATE BY t EVERY min ... day;
		INSERT INTO O SELECT n FROM S JOIN A WITHIN 0L, t PER 'hour';`).GetFullExcerpt(), nil)
	if err != nil {
		t.Fatal(err)
	}
	classic, err := formatClassicApp(app)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := encodePlan(app)
	if err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{
		"@purge(enable = 'false') define aggregation A from S select k, count() as n group by k aggregate by t every min ... day;",
		`"kind":"aggregation"`, `"aggregation":{"from":"S","groupBy":["k"],"select":[{"name":"k"`, `"by":{"type":"long","text":"t"`,
		`"every":["minute","hour","day"]`, `"within":[{"type":"long","text":"0L"`, `"per":{"type":"string","text":"'hour'"`,
	} {
		if got := classic + string(encoded); !strings.Contains(got, expected) {
			t.Errorf("expected %s, got %s", expected, got)
		}
	}
}
