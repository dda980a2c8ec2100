package window

import "github.com/windowsim/windowsim/window/value"

var scheduleParameter = &Parameter{
	Name: "schedule", Placeholder: "'schedule'", Expectation: stringExpectation, ConstantTypes: stringTypes,
	BindValue: func(args *Args, v value.Value) (err error) {
		args.Cron, err = ParseCron(v.Str())
		return err
	},
}

var cronType = Type{
	Name:        "CRON",
	ClassicName: "cron",
	Signatures:  [][]*Parameter{{scheduleParameter}},
	GetProperties: func(args *Args) Properties {
		properties := getBatchProperties(args)
		properties.SiddhiJoin.Content = UnsearchableContent
		properties.UsesClock, properties.SupportsFold = true, true
		properties.HasOnlyImplicitResets = true
		properties.Timings = []Timing{{Cron: args.Cron}}
		return properties
	},
	New: func(a *Args, s Setup) Window {
		w := cronWindow{mode: selectBatchMode(false, s.Fold), schedule: a.Cron, deadline: Never}
		if s.TimerClock != nil {
			return &timerClockCron{cronWindow: w, timerClock: s.TimerClock}
		}
		return new(w)
	},
}

// cronWindow closes a batch that has events at the next instant of its schedule.
type cronWindow struct {
	batchBuffer
	schedule Schedule
	deadline int64
	// periodStart is computed on demand, because it needs a search. It is Never until then.
	periodStart int64
}

func (w *cronWindow) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		if w.openCount == 0 {
			w.deadline, w.periodStart = w.schedule.Next(now), Never
		}
		w.appendEvent(e, out)
	}
}

func (w *cronWindow) Tick(now int64, out *Output) {
	w.closeBatch(now, Event{Time: now}, out)
	w.deadline = Never
}

func (w *cronWindow) Deadline() int64 { return w.deadline }

func (w *cronWindow) GetBatchInterval() (from, to int64, ok bool) {
	if w.deadline == Never {
		return 0, 0, false
	}
	if w.periodStart == Never {
		w.periodStart = findPreviousInstant(w.schedule, w.deadline)
	}
	return w.periodStart, w.deadline, true
}

// findPreviousInstant bisects for the schedule's last instant before t. It returns MinInstant if there is none.
func findPreviousInstant(s Schedule, t int64) int64 {
	low, high := MinInstant, t
	for low < high {
		if middle := low + (high-low)/2; s.Next(middle) < t {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
