package window

import "github.com/windowsim/windowsim/window/deviation"

// hangingDelay is the variant of DELAY for [deviation.DelayHang]. Siddhi queues an event while it is still linked to the
// rest of its chunk. Queuing the next one closes a cycle in that list, unless all queued events were due and have left.
type hangingDelay struct {
	Window
	period int64
	// maxTimestamp is the greatest timestamp so far. If it is not due, its event is still queued.
	maxTimestamp int64
}

func (w *hangingDelay) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		if i > 0 && !hasElapsed(w.period, w.maxTimestamp, now) {
			deviation.DelayHang.ReportHang("DELAY got a chunk of several events")
		}
		w.maxTimestamp = max(w.maxTimestamp, chunk[i].Time)
	}
	w.Window.Add(now, chunk, out)
}
