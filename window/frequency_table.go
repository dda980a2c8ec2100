package window

import (
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var frequencyKeyParameter = newAttributeParameter("key", value.String, func(args *Args, index int) { args.Key, args.HasKey = index, true })

// getFrequencyProperties returns the properties that frequent and lossyFrequent share.
func getFrequencyProperties(*Args) Properties {
	return Properties{EmitsExpired: true, CountsKeys: true, MaintainsContent: true, SiddhiJoin: SiddhiJoin{HasHashOrder: true}}
}

func listFrequencyDeviations(args *Args, c *Context) []*deviation.Deviation {
	return deviationList{}.appendIf(args.HasKey, deviation.TextKey).appendIf(!args.HasKey && c.SelectedColumns != nil, deviation.ProjectedKey)
}

// frequencyTable is the state that the frequency windows share: a counter and the latest event of each retained key.
type frequencyTable struct {
	clockless
	args          *Args
	content       Content
	markHashOrder func()
	// hasTextKey selects [deviation.TextKey]. selectedColumns is nil unless [deviation.ProjectedKey] is selected.
	hasTextKey      bool
	selectedColumns []int

	// entries is in the order in which the keys entered.
	entries    []frequencyEntry
	indexByKey value.Map[int]
	keyText    []byte
}

type frequencyEntry struct {
	key   [1]value.Value
	event Event
	count int64
	// maxMissedCount bounds the number of the key's events before it entered. Only lossyFrequent sets it.
	maxMissedCount int64
}

func newFrequencyTable(args *Args, setup Setup) frequencyTable {
	table := frequencyTable{args: args, content: setup.getContent(), markHashOrder: setup.MarkHashOrder, hasTextKey: setup.Variants.Contains(deviation.TextKey)}
	if setup.Variants.Contains(deviation.ProjectedKey) {
		table.selectedColumns = setup.Context.SelectedColumns
	}
	return table
}

// computeKey returns the key of e. Without a key attribute, it is valid only until the next call.
func (t *frequencyTable) computeKey(e *Event) [1]value.Value {
	if t.args.HasKey {
		if t.hasTextKey && e.Row[t.args.Key].IsNull() {
			return [1]value.Value{value.OfString("null")}
		}
		return [1]value.Value{e.Row[t.args.Key]}
	}
	t.keyText = t.keyText[:0]
	if t.selectedColumns == nil {
		for _, v := range e.Row {
			t.keyText = v.AppendText(t.keyText)
		}
	}
	for _, column := range t.selectedColumns {
		var v value.Value
		if column != ComputedColumn {
			v = e.Row[column]
		}
		t.keyText = v.AppendText(t.keyText)
	}
	return [1]value.Value{value.OfString(unsafe.String(unsafe.SliceData(t.keyText), len(t.keyText)))}
}

// replaceEvent counts e and makes it the latest event of its key. It returns nil if the key is not retained.
func (t *frequencyTable) replaceEvent(key [1]value.Value, e *Event, out *Output) *frequencyEntry {
	index, found := t.indexByKey.Get(key[:])
	if !found {
		return nil
	}
	entry := &t.entries[index]
	out.Duplicates = append(out.Duplicates, Duplicate{Removed: entry.event, KeptID: e.ID, IsReplaced: true, WasCurrent: true})
	t.content.ReplaceInContent(entry.event.Row, e)
	entry.event, entry.count = *e, entry.count+1
	return entry
}

// insertKey retains a new key with a count of 1.
func (t *frequencyTable) insertKey(key [1]value.Value, e *Event) *frequencyEntry {
	if !t.args.HasKey {
		key[0] = value.OfString(strings.Clone(key[0].Str()))
	}
	t.indexByKey.Set(key[:], len(t.entries))
	t.entries = append(t.entries, frequencyEntry{key: key, event: *e, count: 1})
	t.content.AddToContent(e)
	return &t.entries[len(t.entries)-1]
}

// expireKeys calls shouldExpire once per entry, and removes and expires those for which it returns true.
func (t *frequencyTable) expireKeys(now int64, out *Output, shouldExpire func(*frequencyEntry) bool) {
	keptCount := 0
	for i := range t.entries {
		entry := &t.entries[i]
		if shouldExpire(entry) {
			t.indexByKey.Delete(entry.key[:])
			t.content.RemoveFromContent(entry.event.Row)
			out.emitExpired(&entry.event, now)
			continue
		}
		if keptCount < i {
			t.indexByKey.Set(entry.key[:], keptCount)
			t.entries[keptCount] = *entry
		}
		keptCount++
	}
	if len(t.entries)-keptCount > 1 && t.markHashOrder != nil {
		t.markHashOrder()
	}
	t.entries = slices.Delete(t.entries, keptCount, len(t.entries))
}

func (t *frequencyTable) IterateRetainedEvents() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, entry := range t.entries {
			if entry.event.Kind = Expired; !yield(entry.event) {
				return
			}
		}
	}
}
