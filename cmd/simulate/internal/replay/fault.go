package replay

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/source"
)

// maxReportedFaults is the number of faults that [Job.OnLostEvent] receives. The rest are counted.
const maxReportedFaults = 10

// Fault is the error for a failed evaluation or an exception, on which production would lose the event, hang or reject the worker.
type Fault struct{ Err *source.Error }

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

func newFault(fault *expr.Fault) *Fault {
	return &Fault{source.Errorf(fault.Pos, "%s", fault.FormatMessage(formatInstant(fault.At)))}
}

// LostEventsError reports a replay that wrote all its rows, and lost events as Siddhi does.
type LostEventsError struct{ FaultCount int64 }

func (e *LostEventsError) Error() string {
	message := "the replay continued after " + source.FormatCount(e.FaultCount, "fault") + ", as production would"
	if e.FaultCount > maxReportedFaults {
		message += fmt.Sprintf("; the first %d are shown", maxReportedFaults)
	}
	return message
}

func (job *Job) recordLostEvent(fault *expr.Fault) {
	if job.faultCount++; job.faultCount <= maxReportedFaults && job.OnLostEvent != nil {
		job.OnLostEvent(newFault(fault))
	}
}
