package lint

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
)

// mayExpireUncounted reports whether an event that was never added to q's aggregates can expire from them.
func (f *appAnalysis) mayExpireUncounted(q *plan.Query) bool {
	join := q.GetJoin()
	if join == nil {
		return q.Source.GetEventKinds() == window.Expired
	}
	return slices.ContainsFunc(join.Sides[:], func(side plan.JoinSide) bool {
		return side.IsTrigger && side.GetEventKinds()&window.Expired != 0 && f.mayChangeMatches(&side, join.GetOtherSide(side.Input))
	})
}

// mayChangeMatches reports whether an event of side can expire with matches in other that it did not have on arrival.
func (f *appAnalysis) mayChangeMatches(side, other *plan.JoinSide) bool {
	switch {
	case side.GetEventKinds() == window.Expired, other.Stream.Aggregation != nil:
		return true
	case other.Stream.Kind == plan.Table:
		table := f.getStream(other.Stream)
		return other.Stream.IsWritten || table.hasLog || table.lastSendInstant >= f.firstEventInstant
	case other.GetEffectiveWindow() == nil:
		return side.IsOuter && other.IsTrigger
	}
	return side.IsOuter || other.IsOuter || !other.IsTrigger || other.GetEventKinds() != window.All
}
