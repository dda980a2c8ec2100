package window

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var sortKeyParameter = &Parameter{
	Name: "key", Placeholder: "key [, 'asc' or 'desc'], ...", Expectation: "an attribute", ConstantTypes: stringTypes, IsRepeated: true,
	BindAttribute: func(args *Args, index int) { args.Order = append(args.Order, value.SortKey{Index: index}) },
	BindValue: func(args *Args, direction value.Value) error {
		isDescending := strings.EqualFold(direction.Str(), "desc")
		if !isDescending && !strings.EqualFold(direction.Str(), "asc") {
			return fmt.Errorf("order: expected 'asc' or 'desc', got %s", direction)
		}
		args.Order[len(args.Order)-1].Descending = isDescending
		return nil
	},
}

var sortType = Type{
	Name:        "SORT",
	ClassicName: "sort",
	Signatures:  [][]*Parameter{{countParameter, sortKeyParameter}},
	GetProperties: func(*Args) Properties {
		return Properties{EmitsExpired: true, UsesCount: true, SiddhiJoin: SiddhiJoin{Content: UnsortedContent}}
	},
	ListDeviations: func(args *Args, c *Context) []*deviation.Deviation {
		hasStringKey := slices.ContainsFunc(args.Order, func(key value.SortKey) bool { return c.AttributeTypes[key.Index] == value.String })
		return deviationList{}.appendIf(args.N > 0, deviation.NullCrash).appendIf(args.N > 0 && hasStringKey, deviation.UTF16Order)
	},
	FindRejection: findSortRejection,
	New: func(a *Args, s Setup) Window {
		w := sortWindow{maxCount: a.N, order: a.Order, compareRows: value.Order.CompareRows}
		if s.Variants.Contains(deviation.UTF16Order) {
			w.compareRows = value.Order.CompareRowsUTF16
		}
		if s.Variants.Contains(deviation.NullCrash) {
			return &nullCrashingSort{sortWindow: w}
		}
		return &w
	},
}

// findSortRejection applies the signatures of Siddhi's sort, and its rule that any string after a key is a direction.
func findSortRejection(args *Args, c *Context) *Rejection {
	const firstKeyIndex = 1
	keys := args.Order
	for i := firstKeyIndex; i < len(c.ConstantTypes); i++ {
		if c.ConstantTypes[i] != value.Null {
			continue
		}
		keyType, followsKey := c.AttributeTypes[keys[0].Index], c.ConstantTypes[i-1] == value.Null
		switch keys = keys[1:]; {
		case keyType == value.Bool:
			return &Rejection{deviation.SortArguments, "SORT: expected a number or a string as a key, got a bool"}
		case followsKey && (i == firstKeyIndex+1 || keyType == value.String):
			return &Rejection{deviation.SortArguments, "SORT: expected 'asc' or 'desc' between two keys"}
		}
	}
	return nil
}

// sortWindow retains the maxCount events that sort first. Only the last of them can expire, so a heap suffices.
type sortWindow struct {
	clockless
	maxCount     int
	order        value.Order
	compareRows  func(value.Order, value.Row, value.Row) int
	retained     heap[sortedEvent]
	arrivalCount int64
}

// sortedEvent is an event with its arrival number, which breaks ties.
type sortedEvent struct {
	Event
	serial int64
}

func (w *sortWindow) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		out.emitCurrent(e)
		w.arrivalCount++
		switch {
		case len(w.retained) < w.maxCount:
			w.retained.pushItem(sortedEvent{*e, w.arrivalCount}, w.sortsAfter)
		case w.maxCount > 0 && w.compareRows(w.order, e.Row, w.retained[0].Row) < 0:
			out.emitExpired(&w.retained[0].Event, now)
			w.retained[0] = sortedEvent{*e, w.arrivalCount}
			w.retained.siftDownTop(w.sortsAfter)
		default:
			out.emitExpired(e, now)
		}
	}
}

func (w *sortWindow) GetSortedCount() int64 {
	if w.arrivalCount <= int64(w.maxCount) {
		return 0
	}
	return w.arrivalCount
}

func (w *sortWindow) compareEvents(a, b *sortedEvent) int {
	return cmp.Or(w.compareRows(w.order, a.Row, b.Row), cmp.Compare(a.serial, b.serial))
}

func (w *sortWindow) sortsAfter(a, b *sortedEvent) bool { return w.compareEvents(a, b) > 0 }

func (w *sortWindow) IterateRetainedEvents() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, r := range slices.SortedFunc(slices.Values(w.retained), func(a, b sortedEvent) int { return w.compareEvents(&a, &b) }) {
			r.Kind = Expired
			if !yield(r.Event) {
				return
			}
		}
	}
}
