package explain

import "testing"

func TestDuplicatesAreExplained(t *testing.T) {
	for call, expected := range map[string]string{
		"first(k)": `O receives no row for S ['a', 2] at 2.
			unique:first(k) drops it as a duplicate of S ['a', 1] at 1, which has the same key (k).`,
		"ever(k)": `S ['a', 1] at 1 expires.
			unique:ever(k) replaces it with S ['a', 2] at 2, which has the same key (k).
			!receives no row for S`,
		"lengthBatch(str:upper(k), 2)": `O receives no row for S ['a', 1] at 1.
			replaces it with S ['a', 2] at 2, which has the same key (str:upper(k)).
			it has 1 of 2 keys`,
	} {
		s := loadScenario(t, "from S#window.unique:"+call+" insert into O;", formatTimeline(`1 S "a", 1`, `2 S "a", 2`))
		assertLinesInOrder(t, renderExplanation(t, s, Question{}), expected)
	}
}
