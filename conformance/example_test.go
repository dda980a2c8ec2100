package conformance_test

import (
	"context"
	"fmt"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

func ExampleCheck() {
	s, err := scenario.Read(source.NewFile("orders.toml", `
app = '''
CREATE STREAM Orders (cups int);
INSERT INTO Brews SELECT sum(cups) AS cups FROM Orders WINDOW TUMBLING_TIME(1 min);
'''
timeline = [
  { at = 08:00:00, send.Orders = [[2], [3]] },
  { at = 08:01:00, expect.Brews = [4] },
]`), scenario.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	v := conformance.Check(context.Background(), conformance.Core{}, s, conformance.Options{})
	fmt.Println(v.Outcome)
	for _, m := range v.Mismatches {
		fmt.Printf("%s: %s: got %s, want %s\n", m.Pos.FileLine(), m.Kind, m.Got, m.Want.Values)
	}
	// Output:
	// failed
	// orders.toml:8: wrong field: got [5], want [4]
}
