package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// streamFunctionCompilers has one entry for each element of [window.ListStreamFunctions].
var streamFunctionCompilers = map[*window.StreamFunction]func(*compiledStreamFunction) operatorFactory{
	window.Deduplicate: newDeduplicateFactory,
	window.KSlack:      newKSlackFactory,
	window.Throttler:   newThrottlerFactory,
}

// compiledStreamFunction holds what all instances of one stream function share.
type compiledStreamFunction struct {
	*plan.StreamFunction
	runtime     *Runtime
	inputIndex  int
	timerClass  scheduler.Class
	evaluateKey func(*window.Event) value.Row
	freeRows    rowFreeList
	// forwardsEmptyChunks selects empty-chunk.
	forwardsEmptyChunks bool
}

func newStreamFunctionFactory(q *compiledQuery, input *plan.Input, spec *plan.StreamFunction) operatorFactory {
	r := q.runtime
	return streamFunctionCompilers[spec.Function](&compiledStreamFunction{
		StreamFunction: spec, runtime: r, inputIndex: input.Index, evaluateKey: newKeyEvaluator(&r.Env, spec.Keys),
		timerClass:          scheduler.Class{Rank: r.getSweepRank(q.ID, firstWindowRank+input.Index), IsRacing: q.isRacing},
		forwardsEmptyChunks: q.selectVariants.enabled.Contains(deviation.EmptyChunk),
	})
}

// findWindowOfEmptyChunks returns the window that directly follows a stream function, if an empty chunk changes its rows.
func findWindowOfEmptyChunks(q *compiledQuery) *plan.Window {
	input := q.Inputs[0]
	f, w := input.GetStreamFunction(), input.GetWindow()
	if f == nil || w == nil || !w.Properties.LosesBatchOnEmptyChunk || !q.expectsExpiredEvents() ||
		input.Stages[slices.Index(input.Stages, plan.Stage(f))+1] != plan.Stage(w) {
		return nil
	}
	return w
}

// selectIntDuration selects [deviation.IntDuration] if a constant after the first argument is an int.
func (c *compiledStreamFunction) selectIntDuration() {
	for i, argument := range c.Syntax.Args[1:] {
		if literal, ok := argument.(*query.Literal); ok && literal.Value.Type() == value.Int && c.runtime.selectVariant(deviation.IntDuration, literal.Pos) {
			c.runtime.rejectApp(deviation.IntDuration, literal.Pos, c.Type.Name+": "+c.Parameters[i+1].Name+": expected a long, got an int")
			return
		}
	}
}

// streamFunctionInstance is embedded by the operator of each stream function.
type streamFunctionInstance struct {
	*compiledStreamFunction
	query *queryInstance
	next  Operator
}

func (o *streamFunctionInstance) getLocation() trace.Location {
	return o.query.getLocation(o.inputIndex)
}

// forwardOutput forwards the result of an arriving chunk, and releases output.
func (o *streamFunctionInstance) forwardOutput(output *buffer) {
	if len(output.Events) == 0 {
		o.forwardEmptyChunk()
	}
	o.runtime.forwardBuffer(output, o.next)
}

// forwardEmptyChunk implements empty-chunk. Its window emits nothing, so the call for a timer can wait for the next chunk.
func (o *streamFunctionInstance) forwardEmptyChunk() {
	if o.forwardsEmptyChunks {
		o.next.ProcessChunk(nil)
	}
}

// timedStreamFunction is embedded instead by an operator that retains events and has a timer.
type timedStreamFunction struct {
	streamFunctionInstance
	timer scheduler.Timer
}

type timedFunctionOperator interface {
	scheduler.Owner
	timedOperator
}

// initTimer creates the timer, and registers owner with the query instance.
func (o *timedStreamFunction) initTimer(owner timedFunctionOperator) {
	o.timer = o.runtime.Timers.NewTimer(owner, &o.query.timerGroup, o.timerClass)
	o.query.timedOperators = append(o.query.timedOperators, owner)
}

// beginTick starts a call of FireTimer.
func (o *timedStreamFunction) beginTick() {
	r := o.runtime
	if r.activeQueryID = o.query.ID; r.isTracing() {
		r.recordTrace(trace.Record{Kind: trace.FunctionTimerFired, Location: o.getLocation()})
	}
}

func (o *timedStreamFunction) GetPosition() source.Pos { return o.Syntax.Pos }

func (o *timedStreamFunction) getTimer() *scheduler.Timer { return &o.timer }

func (o *timedStreamFunction) newRetainedEvents(events []window.Event) trace.RetainedEvents {
	return trace.RetainedEvents{Location: o.getLocation(), IsStreamFunction: true, Events: events, Deadline: o.timer.Deadline}
}

// moveToBuffer appends a copy of a retained event to output, and frees its row.
func (c *compiledStreamFunction) moveToBuffer(event window.Event, output *buffer) {
	output.appendCopy(event)
	c.freeRows.pushItem(event.Row)
}
