package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

// exceptionBoundary delivers a chunk to the readers of a stream under the Siddhi semantics.
// An exception in one reader abandons the chunk for that reader and for all later ones.
type exceptionBoundary struct {
	runtime *Runtime
	readers []Operator
}

// addExceptionBoundaries makes faults lose a chunk instead of ending the run.
func (r *Runtime) addExceptionBoundaries() {
	r.Env.ThrowsFaults, r.fireTimer = true, r.fireTimerCatchingExceptions
	for _, p := range r.partitions {
		if slices.ContainsFunc(p.Queries, func(q *plan.Query) bool { return r.queries[q.ID].corruptsPartitionKey }) {
			p.enableKeyCorruption()
		}
	}
	if r.config.Semantics.OnHashOrder != nil {
		r.addTimerHashOrderMarks()
	}
	for i := range r.streams {
		if stream := &r.streams[i]; len(stream.readers) > 0 {
			stream.readers = []Operator{&exceptionBoundary{runtime: r, readers: stream.readers}}
		}
	}
}

func (o *exceptionBoundary) ProcessChunk(chunk []window.Event) {
	defer o.runtime.catchException(o.runtime.depth)
	o.runtime.forwardToAll(o.readers, chunk)
}

func (r *Runtime) fireTimerCatchingExceptions(timer *scheduler.Timer) {
	defer r.catchException(r.depth)
	timer.Owner.FireTimer()
}

// catchException must be deferred. It records a thrown fault, and restores the depth of the deferring call.
// The buffers of the abandoned calls are left to the garbage collector.
func (r *Runtime) catchException(depth int) {
	switch thrown := recover().(type) {
	case nil:
		return
	case *expr.Fault:
		thrown.At = r.GetInstant()
		r.recordLostEvent(thrown)
	case *deviation.Exception:
		fault := &expr.Fault{Pos: r.locateSite(thrown.Deviation), At: r.GetInstant(), Message: thrown.Message, Deviation: thrown.Deviation}
		if thrown.IsHang {
			fault.Effect = expr.Hangs
			r.Stop(fault)
		} else {
			r.recordLostEvent(fault)
		}
	default:
		panic(thrown)
	}
	r.depth = depth
}

func (r *Runtime) recordLostEvent(fault *expr.Fault) {
	if !fault.IsUnavoidable() {
		r.FirstLostEvent = cmp.Or(r.FirstLostEvent, fault)
	}
	if r.config.OnLostEvent != nil {
		r.config.OnLostEvent(fault)
	}
}

// locateSite returns the position of d in the active query, or else its first position.
func (r *Runtime) locateSite(d *deviation.Deviation) (pos source.Pos) {
	for i, site := range r.Sites {
		switch {
		case site.Deviation != d:
		case r.siteQueryIDs[i] == r.activeQueryID:
			return site.Pos
		case pos == source.Pos{}:
			pos = site.Pos
		}
	}
	return pos
}
