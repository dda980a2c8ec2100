package sim_test

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/deviation"
)

type keyedSend struct {
	at        int64
	stream, k string
	v         int64
}

// A scenario fails at its first lost event, so it cannot state the rows that follow one.
func TestSiddhiRowsAfterLostEvent(t *testing.T) {
	const nullIfNegative = "ifThenElse(v < 0, convert('x', 'long'), v)"
	for name, test := range map[string]struct {
		app       string
		sends     []keyedSend
		deviation *deviation.Deviation
		expected  string
	}{
		"the event whose window condition throws stays in the join content": {
			`define table E (b bool); from S left outer join E select k, E.b insert into N;
			from T unidirectional join N#window.expression('or(b)') select N.k insert into O;`,
			[]keyedSend{{0, "S", "p", -1}, {1, "T", "q", 0}}, deviation.NullCrash, "1 ['p']",
		},
		"an absence throws on a linked match whose empty slot passes its filter": {
			`from every a=S[v == 1] -> every not S[not (v > 0)] and b=S[v == 2] select a.k, b.k as bk insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "q", 1}, {2, "S", "r", 2}, {3, "S", "s", 2}}, deviation.LostMatchRows, "2 ['p', 'r']; 2 ['q', 'r']",
		},
		"the event whose batch condition throws does not enter the join content": {
			`define table E (b bool); from S left outer join E select k, E.b insert into N;
			from T left outer join N#window.expressionBatch('or(b)') select N.k insert into O;`,
			[]keyedSend{{0, "S", "p", -1}, {1, "T", "q", 0}}, deviation.NullCrash, "1 [null]",
		},
		"an upsert inserts no row if its condition is null for a pending row": {
			`@PrimaryKey('k') define table D (k string, b bool); define table E (b bool);
			from S left outer join E select k, E.b insert into N;
			from N#window.lengthBatch(2) update or insert into D on D.b;
			from T left outer join D select D.k insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "q", 2}, {2, "T", "r", 0}}, deviation.NullKey, "2 [null]",
		},
		"an absence that takes a linked match for a hit loses the event": {
			`from every e1=S -> every not S[k != 'b'] and e2=S within 5 millisec select e1.v as a, e2.v as b insert into O;`,
			[]keyedSend{{5, "S", "c", 1}, {12, "S", "c", 2}, {12, "S", "b", 4}, {13, "S", "b", 5}},
			deviation.LostMatchRows, "12 [1, 2]; 12 [2, 4]; 12 [1, 4]",
		},
		"a primary key that contains an int rejects a long": {
			`@PrimaryKey('v') define table D (k string, v long);
			from S[v > 0] insert into D; from S[v == 0] update D set D.v = 4 on D.k == k;
			from T join D select D.k insert into O;`,
			[]keyedSend{{0, "S", "p", 4}, {1, "S", "p", 0}, {2, "S", "q", 7}, {3, "T", "r", 0}}, deviation.SetType, "3 ['p']",
		},
		"an upsert throws on a mistyped row that it has not inserted yet": {
			`define table D (k string, v long);
			from S#window.lengthBatch(3) update or insert into D set D.v = 4 on D.v != v;
			from T left outer join D select D.k insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "q", 2}, {2, "S", "r", 7}, {3, "T", "s", 0}}, deviation.SetType, "3 [null]",
		},
		"an update changes the rows before a mistyped row": {
			`define table D (k string, v long);
			from S[v > 0] insert into D; from S[v == 0] update D set D.v = 4 on D.k == k or D.v == v;
			from T join D select D.k, D.v insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "q", 6}, {2, "S", "q", 0}, {3, "S", "p", 0}, {4, "T", "r", 0}}, deviation.SetType, "4 ['p', 4]; 4 ['q', 4]",
		},
		"a delete removes the rows before a mistyped row": {
			`define table D (k string, v long);
			from S[v > 0] insert into D; from S[v == 0] update D set D.v = 4 on D.k == k; from S[v < 0] delete D on D.v > v;
			from T join D select D.k insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "q", 6}, {1, "S", "r", 7}, {2, "S", "q", 0}, {3, "S", "p", -1}, {4, "T", "r", 0}}, deviation.SetType, "4 ['q']; 4 ['r']",
		},
		"IN scans a numeric primary key in ascending order": {
			`@PrimaryKey('id') define table D (id long, k string, v long);
			from S[v > 0] select v as id, k, v insert into D; from S[v == 0] update D set D.v = 4 on D.k == k;
			from T select (D.v == v) in D as isFound insert into O;`,
			[]keyedSend{{0, "S", "p", 9}, {1, "S", "q", 5}, {1, "S", "r", 2}, {2, "S", "q", 0}, {3, "T", "s", 9}, {4, "T", "s", 2}}, deviation.SetType, "4 [true]",
		},
		"a delete empties its own key before another index throws": {
			`@index('k') @index('v') define table D (k string, v long);
			from S[v > 0] insert into D;
			from S[v < 0] select k, ` + nullIfNegative + ` as v update D set D.v = v on D.v == 1L;
			from S[v == 0] delete D on D.k == k;
			from T select (D.k == k) in D as isFound insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "p", 2}, {2, "S", "p", -1}, {3, "S", "p", 0}, {4, "T", "p", 0}}, deviation.NullKey, "4 [false]",
		},
		"a condition does not compare a mistyped row that the index does not find": {
			`@PrimaryKey('v') define table D (k string, v long);
			from S[v != 0] insert into D; from S[v == 0] update D set D.v = 4 on D.k == k and D.v == 5L;
			from T[(D.k == k and D.v <= v) in D] select k insert into O;`,
			[]keyedSend{{0, "S", "p", 5}, {1, "S", "p", -2}, {2, "S", "p", 0}, {3, "T", "p", -1}}, deviation.SetType, "3 ['p']",
		},
		"a search that throws leaves the later events their expiry timestamp": {
			`from S#window.lengthBatch(2) left outer join T on math:parseLong(ifThenElse(S.v < 0, 'x', '2')) <= T.v
			select eventTimestamp() as e insert expired events into O;`,
			[]keyedSend{{0, "S", "p", -1}, {1, "S", "q", 1}, {2, "T", "r", 0}, {3, "S", "s", 1}, {4, "S", "t", 1}}, nil, "4 [0]; 4 [4]",
		},
		"a snapshot corrupts a corrupted partition key": {
			`define window W (k string, v long) length(1); from W select k insert into O;
			partition with (k of S) begin
			from S insert into W; from S#window.length(2) output snapshot every 10 millisec insert all events into W;
			end;`,
			[]keyedSend{{24, "S", "p", 1}}, deviation.CorruptedPartitionKey, "24 ['p']",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var faults []*expr.Fault
			r := startRun(t, test.app, sim.Options{
				Semantics: semantics.Options{Mode: semantics.Siddhi}, OnLostEvent: func(fault *expr.Fault) { faults = append(faults, fault) },
			})
			for _, send := range test.sends {
				r.sendRow(send.at, send.stream, send.k, send.v)
			}
			_ = r.Finish(50) // returns the first lost event
			if len(faults) != 1 || faults[0].Deviation != test.deviation {
				t.Errorf("expected one fault with the deviation %v, got %v", test.deviation, faults)
			}
			if got := strings.Join(r.rows, "; "); got != test.expected {
				t.Errorf("expected the rows %s, got %s", test.expected, got)
			}
		})
	}
}

// In each app, Siddhi's rows from the expected instant on depend on hash order, although only one row is due.
func TestHashOrderOfIdleTimersAndScans(t *testing.T) {
	for name, test := range map[string]struct {
		app      string
		sends    []keyedSend
		expected int64
	}{
		"an idle timeout can defer another past a tick": {
			"partition with (k of S) begin from S#window.externalTimeBatch(v, 7, 0, 6) output last every 4 millisec insert into O; end;",
			[]keyedSend{{0, "S", "p", 1}, {12, "S", "q", 1}}, 18,
		},
		"an idle tick can defer another past an event in playback": {
			"@app:playback partition with (k of S) begin from S#window.lengthBatch(2) output all every 10 millisec insert into O; end;",
			[]keyedSend{{0, "S", "p", 1}, {0, "S", "q", 1}, {25, "S", "p", 1}}, 25,
		},
		"a scan finds a match or a mistyped row first": {
			`@PrimaryKey('v', 'k') define table D (k string, v long);
			from S[v > 0] insert into D; from S[v == 0] update D set D.v = 4 on D.k == k;
			from T[(D.k == k or D.v == v) in D] insert into O;`,
			[]keyedSend{{0, "S", "b", 4}, {1, "S", "c", 2}, {2, "S", "c", 0}, {3, "T", "b", -1}}, 3,
		},
		"a scan finds a match or a null first": {
			`@index('k') define table D (k string, b bool); define table E (b bool);
			from S[v < 0] left outer join E select k, E.b insert into D; from S[v > 0] select k, true as b insert into D;
			from T[(D.b) in D] insert into O;`,
			[]keyedSend{{0, "S", "p", 1}, {1, "S", "q", -1}, {2, "T", "r", 0}}, 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var instants []int64
			onHashOrder := func(at int64) { instants = append(instants, at) }
			r := startRun(t, test.app, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi, OnHashOrder: onHashOrder}})
			for _, send := range test.sends {
				r.sendRow(send.at, send.stream, send.k, send.v)
			}
			if err := r.Finish(50); err != nil || len(instants) == 0 || instants[0] != test.expected {
				t.Errorf("expected the first instant %d, got %v and error %v", test.expected, instants, err)
			}
		})
	}
}
