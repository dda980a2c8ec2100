package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

// prelude is the first line of every app in these tests.
const prelude = "define stream S (k string, v long, n int, o object); define stream R (k string, w double); " +
	"define table T (k string, a int); define window W (k string, v long) length(2); " +
	"define stream Busy (k string, n int);\n"

// invalidApps pairs a source, in which ^ marks the error position, with a substring of the expected message.
var invalidApps = []struct{ app, expectedMessage string }{
	// Definitions
	{"define stream ^S (k string);", "S is defined twice, in different ways: here and at app.sql:1:15"},
	{"define table ^Busy (k string, n int);", "defined twice"},
	{"create sink ^Busy (k string, n int);", "defined twice"},
	{"define window ^W (k string, v long) length(3);", "defined twice"},
	{"@PrimaryKey('k') define table ^T (k string, a int);", "defined twice"},
	{"define stream X (a int, ^a long);", "X declares the attribute a twice: here and at app.sql:2:18"},
	{"@PrimaryKey(^'kee') define table O (key string); from S select k as key insert into O", "unknown attribute kee in O; did you mean key?"},
	{"define table O (k string); create unique index I on table O (^x); from S select k insert into O", "unknown attribute x in O"},
	{"@PrimaryKey(^'o') define table O (o object); from S select o insert into O", "o is an object, which cannot be a primary key"},
	{"create trigger ^G with (); from G insert into O", "neither interval nor expression"},
	{"create trigger G with (interval = 1 sec, ^expression = 'start'); from G insert into O", "exactly one of"},
	{"create trigger G with (interval = ^0); from G insert into O", "interval: expected a positive duration"},
	{"create trigger G with (interval = ^'1 sec'); from G insert into O", "interval: expected a positive duration"},
	{"create trigger G with (expression = ^5); from G insert into O", "expression: expected 'start' or a cron expression"},
	{"define trigger G at ^'hourly'; from G insert into O", "cron"},

	// Names
	{"from ^Bussy insert into O", "unknown stream Bussy; did you mean Busy?"},
	{"from ^X insert into O;\nfrom S insert into X", "the first query that writes it is at app.sql:3:1; declare X"},
	{"from ^Elsewhere insert into O", "unknown stream Elsewhere; the app has S, R, T, W, Busy, O"},
	{"from S[k != ^NULL] insert into O", "there is no null literal; test with x IS NULL"},
	{"from S having k != ^null insert into O", "test with x IS NULL"},
	{"from ^X insert into X; from X insert into O", "X is read before it exists"},
	{"from S select ^kk insert into O", "unknown attribute kk in S; did you mean k?; S has (k string, v long, n int, o object)"},
	{"from S select ^s.k insert into O", "unknown qualifier s; did you mean S?"},
	{"from S as a select ^S.k insert into O", "S has the alias a here"},
	{"from S select ^S[0].k insert into O", "is valid only in a pattern"},
	{"from S[^x > 1] select v as x insert into O", "it is an alias of the select list, and a filter can read only input attributes"},
	{"from S select k as x, count() as c group by ^x insert into O", "GROUP BY can read only input attributes"},
	{"from S select v as x, ^x + 1 as y insert into O", "SELECT can read only input attributes"},
	{"from S select ^kk as kk insert into O", "did you mean k?"},
	{"from S[^w > 1] join R select v insert into O", "unknown attribute w in S;"},
	{"from S join R select ^k insert into O", "write S.k or R.k"},
	{"from S as a join R as b select ^* insert into O", "write a.k or b.k; * selects it twice"},
	{"from S join S select ^v insert into O", "name the sides with AS"},
	{"from S join R select R.^v insert into O", "unknown attribute v in R"},

	// The select stage
	{"from S select ^v + 1 insert into O", "v + 1 has no name; add AS name"},
	{"from S select k, v as ^k insert into O", "two output attributes are named k, here and at app.sql:2:15; add AS name"},
	{"from S select k, ^count() as n insert into Busy", "Busy.n: expected int, got long from count()"},
	{"from S select k insert into ^Busy", "Busy: expected 2 attributes, got 1: n is missing"},
	{"from S select k, n, ^v insert into Busy", "v is extra"},
	{"from S select ^n, k insert into Busy", "attribute 1 of Busy: expected k, got n"},
	{"from S select v insert into O; from S select ^n as v insert into O", "O.v: expected long, got int from n"},
	{"from S select sum(v) as total where ^v > 5 insert into O", "WHERE filters output rows; to filter the input, write S[v > 5]"},
	{"from S select sum(v) as s where s > 1 and (^v > 5 or v < 0) and n > 0 insert into O", "write S[(v > 5 or v < 0) and n > 0]"},
	{"from S select sum(v) as v having ^S.v > 5 insert into O", "S.v is an input attribute"},
	{"from S select sum(v) as total having ^totl > 5 insert into O", "did you mean total?"},
	{"from S select sum(v) as s having s > 5 ^where v > 1 insert into O", "to filter the input, write S[v > 1]"},
	{"from S select sum(v) as s where v > 1 ^having s > 5 insert into O", "to filter the input, write S[v > 1]"},
	{"from S limit 1 ^limit 2 insert into O", "LIMIT twice: here and at app.sql:2:8"},
	{"from S having ^v insert into O", "must be bool"},
	{"from S select k order by ^v insert into O", "v is not an output attribute"},
	{"from S order by ^o insert into O", "o is an object"},
	{"from S select k group by ^o insert into O", "o is an object"},
	{"from S limit ^1.5 insert into O", "LIMIT: expected a non-negative integer"},
	{"from S offset ^2f insert into O", "OFFSET: expected a non-negative integer"},
	{"from S output every ^0 events insert into O", "output rate: expected at least 1 EVENTS or 1 millisec, got 0"},
	{"from S output snapshot every ^0 sec insert into O", "output rate: expected at least 1 EVENTS or 1 millisec, got 0"},

	// Windows
	{"from S#window.^timeBach(1) insert into O", "unknown window timeBach; did you mean timeBatch?"},
	{"from S#window.^timeBatch() insert into O", "too few arguments for TUMBLING_TIME: expected at least 1, got 0; write TUMBLING_TIME(period), TUMBLING_TIME(period, start)"},
	{"from S#window.time(1, ^2) insert into O", "too many arguments"},
	{"from S#window.^batch(*) insert into O", "does not accept *"},
	{"from S#window.timeBatch(^0) insert into O", "period must be positive, got 0; write TUMBLING_TIME(period)"},
	{"from S#window.timeBatch(^1.5) insert into O", "milliseconds), got the double 1.5"},
	{"from S#window.timeBatch(^v) insert into O", "expected period (a constant such as 20 sec, or an integer number of milliseconds), got the name v"},
	{"from S#window.timeBatch(^2 * 5) insert into O", "got the expression 2 * 5"},
	{"from S#window.timeBatch(1, ^'x') insert into O", "or current (true or false)"},
	{"from S#window.timeBatch(1, ^true, 0) insert into O", "expected start"},
	{"from S#window.length(^5L) insert into O", "expected n (an int constant)"},
	{"from S#window.length(^-1) insert into O", "n must be 0 or more"},
	{"from S#window.timeLength(1, ^0) insert into O", "n must be positive"},
	{"from S#window.externalTime(^n, 1) insert into O", "time: expected a long attribute, got n of type int"},
	{"from S#window.externalTime(^vv, 1) insert into O", "did you mean v?"},
	{"from S#window.externalTimeBatch(v, 1, ^k) insert into O", "start: expected a long attribute"},
	{"from S#window.externalTimeBatch(v, 1, 0, ^-1) insert into O", "timeout must be 0 or more"},
	{"from S#window.session(1, ^v) insert into O", "key: expected a string attribute"},
	{"from S#window.session(1, k, ^2) insert into O", "latency must be at most the gap"},
	{"from S#window.^sort(1) insert into O", "too few"},
	{"from S#window.sort(1, ^'v') insert into O", "expected an attribute"},
	{"from S#window.sort(1, v, ^'up') insert into O", "expected 'asc' or 'desc'"},
	{"from S#window.sort(1, v, 'asc', ^'desc') insert into O", "expected an attribute"},
	{"from S#window.sort(1, ^o) insert into O", "o is an object"},
	{"from S#window.cron(^'* * *') insert into O", "write CRON('schedule')"},
	{"from S#window.expression('last.^x > 1') insert into O", "unknown attribute x in S"},
	{"from S#window.expression('^count()') insert into O", "must be bool"},
	{"from S#window.expression('count() <^') insert into O", "write SLIDING_EXPRESSION('condition')"},
	{"define window X (k string) time(^0); from X insert into O", "period must be positive"},

	// Inputs
	{"from ^T insert into O", "can be read only by IN, or in a join"},
	{"from T as a join ^T as b select a.k insert into O", "can be read only by IN"},
	{"from S join T#window.^length(1) select v insert into O", "cannot have a window"},
	{"from W#window.^length(1) insert into O", "cannot have a second window"},
	{"from ^#X insert into O", "exists only inside a partition"},
	{"from S insert into ^#X", "exists only inside a partition"},
	{"from S unidirectional join ^R unidirectional select v insert into O", "only one may be"},
	{"from S[(R.k == k) in ^R] insert into O", "R is a stream, but IN requires a table"},
	{"from S[T.^kk == k in T] insert into O", "unknown attribute kk in T; did you mean k?"},
	{"from S[(k == 'a') in ^TT] insert into O", "unknown table TT; did you mean T?"},

	// Partitions
	{"partition with (^x of S) begin from S insert into O end", "unknown attribute x"},
	{"partition with (k of ^SS) begin from S insert into O end", "unknown stream SS"},
	{"partition with (k of S, v of ^S) begin from S insert into O end", "two keys for S"},
	{"partition with (k of ^T) begin from S insert into O end", "T is a table"},
	{"partition with (^o of S) begin from S insert into O end", "o is an object"},
	{"partition with (^v as 'x' of S) begin from S insert into O end", "must be bool"},
	{"partition with (k of S) begin from S insert into #Inner; from ^Inner insert into O end", "did you mean #Inner?"},
	{"partition with (k of S) begin from S insert into #X end partition with (k of S) begin from ^#X insert into O end", "unknown stream #X"},

	// Table changes
	{"from S ^delete T", "DELETE requires an ON condition"},
	{"from S delete ^Busy on true", "Busy is a stream, but DELETE requires a table"},
	{"from S update ^TT on true", "unknown table TT; did you mean T?"},
	{"from S delete T set ^T.a = 1 on true", "DELETE does not accept SET"},
	{"from S update T set a = 1, ^T.a = 2 on true", "a is set twice"},
	{"from S update T set ^b = 1 on true", "unknown attribute b in T"},
	{"from S update T set a = ^k on true", "string"},
	{"from S select k delete T on ^v > 1", "v is not an output attribute"},
	{"from S select k delete T on ^a > 1", "T.name is an attribute of the stored row"},
	{"from S delete T on T.k == ^S.k", "unknown qualifier S"},
	{"from S select k, ^v update T on true", "without SET, an update may select only attributes of the table"},
	{"from S select k, ^v as a update T on true", "T.a: expected int, got long from v"},
	{"from S select k update or insert into ^T on true", "a is missing"},

	// Frequency windows
	{"from S#window.frequent(^0) insert into O", "n must be positive"},
	{"from S#window.frequent(1, ^v) insert into O", "key: expected a string attribute"},
	{"from S#window.lossyFrequent(0.5, ^0.0) insert into O", "error must be above 0 and at most 1, got 0.0"},
	{"from S#window.lossyFrequent(^1, 0.1) insert into O", "support (a double constant such as 0.1)"},

	// Stream functions
	{"from S#^unique:deduplicate(k) insert into O", "write unique:deduplicate(key, period)"},
	{"from S#unique:deduplicate(k, ^0L) insert into O", "period must be positive"},
	{"from S#reorder:kslack(^k) insert into O", "time: expected a long expression, got k of type string"},
	{"from S#reorder:kslack(1L, ^-1L) insert into O", "timeout must be 0 or more"},
	{"from S#reorder:kslack(1L, ^true, 1L) insert into O", "argument 2 of reorder:kslack"},
	{"from S#window.^reorder:kslack(1L) insert into O", "is a stream function, not a window"},
	{"from S[^expiryTimeStamp > 0]#throttler:timeBatch(1) insert into O", "unknown attribute expiryTimeStamp"},
	{"from S#throttler:timeBatch(1) insert into X; from X#^throttler:timeBatch(1) insert into O", "which X already has"},

	// Incremental aggregations
	{"define aggregation A from ^X select count() as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "unknown stream X"},
	{"define aggregation A from ^W select count() as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "must be a declared stream"},
	{"define aggregation A from S#window.^length(1) select count() as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "cannot have a window"},
	{"define aggregation A from S^[v > 1] select count() as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "filters and stream functions"},
	{"define aggregation A from S select ^* aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "cannot select *"},
	{"define aggregation A from S select ^stdDev(v) as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "cannot compute stdDev"},
	{"define aggregation A from S select sum(^v * 2) as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "expected one attribute"},
	{"define aggregation A from S select ^sum(v) + 1 as s aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "aggregates inside an expression"},
	{"define aggregation A from S select ^v as AGG_TIMESTAMP aggregate every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "start of the bucket"},
	{"define aggregation A from S select v aggregate by ^n every sec; from R join A within 1L, 2L per 'sec' select w insert into O", "expected long or string, got int"},
	{"define aggregation A from S select v aggregate every sec, ^week; from R join A within 1L, 2L per 'sec' select w insert into O", "got week"},
	{"define aggregation A from S select v aggregate every sec, ^seconds; from R join A within 1L, 2L per 'sec' select w insert into O", "second twice"},
	{"define aggregation A from S select v aggregate every min ... ^sec; from R join A within 1L, 2L per 'sec' select w insert into O", "ascending range"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from ^A select s insert into O", "emits no events"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from T join ^A within 1L, 2L per 'sec' select s insert into O", "emits no events"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from every a = R -> b = ^A select a.k insert into O", "emits no events"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join ^A within 1L, 2L select s insert into O", "both WITHIN and PER"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A#window.^length(1) within 1L, 2L per 'sec' select s insert into O", "cannot have a window"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within ^1, 2 per 'sec' select s insert into O", "expected long or string, got int"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within ^1L per 'sec' select s insert into O", "expected string, got long"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within ^2L, 2L per 'sec' select s insert into O", "start before the end"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within R.k, ^'2026-02-30 00:00:00' per 'sec' select s insert into O", "valid date"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within ^'2026-**-01 **:**:**' per 'sec' select s insert into O", "may be **"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within ^s, 2L per 'sec' select s insert into O", "only the triggering event"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within 1L, 2L per ^'day' select s insert into O", "granularity of A ('second'), got 'day'"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A within 1L, 2L per 'sec' select ^* insert into O", "SELECT *"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R join A^[s > 1] within 1L, 2L per 'sec' select s insert into O", "filters on an aggregation"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; partition with (k of R) begin from R join ^A within 1L, 2L per 'sec' select s insert into O end", "inside a partition"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from R[true in ^A] insert into O", "IN requires a table"},
	{"from S join R ^within 1 select v insert into O", "neither side"},
	{"define aggregation A from S select sum(v) as s aggregate every sec; from S select v insert into ^A; from R join A within 1L, 2L per 'sec' select w insert into O", "cannot write to"},

	// Unsupported constructs
	{"from every a = S -> b = R select a.k output snapshot every ^1 sec insert into X; from X insert into O", "patterns with OUTPUT SNAPSHOT are not supported, and O depends on this one; exclude O from check"},
	{"from ^(from S select k return) insert into O", "queries nested in FROM"},
	{"create sink O (k string); create sink X (k string); from ^(from S return) select k insert into X; from X insert into O", "X depends on this one; exclude X"},
	{"from S^#timeBatch(5) insert into O", "write #window.timeBatch(…)"},
	{"from ^!S insert into O", "fault streams"},
	{"from S^#reorder:akslack(v, v) insert into O", "the supported stream functions are unique:deduplicate, reorder:kslack"},
	{"from S^#reorder:kslack(1L) join R select v insert into O", "stream functions in a join"},
	{"from every a = S^#reorder:kslack(1L) -> b = R select a.k insert into O", "stream functions in a pattern"},
	{"from S#reorder:kslack(1L)^#unique:deduplicate(k, 1L) insert into O", "two stream functions"},
	{"from S#reorder:kslack(1L) window ^unique:deduplicate(k, 1L) insert into O", "two stream functions"},
	{"from S#window.length(1)^#unique:deduplicate(k, 1L) insert into O", "stream functions after a window"},
	{"from W^#unique:deduplicate(k, 1L) insert into O", "stream functions after a window"},
	{"from S#unique:deduplicate(k, 1L)#window.^time(1) insert into O", "windows with a timer after unique:deduplicate"},
	{"from S#throttler:timeBatch(1)#window.^length(1) insert into O", "windows after throttler:timeBatch"},
	{"from S#throttler:timeBatch(1) output snapshot every ^1 sec insert into O", "OUTPUT SNAPSHOT"},
	{"partition with (k of S) begin from S#^reorder:kslack(1L, 1 sec) insert into O end", "with a timeout are not supported inside a partition"},
	{"from S^#log() insert into O", "stream functions such as #log"},
	{"from S#window.^custom:time(k, 1) insert into O", "custom:time windows"},
	{"define window X (k string) ^custom:top(1); from X insert into O", "custom:top windows are not supported, and O depends on this one"},
	{"from S#window.^frequent(1) join R select v insert into O", "frequent windows without a key are not supported in a join"},
	{"from S select ^json:getString(k, 'a') as x insert into O", "and O depends on this one"},
	{"define function sum[js] return int {}; from S select ^sum(v) as x insert into O", "script functions"},
	{"from S select k having ^count() > 1 insert into O", "select it with AS"},
	{"from S left outer join R select v having ^R is null insert into O", "whole side"},
	{"from S join R select v output snapshot every ^1 sec insert into O", "SNAPSHOT"},
	{"from S#window.length(1)^[v > 1] join R select v insert into O", "move the condition into ON"},
	{"from S join T^[a > 1] select v insert into O", "filters on a table"},
	{"from R join W^[v > 1] select v insert into O", "filters on a named window"},
	{"partition with (k of R) begin from R join ^W select v insert into O end", "inside a partition"},
}

func TestResolveErrors(t *testing.T) {
	for _, c := range invalidApps {
		t.Run(c.app, func(t *testing.T) {
			text := prelude + c.app
			file := source.NewFile("app.sql", strings.Replace(text, "^", "", 1))
			_, err := plan.Load(file.GetFullExcerpt(), nil)
			sourceError, ok := errors.AsType[*source.Error](err)
			if !ok {
				t.Fatalf("expected an error with a position, got %v", err)
			}
			if expected := file.GetPosition(strings.Index(text, "^")); sourceError.Pos != expected || !strings.Contains(err.Error(), c.expectedMessage) {
				t.Errorf("expected %s: …%s…\ngot      %v", expected, c.expectedMessage, err)
			}
		})
	}
}

func TestUnreachableQueriesAreNotValidated(t *testing.T) {
	for _, c := range invalidApps {
		text := prelude + strings.Replace(c.app, "^", "", 1) + "; define stream Isolated (x int); from Isolated insert into Requested"
		_, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil, "Requested")
		if isDefinitionError := strings.Contains(c.expectedMessage, "defined twice") || strings.Contains(c.expectedMessage, "declares"); (err != nil) != isDefinitionError {
			t.Errorf("%s: expected an error: %t, got %v", c.app, isDefinitionError, err)
		}
	}
}
