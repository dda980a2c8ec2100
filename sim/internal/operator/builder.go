package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window/value"
)

// BuildRuntime creates the operators of app, and connects them in source order.
func BuildRuntime(app *plan.App, config Config) *Runtime {
	r := &Runtime{app: app, config: config, Timers: scheduler.New(), streams: make([]Stream, len(app.Streams))}
	r.Env = expr.Env{Now: config.Start, Stored: make([]value.Row, len(app.Streams)), EvaluateIn: r.evaluateIn}
	r.activeQueryID, r.fireTimer = noQuery, func(timer *scheduler.Timer) { timer.Owner.FireTimer() }
	for expression := range app.IterateExpressions() {
		r.selectExpressionVariants(expression)
	}
	for _, spec := range app.Streams {
		r.GetStream(spec).Stream, r.GetStream(spec).runtime = spec, r
	}
	if config.Semantics.Mode == semantics.Siddhi {
		r.markDeferredStreams()
		r.selectPlayback()
	}
	for _, stream := range app.Streams {
		r.initStream(stream)
	}
	for _, spec := range app.ListAggregations() {
		r.GetStream(spec).aggregation = newAggregationOperator(r.GetStream(spec))
	}
	for _, stream := range config.Watch {
		r.GetStream(stream).isWatched = config.Emit != nil
	}
	for expression := range app.IterateExpressions() {
		visitIns(expression, r.addInLookup)
	}
	for _, q := range app.Queries {
		r.queries = append(r.queries, r.compileQuery(q))
	}
	for _, q := range r.queries {
		r.connectQuery(q)
	}
	for _, stream := range app.Streams {
		r.GetStream(stream).enableInputBuffer()
		if stream.IsReachable && stream.Kind == plan.Trigger {
			r.triggers = append(r.triggers, newTriggerOperator(r.GetStream(stream), r.getTriggerRank(stream)))
		}
	}
	if config.Semantics.Mode == semantics.Siddhi {
		r.addExceptionBoundaries()
	}
	return r
}

// Timers with equal deadlines fire in this order: named windows, queries, triggers.
func (r *Runtime) getNamedWindowRank(stream *plan.Stream) int { return stream.ID }

func (r *Runtime) getQueryRank(q *plan.Query) int {
	if q.Partition != nil {
		q = q.Partition.Queries[0]
	}
	return len(r.app.Streams) + q.ID
}

func (r *Runtime) getTriggerRank(stream *plan.Stream) int {
	return len(r.app.Streams) + len(r.app.Queries) + stream.ID
}

func (r *Runtime) initStream(spec *plan.Stream) {
	stream := r.GetStream(spec)
	switch {
	case spec.Kind == plan.Table:
		stream.table = newTable(stream)
	case spec.Kind == plan.NamedWindow && spec.IsReachable:
		compiled := compileWindow(r, spec.Window, &scheduler.Group{Rank: r.getNamedWindowRank(spec)}, trace.Location{Stream: spec})
		compiled.selectTimerClass(false)
		stream.window = compiled.newOperator(nil, (*namedWindowOutput)(stream))
	}
}

// compileQuery selects the query's operators.
func (r *Runtime) compileQuery(spec *plan.Query) *compiledQuery {
	r.activeQueryID = spec.ID
	q := &compiledQuery{Query: spec, Select: spec.Select, runtime: r, timerGroup: scheduler.Group{Rank: r.getQueryRank(spec)}, lastInput: spec.Inputs[0]}
	q.isStaleSnapshot, q.isFirstMiscounted = selectStaleSnapshot(q), selectFirstMiscount(q)
	q.selectVariants = chooseSelectVariants(q)
	q.isRacing, q.corruptsPartitionKey = r.selectQueryRace(spec), selectKeyCorruption(q)
	q.keepsOriginalTime = selectUnreplacedCopy(q)
	isFolded := !q.keepsOriginalTime && canFold(q)
	for _, input := range spec.Inputs {
		q.inputs = append(q.inputs, compileInput(q, input, isFolded))
	}
	q.newSource = selectSourceFactory(q, isFolded)
	q.newRateLimiter = selectRateLimiterFactory(q)
	q.getTarget = selectTarget(q)
	selectInVariants(q)
	q.defersOutput = selectDeferredSelfJoin(q)
	return q
}

