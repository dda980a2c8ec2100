package window

import "github.com/windowsim/windowsim/window/deviation"

var (
	uniqueTumblingLengthType = newUniqueTumblingLengthType("unique:TUMBLING_LENGTH", "unique:lengthBatch", false)
	uniqueTumblingFirstType  = newUniqueTumblingLengthType("unique:TUMBLING_FIRST", "unique:firstLengthBatch", true)
)

func newUniqueTumblingLengthType(name, classicName string, keepsFirst bool) Type {
	return Type{
		Name:        name,
		ClassicName: classicName,
		Signatures:  [][]*Parameter{{uniqueKeyParameter, keyCountParameter}},
		GetProperties: func(args *Args) Properties {
			properties := getUniqueBatchProperties(args)
			properties.UsesCount, properties.JoinsPendingEvents, properties.MaintainsContent = true, true, true
			return properties
		},
		ListDeviations: func(args *Args, c *Context) []*deviation.Deviation {
			return deviationList{deviation.RepeatedBatch}.
				appendIf(keepsFirst, deviation.NullCrash).
				appendIf(c.IsPartitioned && args.N > 1, deviation.SharedUniqueBatch)
		},
		New: func(a *Args, s Setup) Window {
			return &uniqueTumblingLength{uniqueBatchBuffer: newUniqueBatchBuffer(s, keepsFirst, s.getContent()), maxCount: a.N}
		},
	}
}

// uniqueTumblingLength closes a batch when it has maxCount keys. The runtime implements [deviation.RepeatedBatch].
type uniqueTumblingLength struct {
	clockless
	uniqueBatchBuffer
	maxCount int
}

func (w *uniqueTumblingLength) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		if w.insertEvent(&chunk[i], out) == w.maxCount {
			w.closeBatch(now, out)
		}
	}
}
