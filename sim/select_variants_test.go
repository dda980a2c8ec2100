package sim_test

import (
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
)

func TestDiscardedRowsDoNotAdvanceRandomSequences(t *testing.T) {
	const app = "from S#window.length(1) select UUID() as id, math:rand() as r, str:length(k) as n insert into O;"
	documented, siddhi := startRun(t, app, sim.Options{}), startRun(t, app, sim.Options{Semantics: semantics.Options{Mode: semantics.Siddhi}})
	for at := range int64(3) {
		documented.sendRow(at, "S", "a", 1)
		siddhi.sendRow(at, "S", "a", 1)
	}
	if len(documented.rows) != 3 {
		t.Fatalf("expected 3 rows, got %v", documented.rows)
	}
	siddhi.assertRows(t, window.Never, documented.rows...)
}
