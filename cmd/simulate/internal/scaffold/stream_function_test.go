package scaffold

import (
	"bytes"
	"testing"
)

func TestScaffoldHasDuplicateOrLateEvent(t *testing.T) {
	for _, call := range []string{"unique:deduplicate(k, 10 sec)", "reorder:kslack(t, true)"} {
		text := generatePassingScaffold(t, "CREATE STREAM S (k string, t long); INSERT INTO Out FROM S#"+call+";", nil).Text
		_, timeline, _ := bytes.Cut(text, []byte("timeline = ["))
		if bytes.Count(timeline, []byte("send.S")) <= bytes.Count(timeline, []byte("expect.Out")) {
			t.Errorf("%s: expected an input without a row, got\n%s", call, timeline)
		}
	}
}
