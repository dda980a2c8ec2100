package eventlog

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/windowsim/windowsim/window/rapidseed"
)

// Small blocks disable the fast paths, so a long log with a few irregular lines compares them with the general path.
func TestFastPathsMatchGeneralPath(t *testing.T) {
	const header = "k,time,v"
	irregularLines := []string{
		"", ",,", header, `"a,""b",%d,1`, "\"two\nlines\",%d,1", "a\tb,%d,-0.5", ",%d,", "a,%d,1,", "a,%d,1.234", "a, %d,1e3",
		`a,%d,"1,5"`, "a,%d", "a,%d,1,2", "a,%d,x", "a,0,1", "a,,1", "\xff,%d,1",
	}
	in := Input{Stream: newStream("S", "k string", "v double"), Path: StandardInput}
	rapid.Check(t, func(t *rapid.T) {
		lines := make([]string, rapid.IntRange(1, 800).Draw(t, "lines"))
		for i := range lines {
			lines[i] = fmt.Sprintf("key%d,%%d,%d.5", i%7, i)
		}
		for range rapid.IntRange(0, 3).Draw(t, "irregular line count") {
			lines[rapid.IntRange(0, len(lines)-1).Draw(t, "index")] = rapid.SampledFrom(irregularLines).Draw(t, "line")
		}
		for i, line := range lines {
			lines[i] = strings.Replace(line, "%d", fmt.Sprint(1767344400000+i), 1)
		}
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		log := header + end + strings.Join(lines, end)
		actual := formatSends(Reader{Stdin: strings.NewReader(log)}, in)
		if expected := formatSends(Reader{Stdin: strings.NewReader(log), blockSize: 7}, in); actual != expected {
			t.Fatalf("expected, as in small blocks,\n%s\ngot\n%s", expected, actual)
		}
	})
}