func compileInput(q *compiledQuery, input *plan.Input, isFolded bool) (compiled compiledInput) {
	var conditions []*expr.Expr // consecutive filters share one operator
	flushFilters := func() {
		if len(conditions) > 0 {
			compiled.stages, conditions = append(compiled.stages, newFilterFactory(q, input, conditions)), nil
		}
	}
	for _, stage := range input.Stages {
		switch stage := stage.(type) {
		case *plan.Filter:
			conditions = append(conditions, stage.Condition)
		case *plan.StreamFunction:
			flushFilters()
			compiled.stages = append(compiled.stages, newStreamFunctionFactory(q, input, stage))
		case *plan.Window:
			flushFilters()
			compiled.window = compileWindow(q.runtime, stage, &q.timerGroup, trace.Location{Query: q.Query, InputIndex: input.Index})
			compiled.window.selectTimerClass(q.isRacing)
			compiled.stages = compiled.window.trackFilterTail(compiled.stages)
			if q.keepsOriginalTime {
				compiled.stages = append(compiled.stages, newColumnCopierFactory(q.runtime, stage.Args.Time))
			}
			if isFolded {
				compiled.stages = append(compiled.stages, newFoldWindowFactory(compiled.window))
			} else {
				compiled.stages = appendSiddhiEventFilter(append(compiled.stages, newWindowFactory(compiled.window)), q, input)
			}
		}
	}
	flushFilters()
	return compiled
}

func selectSourceFactory(q *compiledQuery, isFolded bool) sourceFactory {
	switch join := q.GetJoin(); {
	case join != nil:
		return newJoinFactory(q, join)
	case q.GetPattern() != nil:
		return newPatternFactory(q, q.GetPattern())
	case isFolded:
		return newFoldFactory(q)
	case q.isStaleSnapshot:
		return newUncollapsedSelectFactory(q)
	case q.IsSnapshot():
		return newSnapshotFactory(q)
	}
	return newSelectFactory(q)
}

// selectRateLimiterFactory returns nil for a query without a rate, and for a documented snapshot, which replaces the select stage.
func selectRateLimiterFactory(q *compiledQuery) operatorFactory {
	switch {
	case q.isStaleSnapshot:
		return newStaleSnapshotFactory(q)
	case q.Rate == nil || q.IsSnapshot():
		return nil
	case q.Rate.Mode == query.RateFirst && q.Rate.ByEvents:
		return newFirstPerCountLimiter
	case q.Rate.Mode == query.RateFirst:
		return newFirstPerIntervalFactory(q)
	}
	return newBufferingLimiter
}

func selectTarget(q *compiledQuery) func(*queryInstance) Operator {
	var target Operator = q.runtime.GetStream(q.Target)
	switch {
	case q.Change != nil:
		target = newTableWriter(q)
	case q.corruptsPartitionKey:
		return func(instance *queryInstance) Operator { return (*keyCorruptingWriter)(instance) }
	case q.Target.Partition != nil:
		return func(instance *queryInstance) Operator { return (*innerStreamWriter)(instance) }
	}
	return func(*queryInstance) Operator { return target }
}

// connectQuery subscribes a query to its input streams. A partition subscribes once, at its first query.
func (r *Runtime) connectQuery(q *compiledQuery) {
	if q.Partition != nil {
		if q.Query == q.Partition.Queries[0] {
			r.partitions = append(r.partitions, compilePartition(r, q.Partition))
		}
		return
	}
	instance := new(queryInstance)
	instance.initOperators(q, nil)
	r.instances = append(r.instances, instance)
	for spec, inputIndex := range q.iterateSubscriptions {
		stream := r.GetStream(spec)
		stream.subscribeReader(instance.getEntryOperator(inputIndex), q.Syntax.Pos)
		if timer := instance.getFoldTimer(); timer != nil {
			stream.inputBuffer.foldTimers = append(stream.inputBuffer.foldTimers, timer)
		}
	}
}
