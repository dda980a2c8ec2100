package generate_test

import (
	"testing"

	"github.com/windowsim/windowsim/conformance/generate"
)

// A floating-point attribute repeats in a typical timeline only because it is a key.
func TestWindowKeysRepeat(t *testing.T) {
	const timelineCount, eventCount = 40, 6
	app := loadApp(t, "CREATE STREAM S (d double); INSERT INTO Out FROM S WINDOW unique:TUMBLING_LENGTH(d, 3);")
	generator, repeatingCount := generate.New(app, generate.Options{TypicalValuesOnly: true}), 0
	for seed := range uint64(timelineCount) {
		keys, rowCount := map[float64]bool{}, 0
		for _, send := range generator.GenerateTimeline(newRandomSource(seed), 0, eventCount) {
			for _, row := range send.Rows {
				keys[row[0].Float()], rowCount = true, rowCount+1
			}
		}
		if len(keys) < rowCount {
			repeatingCount++
		}
	}
	if repeatingCount < timelineCount*3/4 {
		t.Errorf("expected a repeated key in at least %d timelines, got %d", timelineCount*3/4, repeatingCount)
	}
}
