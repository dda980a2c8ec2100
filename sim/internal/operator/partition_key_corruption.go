package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// keyCorruptingWriter is the variant of [deviation.CorruptedPartitionKey]. After a partition's query has inserted into a
// named window, Siddhi restores the key with a suffix. The rest of that delivery then uses the state of another instance.
type keyCorruptingWriter queryInstance

// corruptionSource identifies an instance by its key, because the instance of the corrupted key outlives a purge.
type corruptionSource struct {
	key             string
	hasCorruptedKey bool
}

// selectKeyCorruption reports whether the target of q is a keyCorruptingWriter.
func selectKeyCorruption(q *compiledQuery) bool {
	hasWindow := func(input *plan.Input) bool { return input.GetWindow() != nil }
	isSelected := q.Partition != nil && q.Target.Kind == plan.NamedWindow &&
		(len(q.Partition.Queries) > 1 || slices.ContainsFunc(q.Inputs, hasWindow)) &&
		q.runtime.selectVariant(deviation.CorruptedPartitionKey, q.Syntax.Action.Pos)
	if isSelected && slices.ContainsFunc(q.Partition.Queries, hasSnapshotRate) {
		q.runtime.enableSweeper() // which fires each overdue tick
	}
	return isSelected
}

func (w *keyCorruptingWriter) ProcessChunk(chunk []window.Event) {
	p := w.partition.compiledPartition
	active := cmp.Or(p.corruptedInstance, w.partition)
	w.runtime.GetStream(w.Target).ProcessChunk(chunk)
	origin := corruptionSource{active.key, active.hasCorruptedKey}
	if p.corruptedInstances[origin] == nil {
		p.corruptedInstances[origin] = p.newInstance(active.key+"--null", true)
	}
	p.corruptedInstance = p.corruptedInstances[origin]
}

// throwOnRepeatedCorruption precedes a snapshot. If that corrupts an already corrupted key,
// each overdue tick uses the state of yet another instance, which is not simulated.
func (q *queryInstance) throwOnRepeatedCorruption() {
	if q.corruptsPartitionKey && q.partition.hasCorruptedKey {
		deviation.CorruptedPartitionKey.ThrowException("a snapshot with a corrupted partition key inserts into the named window " + q.Target.Name)
	}
}

// discardsEmptyState reports whether Siddhi discards the state of the window when a timer empties it.
// It does not if that timer's rows corrupt the key under which Siddhi looks the state up.
func (c *compiledWindow) discardsEmptyState() bool {
	q := c.location.Query
	if q == nil || q.Partition == nil {
		return false
	}
	isKeyCorrupted := func(site semantics.Site) bool {
		return site == semantics.Site{Deviation: deviation.CorruptedPartitionKey, Pos: q.Syntax.Action.Pos}
	}
	return q.EventKinds&c.Properties.GetFinalKind() == 0 || q.Target.Kind != plan.NamedWindow || !slices.ContainsFunc(c.runtime.Sites, isKeyCorrupted)
}

// windowOutputRedirector follows a window, and passes its remaining chunks to the instance of the corrupted key.
type windowOutputRedirector struct {
	instance               *partitionInstance
	queryIndex, inputIndex int
	next                   Operator
}

func (p *partitionInstance) addWindowOutputRedirectors() {
	for queryIndex := range p.queries {
		for inputIndex, input := range p.queries[queryIndex].inputOperators {
			if w := input.window; w != nil && !w.isFolded {
				w.next = &windowOutputRedirector{instance: p, queryIndex: queryIndex, inputIndex: inputIndex, next: w.next}
			}
		}
	}
}

func (o *windowOutputRedirector) ProcessChunk(chunk []window.Event) {
	next := o.next
	if corrupted := o.instance.corruptedInstance; corrupted != nil && corrupted != o.instance {
		next = o.getWindow(corrupted).next
	}
	previous := o.instance.corruptedInstance
	next.ProcessChunk(chunk)
	if corrupted := o.instance.corruptedInstance; corrupted != previous && corrupted != nil && o.getWindow(o.instance).isStateDiscarded() {
		o.getWindow(corrupted).replaceState()
	}
}

func (o *windowOutputRedirector) getWindow(instance *partitionInstance) *windowOperator {
	return instance.queries[o.queryIndex].inputOperators[o.inputIndex].window
}

// isStateDiscarded reports whether Siddhi discards the window's state as empty after it has forwarded the output.
// It does so by key, so after a corruption it discards the state of the corrupted key instead.
func (o *windowOperator) isStateDiscarded() bool {
	isBatch := o.Properties.EmitsBatches
	if o.canThrow() || o.joinContent.hasContent() || isBatch && o.Properties.UsesClock {
		return false
	}
	for event := range o.state.IterateRetainedEvents() {
		if !isBatch || event.Kind == window.Current || o.context.OutputsExpired {
			return false
		}
	}
	return true
}

func (o *windowOperator) replaceState() {
	o.state = o.Type.New(&o.Args, o.buildSetup())
	o.runtime.setTimer(&o.timer, window.Never)
}

// enableKeyCorruption makes each timer start with the key of its own instance.
func (p *compiledPartition) enableKeyCorruption() {
	p.corruptedInstances = map[corruptionSource]*partitionInstance{}
	fireTimer := p.runtime.fireTimer
	p.runtime.fireTimer = func(timer *scheduler.Timer) {
		outer := p.corruptedInstance
		p.corruptedInstance = nil
		fireTimer(timer)
		p.corruptedInstance = outer
	}
}
