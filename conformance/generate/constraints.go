package generate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// variable identifies an attribute of a stream, or a value that an expression computes.
type variable int

// equivalenceClass contains the constraints on variables that are copied to or compared with one another.
type equivalenceClass struct {
	constants      []value.Value // the values that the app compares them with
	observedValues []value.Value // their values in existing sends and in domains
	divisors       []int64       // the right operands of % on them
	segments       []segmentLocation
	parser         *parserCall
	bucketUsage    *bucketUsage
	usage          usage
}

// usage is a set of the ways in which an app uses an equivalence class.
type usage uint16

const (
	usedAsTime usage = 1 << iota
	usedAsCount
	usedInSum
	usedAsDistinctKey // the app counts its distinct values
	usedForDateField  // the app extracts a date field, such as the hour
	usedInSearch      // the app searches it for substrings
	usedAsLength      // the class contains the length of a string
	usedAsWindowKey   // a window retains one event per value
	usedInNullTest    // the app tests it for null
)

func (u usage) containsFlag(other usage) bool { return u&other != 0 }

// constraintSet is a union-find structure over variables, in which each root has the class.
type constraintSet struct {
	parent         []variable
	classes        []equivalenceClass
	firstVariables []variable // the variable of each stream's first attribute
	allConstants   []value.Value
	maxEventCount  int64 // the largest event count of any window, pattern, rate limiter, offset or limit
}

func analyzeConstraints(app *plan.App, options Options) *constraintSet {
	set := new(constraintSet)
	for _, s := range app.Streams {
		set.firstVariables = append(set.firstVariables, set.allocateVariables(len(s.Attributes)))
	}
	for _, s := range app.Streams {
		set.analyzeWindow(s.Window, s)
	}
	for _, q := range app.Queries {
		set.analyzeQuery(q)
	}
	for _, class := range app.Partitions {
		set.analyzePartition(class)
	}
	for _, inv := range options.Invariants {
		analyzer := &expressionAnalyzer{constraintSet: set, aggregatedStreams: inv.Streams}
		if each := app.FindStream(inv.Each.Text); each != nil {
			analyzer.inputs = []*plan.Stream{each}
		}
		analyzer.analyzeExpr(inv.GetCondition())
	}
	for _, d := range options.Domain {
		class := set.getClass(set.getAttributeVariable(d.Stream, d.Index))
		class.observedValues = append(class.observedValues, d.Values...)
		if d.Values == nil {
			class.observedValues = append(class.observedValues, d.Min, d.Max)
		}
	}
	for _, send := range options.ObservedSends {
		for _, row := range send.Rows {
			for i, v := range row {
				if class := set.getClass(set.getAttributeVariable(send.Stream, i)); !v.IsNull() {
					class.observedValues = append(class.observedValues, v)
				}
			}
		}
	}
	return set
}

func (set *constraintSet) allocateVariables(count int) variable {
	first := variable(len(set.parent))
	for i := range variable(count) {
		set.parent, set.classes = append(set.parent, first+i), append(set.classes, equivalenceClass{})
	}
	return first
}

func (set *constraintSet) getAttributeVariable(s *plan.Stream, index int) variable {
	return set.firstVariables[s.ID] + variable(index)
}

func (set *constraintSet) findRoot(p variable) variable {
	for set.parent[p] != p {
		set.parent[p] = set.parent[set.parent[p]]
		p = set.parent[p]
	}
	return p
}

// getClass returns a pointer that is valid until the next variable is allocated.
func (set *constraintSet) getClass(p variable) *equivalenceClass {
	return &set.classes[set.findRoot(p)]
}

func (set *constraintSet) mergeClasses(a, b variable) {
	a, b = set.findRoot(a), set.findRoot(b)
	if a == b {
		return
	}
	if len(set.classes[a].constants) < len(set.classes[b].constants) {
		a, b = b, a
	}
	into, from := &set.classes[a], set.classes[b]
	set.parent[b] = a
	into.constants = append(into.constants, from.constants...)
	into.divisors = append(into.divisors, from.divisors...)
	into.segments = append(into.segments, from.segments...)
	into.usage |= from.usage
	into.mergeParser(from.parser)
	into.bucketUsage = cmp.Or(into.bucketUsage, from.bucketUsage)
}

func (set *constraintSet) analyzeWindow(w *plan.Window, stream *plan.Stream) {
	if w == nil {
		return
	}
	set.maxEventCount = max(set.maxEventCount, int64(w.Args.N))
	set.newAnalyzer(stream).analyzeExpr(w.Condition)
	for _, key := range w.Keys {
		set.analyzeWindowKey(key, stream, w.Args.N)
	}
	if w.Properties.CountsKeys && w.Args.HasKey {
		set.getClass(set.getAttributeVariable(stream, w.Args.Key)).usage |= usedAsWindowKey | usedAsDistinctKey
	}
	if w.Properties.UsesExternalTime {
		set.getClass(set.getAttributeVariable(stream, w.Args.Time)).usage |= usedAsTime
	}
}

