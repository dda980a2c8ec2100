package sim_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

func startTimerRun(t *testing.T, text string) *testRun {
	t.Helper()
	return startRun(t, text, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}})
}

// Each case would take hours if a heartbeat or an idle boundary cost a step.
func TestSiddhiIdleTimeIsFree(t *testing.T) {
	const (
		heartbeat = "@app:playback(idle.time = '1 millisec', increment = '2 millisec') "
		expiry    = "from S#window.time(2000000000000L) select k insert expired events into O;"
		batches   = "from S#window.timeBatch(2) insert into T; from T#window.timeBatch(2, 0) select k insert into O;"
	)
	for name, test := range map[string]struct {
		app      string
		expected []string
	}{
		"heartbeat":    {heartbeat + expiry, []string{"1000000000000 ['a']", "6000000000001 ['b']"}},
		"no heartbeat": {"@app:playback " + expiry, []string{"6000000000000 ['a']"}},
		"boundaries":   {batches, []string{"4 ['a']", "6000000000002 ['b']"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := startTimerRun(t, test.app)
			r.sendRow(0, "S", "a", 1)
			r.sendRow(6e12, "S", "b", 1)
			r.assertRows(t, window.Never, test.expected...)
		})
	}
}

func TestSiddhiTimerFaults(t *testing.T) {
	const delay = "from S#window.delay(10) insert into O;"
	for app, expected := range map[string]struct {
		deviation *deviation.Deviation
		effect    expr.FaultEffect
	}{
		delay: {deviation.DelayHang, expr.Hangs},
		"@app:playback(idle.time = '1 sec') " + delay:                                         {deviation.Playback, expr.RejectsApp},
		"@app:playback(idle.time = '1', increment = '1 sec') " + delay:                        {deviation.Playback, expr.RejectsApp},
		"@app:playback(idle = '1 sec') " + delay:                                              {deviation.Playback, expr.RejectsApp},
		"@app:playback @app:playback " + delay:                                                {deviation.Playback, expr.RejectsApp},
		"@app:playback(idle.time = '0 sec', increment = '1 sec') " + delay:                    {deviation.Playback, expr.Hangs},
		"partition with (true as 'x' of S) begin from S insert into O; end;":                  {deviation.BareRangeCondition, expr.RejectsApp},
		"partition with (v > 0 as 'x' or v > 0 as 'x' of S) begin from S insert into O; end;": {deviation.RepeatedRangeLabel, expr.Hangs},
	} {
		r := startTimerRun(t, app)
		row := value.Row{value.OfString("a"), value.OfLong(1)}
		_ = r.Send(input.Send{Stream: r.app.FindStream("S"), Rows: []value.Row{row, row}, Batch: true})
		err := r.Finish(100)
		if fault, ok := errors.AsType[*expr.Fault](err); !ok || fault.Deviation != expected.deviation || fault.Effect != expected.effect {
			t.Errorf("%s: expected a fault of %s with effect %d, got %v", app, expected.deviation.Name, expected.effect, err)
		}
	}
}

func TestHashOrderInstants(t *testing.T) {
	const namedWindows = `define window A (k string, v long) time(10); define window B (k string, v long) time(8);
		from S insert into A; from S insert into B; from A insert into O; from B insert into O;`
	for app, expected := range map[string][]int64{
		"partition with (k of S) begin from S#window.time(10) insert into O; end;":       {10},
		"partition with (v of S) begin from S#window.time(10) insert into O; end;":       nil,
		"partition with (k of S) begin from S insert into O; from T insert into O; end;": {3},
		namedWindows: {10},
	} {
		var instants []int64
		onHashOrder := func(at int64) { instants = append(instants, at) }
		r := startRun(t, app, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi, OnHashOrder: onHashOrder}})
		r.sendRow(0, "S", "a", 1)
		r.sendRow(0, "S", "b", 1)
		r.sendRow(2, "S", "c", 2)
		r.sendRow(3, "T", "d", 2)
		if err := r.Finish(window.Never); err != nil || !slices.Equal(slices.Compact(instants), expected) {
			t.Errorf("%s: expected the instants %v, got %v and error %v", app, expected, instants, err)
		}
	}
}
