package invariant_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

func loadSalesApp(t testing.TB) *plan.App {
	const text = `define stream Sales (till string, amount double); define stream Takings (till string, total double); define table Tills (till string)`
	app, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func compileInvariant(app *plan.App, each, condition string) (*invariant.Invariant, error) {
	parsed, err := invariant.Parse(invariant.Declaration{Each: query.Name{Text: each}, Holds: source.NewFile("holds", condition).GetFullExcerpt()})
	if err != nil {
		return nil, err
	}
	return parsed.CompileFor(app, 1e-13)
}

func newTestMonitor(t testing.TB, app *plan.App, each, condition string) *invariant.Monitor {
	t.Helper()
	inv, err := compileInvariant(app, each, condition)
	if err != nil {
		t.Fatal(err)
	}
	return invariant.NewMonitor([]*invariant.Invariant{inv})
}

func newSaleRow(amount float64) value.Row {
	return value.Row{value.OfString("a"), value.OfDouble(amount)}
}

func TestResults(t *testing.T) {
	app := loadSalesApp(t)
	for _, c := range []struct{ each, condition, expected string }{
		{"", "sum(Takings.total) == sum(Sales.amount)", "holds"},
		{"", "sum(Sales.amount) <= 0.3 and sum(Sales.amount) > 0.3", "holds"},
		{"", "sum(Takings.total) != sum(Sales.amount)", "is violated at the end: sum(Takings.total) is 0.3, sum(Sales.amount) is 0.30000000000000004"},
		{"", "count(Sales) == 3 and count(Takings) == 1 and count(Tills) == 0", "holds"},
		{"", "count(Sales) < count(Takings) + count(Takings)", "is violated at the end: count(Sales) is 3, count(Takings) is 1"},
		{"", "count(Tills) == 0 and sum(str:length(Tills.till)) == 0 and max(str:length(Tills.till)) == min(str:length(Tills.till))", "holds"},
		{"", "sum(str:length(Sales.till)) > 0", "cannot be evaluated: at 3, str:length argument s: expected non-null, got null"},
		{"Takings", "total >= 0 and Takings.till == 'a'", "holds"},
		{"Sales", "amount < 0.2", "is violated at 2 by the row ['a', 0.2] of Sales: amount is 0.2 (2 of 3 rows violate it)"},
		{"Sales", "eventTimestamp() < 3", "is violated at 3 by the row [null, null] of Sales: eventTimestamp() < 3 is false"},
		{"Sales", "str:upper(till) != 'B'", "cannot be evaluated: at 3, str:upper argument s: expected non-null, got null"},
		{"Tills", "true", "saw no row of Tills, so it checked nothing; send rows that reach it, or assert count(Tills) == 0"},
	} {
		m := newTestMonitor(t, app, c.each, c.condition)
		for i, row := range []value.Row{newSaleRow(0.1), newSaleRow(0.2), {{}, {}}} {
			m.ObserveRow(int64(i+1), app.FindStream("Sales"), row)
			clear(row) // the monitor must not retain it
		}
		m.ObserveRow(10, app.FindStream("Takings"), newSaleRow(0.3))
		result := m.FinishRun()[0]
		got := result.FormatOutcome(func(at int64) string { return strconv.FormatInt(at, 10) })
		if expected := `invariant "` + c.condition + `" ` + c.expected; got != expected || result.HasFailed() != (c.expected != "holds") {
			t.Errorf("expected %s\n     got %s", expected, got)
		}
	}
}

func TestObserveRowReportsOnlyFirstViolation(t *testing.T) {
	app := loadSalesApp(t)
	m, sales := newTestMonitor(t, app, "Sales", "amount > 0"), app.FindStream("Sales")
	if got := fmt.Sprint(m.ObserveRow(1, sales, newSaleRow(1)), m.ObserveRow(2, sales, newSaleRow(-1)), m.ObserveRow(3, sales, newSaleRow(-2))); got != "false true false" {
		t.Errorf("expected false true false, got %s", got)
	}
}

func TestObserveRowDoesNotAllocate(t *testing.T) {
	app := loadSalesApp(t)
	for each, condition := range map[string]string{"": "sum(Sales.amount) > 0", "Sales": "amount > 0"} {
		m, sales, row := newTestMonitor(t, app, each, condition), app.FindStream("Sales"), newSaleRow(1)
		if n := testing.AllocsPerRun(100, func() { m.ObserveRow(1, sales, row) }); n > 0 {
			t.Errorf("%s: expected 0 allocations per row, got %v", condition, n)
		}
	}
}

func TestRejectedInvariants(t *testing.T) {
	app := loadSalesApp(t)
	for _, c := range []struct{ each, condition, expected string }{
		{"", "Takings.total >= 0", "holds:1:1: Takings.total is outside an aggregate"},
		{"", "1 < 2", "holds:1:1: the invariant names no stream"},
		{"", "count() > 0", "holds:1:1: count() names no stream"},
		{"", "sum(amount) > 0", "holds:1:5: the attribute amount has no stream qualifier"},
		{"", "sum(Sales.amount - Takings.total) > 0", "holds:1:20: expected an aggregate over one stream"},
		{"", "count(Sale) > 0", "holds:1:7: unknown stream Sale; did you mean Sales?"},
		{"", "sum(Sales.amont) > 0", "holds:1:11: unknown attribute amont in Sales; did you mean amount?"},
		{"", "sum(Sales[0].amount) > 0", "holds:1:5: an index"},
		{"", "sum(Sales.amount)", "holds:1:1: a condition must be bool"},
		{"", "max(sum(Sales.amount)) > 0", "holds:1:5: "},
		{"Sales", "sum(amount) > 0", "holds:1:1: an invariant with each is evaluated per row"},
		{"Sales", "Takings.total > 0", "holds:1:1: expected an attribute of Sales"},
		{"Sales", "(Tills.till == till) in Tills", "holds:1:25: an invariant cannot search a table"},
		{"Sales", "json:isExists(till, 'a')", "holds:1:1: "},
	} {
		_, err := compileInvariant(app, c.each, c.condition)
		if err == nil || !strings.HasPrefix(source.FormatError(err), c.expected) || !strings.Contains(source.FormatError(err), "^") {
			t.Errorf("%s: expected %s…, got %v", c.condition, c.expected, err)
		}
	}
}

// BenchmarkTimeline is what one invariant adds to a generated timeline of 20 events.
func BenchmarkTimeline(b *testing.B) {
	app := loadSalesApp(b)
	inv, err := compileInvariant(app, "", "sum(Takings.total) <= sum(Sales.amount)")
	if err != nil {
		b.Fatal(err)
	}
	sales, row := app.FindStream("Sales"), newSaleRow(1.5)
	for b.Loop() {
		m := invariant.NewMonitor([]*invariant.Invariant{inv})
		for at := range int64(20) {
			m.ObserveRow(at, sales, row)
		}
		m.FinishRun()
	}
}