// analyzeStreamFunction marks the expression by which f defers events as a time, so that it gets values out of order,
// and any other as a key, so that it gets duplicates.
func (set *constraintSet) analyzeStreamFunction(f *plan.StreamFunction, stream *plan.Stream) {
	if f == nil {
		return
	}
	for _, key := range f.Keys {
		if f.Properties.DefersCurrent {
			set.getClass(set.newAnalyzer(stream).analyzeExpr(key).variable).usage |= usedAsTime
		} else {
			set.analyzeWindowKey(key, stream, 0)
		}
	}
}

// analyzeWindowKey marks the attributes of key, so that they repeat in some timelines and reach keyCount values in others.
func (set *constraintSet) analyzeWindowKey(key *expr.Expr, stream *plan.Stream, keyCount int) {
	set.newAnalyzer(stream).analyzeExpr(key)
	key.VisitNodes(func(e *expr.Expr) {
		if e.Column != nil && e.Column.Slot == expr.Input {
			class := set.getClass(set.getAttributeVariable(stream, e.Column.Index))
			if class.usage |= usedAsWindowKey; keyCount > 0 {
				class.usage |= usedAsDistinctKey
			}
		}
	})
}

func (set *constraintSet) analyzeQuery(q *plan.Query) {
	var inputs []*plan.Stream
	for _, in := range q.Inputs {
		inputs = append(inputs, in.Stream)
		set.analyzeStreamFunction(in.GetStreamFunction(), in.Stream)
		set.analyzeWindow(in.GetWindow(), in.Stream)
		for _, filter := range slices.Concat(in.ListFiltersBeforeWindow(), in.ListFiltersAfterWindow()) {
			set.newAnalyzer(in.Stream).analyzeExpr(filter)
		}
	}
	analyzer := set.newAnalyzer(inputs...)
	if analyzer.pattern = q.GetPattern(); analyzer.pattern != nil {
		set.maxEventCount = max(set.maxEventCount, countRequiredEvents(analyzer.pattern))
	}
	analyzer.output = set.allocateVariables(len(q.Select))
	for i, item := range q.Select {
		set.mergeClasses(analyzer.output+variable(i), analyzer.analyzeExpr(item).variable)
		if q.InsertsRows() {
			set.mergeClasses(analyzer.output+variable(i), set.getAttributeVariable(q.Target, i))
		}
	}
	for _, condition := range q.Source.ListExpressions() {
		analyzer.analyzeExpr(condition)
	}
	set.analyzeBucketSelection(q, analyzer)
	analyzer.analyzeExpr(q.Having)
	if q.Change != nil {
		analyzer.analyzeExpr(q.Change.On)
	}
	set.maxEventCount = max(set.maxEventCount, q.Offset, q.Limit)
	if q.Rate != nil && q.Rate.ByEvents {
		set.maxEventCount = max(set.maxEventCount, q.Rate.Every)
	}
}

func (set *constraintSet) analyzePartition(p *plan.Partition) {
	keys := set.allocateVariables(1)
	for _, key := range p.Keys {
		analyzer := set.newAnalyzer(key.Stream)
		set.mergeClasses(keys, analyzer.analyzeExpr(key.Value).variable)
		for _, label := range key.Ranges {
			analyzer.analyzeExpr(label.Condition)
		}
	}
}

const (
	// maxSuggestedEventCount limits the suggested timeline length, whatever the window sizes are.
	maxSuggestedEventCount = 200_000
	// maxTargetCount limits the counts that timelines try to reach. A higher one is probably meant to be unreachable.
	maxTargetCount = 2500
)

func (set *constraintSet) suggestEventCount() int {
	maxCount := float64(set.maxEventCount)
	for class := range set.iterateClasses(usedAsCount) {
		for _, c := range class.constants {
			if c.Type().IsNumber() && c.AsFloat64() < maxTargetCount {
				maxCount = max(maxCount, c.AsFloat64())
			}
		}
	}
	return int(min(float64(2*maxCount)+2, maxSuggestedEventCount))
}

// deriveSchedules interprets each constant that a timestamp is compared with as a gap between events,
// as an instant and as a remainder.
func (set *constraintSet) deriveSchedules() (schedules []timerSchedule) {
	for class := range set.iterateClasses(usedAsTime) {
		for _, c := range class.constants {
			if !c.Type().IsNumber() || !(c.AsFloat64() >= 0 && c.AsFloat64() < float64(window.MaxInstant)) {
				continue
			}
			ms := int64(c.AsFloat64())
			if ms > 1 {
				schedules = append(schedules, timerSchedule{period: ms}, timerSchedule{anchor: anchorOrigin, period: ms})
			}
			for _, divisor := range class.divisors[:min(len(class.divisors), maxAlternatives)] {
				schedules = append(schedules, timerSchedule{anchor: anchorOrigin, origin: ms, period: divisor})
			}
		}
	}
	return schedules
}

func (set *constraintSet) iterateClasses(u usage) iter.Seq[*equivalenceClass] {
	return func(yield func(*equivalenceClass) bool) {
		for i, root := range set.parent {
			if class := &set.classes[i]; variable(i) == root && class.usage.containsFlag(u) && !yield(class) {
				return
			}
		}
	}
}
