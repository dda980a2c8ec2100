package sim_test

import (
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

// startSiddhiRun starts a run under the Siddhi semantics. The rows that these tests expect are those of Siddhi 5.1.30.
func startSiddhiRun(t *testing.T, text string, noFold bool) *testRun {
	t.Helper()
	return startRun(t, text, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}, NoFold: noFold})
}

// sendChunk sends rows to S as one chunk. It ignores an error, because Finish returns it again.
func (r *testRun) sendChunk(at int64, rows ...value.Row) {
	_ = r.Send(input.Send{At: at, Stream: r.app.FindStream("S"), Rows: rows, Batch: true})
}

func newValueRow(v int64) value.Row { return value.Row{value.OfString("a"), value.OfLong(v)} }

var nullValueRow = value.Row{value.OfString("a"), {}}

func TestSortLosesAllEventsAfterNullKey(t *testing.T) {
	r := startSiddhiRun(t, "from S#window.sort(1, v) select v insert into O", false)
	r.sendChunk(0, newValueRow(1))
	r.sendChunk(1, nullValueRow)
	r.sendChunk(2, newValueRow(0))
	r.assertRowsAfterException(t, "SORT compared a null key", "0 [1]")
}

func TestSessionExpiresEventsOfLostChunk(t *testing.T) {
	r := startSiddhiRun(t, "from S#window.session(5 millisec, k) select v insert all events into O", false)
	r.sendChunk(0, newValueRow(1), value.Row{{}, value.OfLong(2)}, newValueRow(3))
	r.assertRowsAfterException(t, "SESSION got a null key", "5 [1]")
}

func TestNullTimeLosesBatchesThatItsChunkClosed(t *testing.T) {
	for _, noFold := range []bool{false, true} {
		r := startSiddhiRun(t, "from S#window.externalTimeBatch(v, 10) select count() as n insert into O", noFold)
		r.sendChunk(0, newValueRow(0))
		r.sendChunk(1, newValueRow(10), newValueRow(11), nullValueRow, newValueRow(12))
		r.sendChunk(2, newValueRow(20))
		r.assertRowsAfterException(t, "TUMBLING_EXTERNAL_TIME got a null time", "2 [2]")
	}
}
