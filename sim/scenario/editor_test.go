package scenario

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/windowsim/windowsim/window/value"
)

func TestApplyEdits(t *testing.T) {
	s := mustRead(t, testApp+`timeline = [
  { at = 0, send.In = ['a', 1], expect.Out = [['a', 0x2], ['b', 2]] }, # first
  { at = '+1s', expect.Out = ['c', 3] },
  { at = '+2s', expect.Out = ['d', 4] },
]`)
	first, second := NewEntryEdit(s.Steps[0].Expects[0], false), NewEntryEdit(s.Steps[1].Expects[0], false)
	first.RowEdits[0].Replacement = Row{Values: value.Row{value.OfString("z"), value.OfInt(2)}}
	first.RowEdits[1].Removed, second.RowEdits[0].Removed = true, true
	actual, err := ApplyEdits(s, Edits{
		Entries:  map[*Step][]*EntryEdit{&s.Steps[0]: {&first}, &s.Steps[1]: {&second}},
		NewSteps: []Step{{At: 4000, Expects: []Rows{NewRows(s.App.FindStream("Out"), nil)}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	expected := testApp + `timeline = [
  { at = 0, send.In = ['a', 1], expect.Out = [["z", 0x2]] }, # first
  { at = '+3s', expect.Out = ['d', 4] },
  { at = '+1s', expect.Out = [] },
]`
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("-expected +got:\n%s", diff)
	}
}
