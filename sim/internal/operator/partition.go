package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// compiledPartition runs one instance of its queries per partition key.
type compiledPartition struct {
	*plan.Partition
	runtime *Runtime
	// innerRoutes holds the readers of each inner stream.
	innerRoutes map[*plan.Stream][]route
	// instancesByKey is keyed by the key's string form, so that keys of different types can name one instance.
	instancesByKey map[string]*partitionInstance
	// instances is in order of creation, and has purgedCount purged instances: read it with listInstances.
	instances   []*partitionInstance
	purgedCount int
	purger      *partitionPurger // nil without @purge
	keyBuffer   []byte
	// corruptedInstance, if set, receives the rest of the current delivery: see keyCorruptingWriter.
	// corruptedInstances maps each key to the instance of its corrupted key.
	corruptedInstance  *partitionInstance
	corruptedInstances map[corruptionSource]*partitionInstance
}

// route identifies one subscription of a query, in any partition instance.
type route struct{ queryIndex, inputIndex int }

// partitionInstance holds the queries of one partition key. Only @purge removes it.
type partitionInstance struct {
	*compiledPartition
	key     string
	queries []queryInstance
	// hasCorruptedKey is true for an instance that Siddhi never initializes, so that only its snapshots tick, counted from 0.
	hasCorruptedKey bool
	purgeState
}

// compilePartition subscribes one router to each outer stream that the partition reads or has a key for.
func compilePartition(r *Runtime, spec *plan.Partition) *compiledPartition {
	p := &compiledPartition{
		Partition: spec, runtime: r, innerRoutes: map[*plan.Stream][]route{}, instancesByKey: map[string]*partitionInstance{},
	}
	if spec.Purge != nil {
		p.purger = newPartitionPurger(p)
	}
	routers := map[*plan.Stream]*partitionRouter{}
	var routedStreams []*plan.Stream
	getRouter := func(stream *plan.Stream) *partitionRouter {
		if routers[stream] == nil {
			routers[stream] = &partitionRouter{partition: p}
			routedStreams = append(routedStreams, stream)
		}
		return routers[stream]
	}
	for i := range spec.Keys {
		getRouter(spec.Keys[i].Stream).key = &spec.Keys[i]
	}
	for queryIndex, q := range spec.Queries {
		for stream, inputIndex := range r.queries[q.ID].iterateSubscriptions {
			if stream.Partition != nil {
				p.innerRoutes[stream] = append(p.innerRoutes[stream], route{queryIndex, inputIndex})
			} else {
				router := getRouter(stream)
				router.routes = append(router.routes, route{queryIndex, inputIndex})
			}
		}
	}
	for _, stream := range routedStreams {
		r.GetStream(stream).subscribeRouter(routers[stream])
	}
	return p
}

// getInstance returns the instance that receives an event with the given key.
func (p *compiledPartition) getInstance(key value.Value) *partitionInstance {
	instance := p.findOrCreateInstance(key)
	if p.purger != nil {
		p.purger.recordArrival(instance)
	}
	return instance
}

// listInstances returns the instances in order of creation.
func (p *compiledPartition) listInstances() []*partitionInstance {
	if p.purgedCount > 0 {
		p.instances, p.purgedCount = slices.DeleteFunc(p.instances, func(instance *partitionInstance) bool { return instance.isPurged }), 0
	}
	return p.instances
}

func (p *compiledPartition) findOrCreateInstance(key value.Value) *partitionInstance {
	p.keyBuffer = key.AppendText(p.keyBuffer[:0])
	if instance := p.instancesByKey[string(p.keyBuffer)]; instance != nil {
		return instance
	}
	instance := p.newInstance(string(p.keyBuffer), false)
	if p.runtime.playback != nil {
		instance.scheduleOverdueTicks()
	}
	p.instancesByKey[instance.key] = instance
	p.instances = append(p.instances, instance)
	return instance
}

func (p *compiledPartition) newInstance(key string, hasCorruptedKey bool) *partitionInstance {
	instance := &partitionInstance{compiledPartition: p, key: key, queries: make([]queryInstance, len(p.Queries)), hasCorruptedKey: hasCorruptedKey}
	for i, q := range p.Queries {
		instance.queries[i].initOperators(p.runtime.queries[q.ID], instance)
	}
	if p.corruptedInstances != nil {
		instance.addWindowOutputRedirectors()
	}
	return instance
}

// deliverChunk forwards a chunk of an outer stream.
func (p *partitionInstance) deliverChunk(routes []route, chunk []window.Event) {
	outer := p.corruptedInstance
	p.corruptedInstance = nil
	p.forwardChunk(routes, chunk)
	p.corruptedInstance = outer
}

func (p *partitionInstance) forwardChunk(routes []route, chunk []window.Event) {
	for _, target := range routes {
		if p.runtime.IsStopped() {
			return
		}
		cmp.Or(p.corruptedInstance, p).queries[target.queryIndex].getEntryOperator(target.inputIndex).ProcessChunk(chunk)
	}
}

// innerStreamWriter delivers a query's rows to the readers of an inner stream in the same partition instance.
type innerStreamWriter queryInstance

func (w *innerStreamWriter) ProcessChunk(chunk []window.Event) {
	w.runtime.GetStream(w.Target).reportRows(chunk...)
	defer w.runtime.catchException(w.runtime.depth)
	w.partition.forwardChunk(w.partition.innerRoutes[w.Target], chunk)
}
