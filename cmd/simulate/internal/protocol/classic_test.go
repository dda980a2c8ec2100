package protocol

import (
	"errors"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/semantics"
)

const inputDefinition = "CREATE STREAM S (k string, v int);\n"

func TestWhereOnInputAttributesBecomesFilter(t *testing.T) {
	for query, expected := range map[string]string{
		"SELECT k FROM S WHERE v > 3":                                       "from S[v > 3] select k insert",
		"SELECT v + 1 AS w FROM S WINDOW SLIDING_LENGTH(2) WHERE w * 2 > v": "from S#window.length(2)[(v + 1) * 2 > v] select v + 1 as w insert",
		"SELECT v + 1 AS v FROM S[v > 0] WHERE v > 3 AND S.v < 9":           "from S[v > 0][v + 1 > 3 and S.v < 9] select v + 1 as v insert",
		"SELECT v FROM S WHERE v > 3":                                       "from S select v having v > 3 insert",
	} {
		text, err := formatClassicApp(loadApp(t, inputDefinition+"INSERT INTO O "+query, "O"))
		if err != nil || !strings.Contains(text, expected) {
			t.Errorf("%s: expected %q, got %q, %v", query, expected, text, err)
		}
	}
	grouped := loadApp(t, inputDefinition+"INSERT INTO O SELECT k FROM S WINDOW TUMBLING_LENGTH(2) GROUP BY k WHERE v > 3", "O")
	if _, err := formatClassicApp(grouped); !errors.Is(err, conformance.ErrUnsupported) {
		t.Errorf("expected ErrUnsupported with GROUP BY, got %v", err)
	}
}

func TestAppKeepsPlaybackAnnotation(t *testing.T) {
	app := loadApp(t, "@App:name('x') @App:playback(idle.time = '5 sec', increment = '2 sec')\n"+inputDefinition+"INSERT INTO O FROM S", "O")
	text, err := formatClassicApp(app)
	if expected := "@app:playback(idle.time = '5 sec', increment = '2 sec')"; err != nil || !strings.HasPrefix(strings.ToLower(text), expected) {
		t.Errorf("expected the prefix %q, got %q, %v", expected, text, err)
	}
}

func TestHangRoundTrips(t *testing.T) {
	request := `{"id":1,"app":"define stream S (v int); from S#window.delay(10) insert into O;","start":0,"until":50,"watch":["O"],` +
		`"sends":[{"at":0,"stream":"S","rows":[[1]]},{"at":20,"stream":"S","rows":[[2],[3]],"batch":true}]}`
	line := server{engine: conformance.Core{}, mode: semantics.Siddhi, lineLimit: maxLineBytes}.handleRequest(t.Context(), []byte(request))
	if expected := `{"id":1,"rows":[{"at":10,"stream":"O","row":[1]}],"hang":20}`; string(line) != expected {
		t.Fatalf("expected %s, got %s", expected, line)
	}
	result, err := decodeResponse(line, 1, nil)
	if fault, ok := errors.AsType[*expr.Fault](result.engineErr); err != nil || !ok || fault.Effect != expr.Hangs || fault.At != 20 {
		t.Errorf("expected a hang at 20, got %v, %v", result.engineErr, err)
	}
}
