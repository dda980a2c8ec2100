package window

// TimerClock reports to a window how far its timer has run, which under Siddhi can differ from the current time.
// A window that sets no timer while it is empty needs it to find the deadline that Siddhi's timer would have.
type TimerClock interface {
	// GetFiredThrough returns the last instant for which the timer would have fired by now, had it been set.
	GetFiredThrough() int64
}

// timerClockCron is the variant of CRON whose schedule follows a [TimerClock].
type timerClockCron struct {
	cronWindow
	timerClock TimerClock
}

func (w *timerClockCron) Add(_ int64, chunk []Event, out *Output) {
	w.cronWindow.Add(w.timerClock.GetFiredThrough(), chunk, out)
}
