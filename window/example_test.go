package window_test

import (
	"fmt"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// A window needs no query and no scheduler: the caller tells it the time.
func Example() {
	w := window.Lookup("TUMBLING_TIME").New(&window.Args{Period: 10}, window.Setup{})

	var out window.Output
	advanceTo := func(now int64) {
		for w.Deadline() <= now {
			at := w.Deadline()
			w.Tick(at, &out)
			for _, e := range out.Events {
				switch e.Kind {
				case window.Current:
					fmt.Println(at, "current", e.Row)
				case window.Expired:
					fmt.Println(at, "expired", e.Row)
				}
			}
			out.Clear()
		}
	}
	send := func(now int64, name string) {
		advanceTo(now)
		w.Add(now, []window.Event{{Row: value.Row{value.OfString(name)}, Time: now}}, &out)
	}

	send(3, "a")
	send(7, "b")
	send(13, "c")
	advanceTo(100)
	// Output:
	// 13 current ['a']
	// 13 current ['b']
	// 23 expired ['a']
	// 23 expired ['b']
	// 23 current ['c']
	// 33 expired ['c']
}
