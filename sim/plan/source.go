package plan

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window"
)

// Source combines a query's inputs into the events that its select stage receives.
// It is a *StreamSource, a *JoinSource or a *PatternSource.
type Source interface {
	// ListExpressions returns the source's top-level expressions. They read the source row.
	ListExpressions() []*expr.Expr
	// GetEventKinds returns the kinds of event that the source can emit.
	GetEventKinds() window.Kind
	// IsTrigger reports whether an event on input can make the source emit.
	IsTrigger(input *Input) bool
	// IsOptional reports whether the source can emit a row with nulls for all attributes of input.
	IsOptional(input *Input) bool
}

// StreamSource forwards the events of a single input.
type StreamSource struct{ Input *Input }

// ListExpressions implements Source.
func (*StreamSource) ListExpressions() []*expr.Expr { return nil }

// GetEventKinds implements Source.
func (s *StreamSource) GetEventKinds() window.Kind { return s.Input.GetEventKinds() }

// IsTrigger implements Source.
func (*StreamSource) IsTrigger(*Input) bool { return true }

// IsOptional implements Source.
func (*StreamSource) IsOptional(*Input) bool { return false }

// JoinSource pairs each event of one side with the rows that the other side retains.
type JoinSource struct {
	// Sides contains the left and the right side, indexed by Input.Index.
	Sides [2]JoinSide
	// On is nil if every pair matches.
	On *expr.Expr
	// Buckets is set if one side is an incremental aggregation.
	Buckets *BucketSelection
}

// JoinSide is one input of a join.
type JoinSide struct {
	*Input
	// IsTrigger is true if the side's events produce pairs. A table is never a trigger.
	IsTrigger bool
	// IsOuter is true if an event without a match is paired with nulls.
	IsOuter bool
}

// GetOtherSide returns the side that input is joined with.
func (j *JoinSource) GetOtherSide(input *Input) *JoinSide { return &j.Sides[1-input.Index] }

// ListExpressions implements Source.
func (j *JoinSource) ListExpressions() (expressions []*expr.Expr) {
	if j.Buckets != nil {
		expressions = j.Buckets.ListExpressions()
	}
	if j.On != nil {
		expressions = append(expressions, j.On)
	}
	return expressions
}

// GetEventKinds implements Source. An event of a side without a window expires immediately.
func (*JoinSource) GetEventKinds() window.Kind { return window.All }

// IsTrigger implements Source.
func (j *JoinSource) IsTrigger(input *Input) bool { return j.Sides[input.Index].IsTrigger }

// IsOptional implements Source.
func (j *JoinSource) IsOptional(input *Input) bool { return j.GetOtherSide(input).IsOuter }
