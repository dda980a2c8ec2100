package scheduler

import (
	"math/rand/v2"
	"testing"

	"github.com/windowsim/windowsim/window"
)

func TestPhaseSetEqualsLinearSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, period := range []int64{1, 2, 63, 64, 65, 1000, 4096, 300_000, 31_556_900_000} {
		set, origins := NewPhaseSet(period), []int64(nil)
		for range 200 {
			instant, expected := random.Int64N(6*period)-3*period, window.Never
			isExpectedNew := true
			for _, origin := range origins {
				expected = min(expected, window.GetNextBoundary(instant, origin, period))
				isExpectedNew = isExpectedNew && (instant-origin)%period != 0
			}
			if actual := set.FindInstantAfter(instant); actual != expected {
				t.Fatalf("period %d, instant %d: expected %d, got %d", period, instant, expected, actual)
			}
			if isNew := set.AddInstant(instant); isNew != isExpectedNew {
				t.Fatalf("period %d, instant %d: expected isNew %t, got %t", period, instant, isExpectedNew, isNew)
			}
			origins = append(origins, instant)
		}
	}
}
