package explain

import "testing"

func TestFrequencyWindowsAreExplained(t *testing.T) {
	const replacement = "S ['a', 1] at 1 leaves the window without expiring.\nO receives no row for S ['b', 3] at 3.\n"
	for call, expected := range map[string]string{
		"frequent(1, k)":             "frequent(1, k) drops it: its key is new",
		"lossyFrequent(0.9, 0.1, k)": "its key's share of all events is below the support minus the error",
	} {
		s := loadScenario(t, "from S#window."+call+" insert into O;", formatTimeline(`1 S "a", 1`, `2 S "a", 2`, `3 S "b", 3`))
		assertLinesInOrder(t, renderExplanation(t, s, Question{}), replacement+expected)
	}
}
