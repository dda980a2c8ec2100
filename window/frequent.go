package window

var frequentType = Type{
	Name:           "frequent",
	ClassicName:    "frequent",
	Signatures:     [][]*Parameter{{keyCountParameter}, {keyCountParameter, frequencyKeyParameter}},
	GetProperties:  getFrequencyProperties,
	ListDeviations: listFrequencyDeviations,
	New:            func(a *Args, s Setup) Window { return &frequent{newFrequencyTable(a, s)} },
}

// frequent is the Misra-Gries algorithm with Args.N counters.
// Each decrement undoes an increment, so an event takes amortized constant time.
type frequent struct{ frequencyTable }

func (w *frequent) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		if e := &chunk[i]; w.admitEvent(now, e, out) {
			out.emitCurrent(e)
		} else {
			out.Infrequent = append(out.Infrequent, *e)
		}
	}
}

// admitEvent updates the counters, and reports whether the window retains e.
func (w *frequent) admitEvent(now int64, e *Event, out *Output) bool {
	key := w.computeKey(e)
	if w.replaceEvent(key, e, out) != nil {
		return true
	}
	if len(w.entries) == w.args.N {
		w.expireKeys(now, out, func(entry *frequencyEntry) bool {
			entry.count--
			return entry.count == 0
		})
	}
	if len(w.entries) == w.args.N {
		return false
	}
	w.insertKey(key, e)
	return true
}
