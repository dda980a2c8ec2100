package explain

import "testing"

func TestStreamFunctionsAreExplained(t *testing.T) {
	for call, expected := range map[string]string{
		"unique:deduplicate(k, 1 sec)": `O receives no row for S ['a', 7] at 2.
			drops it as a duplicate of S ['a', 10] at 1: for both, k is 'a'.`,
		"reorder:kslack(v, true)": `O receives no row for S ['a', 7] at 2.
			discards it as late: v is 7, and an event with 10 has already been released.`,
		"reorder:kslack(v)": `O receives no row for S ['a', 7] at 2 yet.
			holds it for reordering: the greatest v is 10, and the slack is 0 ms.
			retains 1 event for reordering.
			Only a later event with a greater v can cause a release.`,
		"throttler:timeBatch(10)": `O emits ['a', 7, 11].
			!no event expires without a window`,
	} {
		s := loadScenario(t, "from S#"+call+" insert into O;", formatTimeline(`1 S "a", 10`, `2 S "a", 7`))
		assertLinesInOrder(t, renderExplanation(t, s, Question{}), expected)
	}
}
