package window

import "github.com/windowsim/windowsim/window/deviation"

var slidingLengthType = Type{
	Name:        "SLIDING_LENGTH",
	ClassicName: "length",
	Signatures:  [][]*Parameter{{countParameter}},
	GetProperties: func(args *Args) Properties {
		return Properties{EmitsExpired: true, EmitsResets: args.N == 0, UsesCount: true}
	},
	ListDeviations: func(args *Args, c *Context) []*deviation.Deviation {
		return deviationList{}.appendIf(args.N == 0 && c.ReadsTimestamp, deviation.StaleStamp)
	},
	New: func(a *Args, s Setup) Window {
		if a.N == 0 && s.Variants.Contains(deviation.StaleStamp) {
			return &staleZeroLength{}
		}
		return &slidingLength{maxCount: a.N}
	},
}

// slidingLength retains the last maxCount events.
type slidingLength struct {
	clockless
	slidingBuffer
	maxCount int
}

func (w *slidingLength) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		if w.maxCount == 0 {
			out.emitAndExpire(e, now, e.Time)
			continue
		}
		w.expireIfFull(w.maxCount, now, out)
		w.appendEvent(e, out)
	}
}

// staleZeroLength is the variant of SLIDING_LENGTH(0) for [deviation.StaleStamp]. An event expires with its own timestamp.
type staleZeroLength struct{ slidingLength }

func (*staleZeroLength) Add(_ int64, chunk []Event, out *Output) {
	for i := range chunk {
		out.emitAndExpire(&chunk[i], chunk[i].Time, chunk[i].Time)
	}
}
