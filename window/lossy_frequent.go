package window

import (
	"fmt"
	"math"

	"github.com/windowsim/windowsim/window/value"
)

var (
	supportParameter = newFractionParameter("support", func(args *Args, fraction float64) { args.Support = fraction })
	errorParameter   = newFractionParameter("error", func(args *Args, fraction float64) { args.ErrorBound = fraction })
)

func newFractionParameter(name string, store func(*Args, float64)) *Parameter {
	return &Parameter{
		Name: name, Expectation: "a double constant such as 0.1", ConstantTypes: []value.Type{value.Double},
		BindValue: func(args *Args, v value.Value) error {
			if store(args, v.Float()); v.Float() <= 0 || v.Float() > 1 {
				return fmt.Errorf("%s must be above 0 and at most 1, got %s", name, v)
			}
			return nil
		},
	}
}

var lossyFrequentType = Type{
	Name:        "lossyFrequent",
	ClassicName: "lossyFrequent",
	Signatures:  [][]*Parameter{{supportParameter, errorParameter}, {supportParameter, errorParameter, frequencyKeyParameter}},
	GetProperties: func(args *Args) Properties {
		properties := getFrequencyProperties(args)
		properties.ExpiresUnemitted = true
		return properties
	},
	ListDeviations: listFrequencyDeviations,
	New: func(a *Args, s Setup) Window {
		const maxBucketSize = 1 << 62 // no run has this many events
		return &lossyFrequent{frequencyTable: newFrequencyTable(a, s), bucketSize: int64(min(math.Ceil(1/a.ErrorBound), maxBucketSize))}
	},
}

// lossyFrequent is the lossy counting algorithm of Manku and Motwani.
type lossyFrequent struct {
	frequencyTable
	bucketSize, eventCount int64
}

func (w *lossyFrequent) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		key := w.computeKey(e)
		entry := w.replaceEvent(key, e, out)
		if entry == nil {
			entry = w.insertKey(key, e)
			entry.maxMissedCount = w.eventCount / w.bucketSize
		}
		if w.eventCount++; float64(entry.count) >= (w.args.Support-w.args.ErrorBound)*float64(w.eventCount) {
			out.emitCurrent(e)
		} else {
			out.Infrequent = append(out.Infrequent, *e)
		}
		if w.eventCount%w.bucketSize == 0 {
			w.expireKeys(now, out, func(entry *frequencyEntry) bool { return entry.count+entry.maxMissedCount <= w.eventCount/w.bucketSize })
		}
	}
}
