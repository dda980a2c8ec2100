package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// keyIndex describes the map that Siddhi keeps for a table's primary key, or for one @Index.
type keyIndex struct {
	columns []int
	// storedColumns locates the key under which a stored row is indexed. Under stale-index, these are hidden columns
	// after the attributes, with one more that is true while the index contains the row. Otherwise they equal columns.
	storedColumns []int
	// isSorted is true for a TreeMap, which accepts neither null nor a key of another type.
	isPrimary, isSorted bool
	// mistypedKeyType is the type of all keys of a non-empty sorted index under set-type, or value.Null if it is the attribute's.
	mistypedKeyType value.Type
}

// selectTableVariants lists Siddhi's indexes of t, the primary key first, and selects the variants of its storage.
func (t *table) selectTableVariants() {
	r, spec := t.stream.runtime, t.stream.Stream
	if key := slices.Sorted(slices.Values(spec.Key)); len(key) > 0 {
		t.keyIndexes = []*keyIndex{{columns: key, storedColumns: key, isPrimary: true, isSorted: len(key) == 1 && spec.Attributes[key[0]].Type.IsNumber()}}
	}
	compareBuckets := func(a, b int) int {
		return cmp.Compare(getJavaBucket(spec.Attributes[a].Name), getJavaBucket(spec.Attributes[b].Name))
	}
	for _, column := range slices.SortedStableFunc(slices.Values(spec.IndexedColumns), compareBuckets) {
		t.keyIndexes = append(t.keyIndexes, &keyIndex{columns: []int{column}, storedColumns: []int{column}, isSorted: true})
	}
	if !spec.IsReachable {
		return
	}
	hasSortedIndex := slices.ContainsFunc(t.keyIndexes, func(index *keyIndex) bool { return index.isSorted })
	t.rejectsNullKeys = hasSortedIndex && r.selectVariant(deviation.NullKey, spec.Pos)
	t.keepsStaleKeys = len(spec.IndexedColumns) > 0 && r.selectVariant(deviation.StaleIndex, spec.Pos)
	for _, q := range r.app.Queries {
		switch {
		case q.Target != spec || q.Change == nil:
		case len(t.keyIndexes) == 0 && q.Change.Kind == query.Delete:
			t.detachesTail = t.detachesTail || r.selectVariant(deviation.LostInserts, q.Syntax.Action.On.GetStart())
		case len(t.keyIndexes) == 1 && t.hasPrimaryKey && canChangeColumns(q.Change, t.keyIndexes[0].columns):
			t.keepsStaleKeys = t.keepsStaleKeys || r.selectVariant(deviation.StaleIndex, getSetPos(q))
		}
	}
	if t.keepsStaleKeys {
		t.addHiddenColumns()
		t.selectKeyTypeCheck()
	}
}

// getJavaBucket returns the bucket of name in a HashMap of the default capacity.
func getJavaBucket(name string) uint32 {
	hash := computeStringHashCode(name)
	return (hash ^ hash>>16) % 16
}

// canChangeColumns reports whether change can assign a new value to one of columns.
func canChangeColumns(change *plan.TableChange, columns []int) bool {
	return slices.ContainsFunc(change.Set, func(assignment plan.Assignment) bool {
		return slices.Contains(columns, assignment.Index) && !requiresEquality(change.On, assignment.Index, assignment.Value.Column)
	})
}

// requiresEquality reports whether a conjunct of condition is an equality of the stored column at storedIndex and other.
func requiresEquality(condition *expr.Expr, storedIndex int, other *expr.Column) bool {
	isPair := func(a, b *expr.Column) bool {
		return a != nil && b != nil && other != nil && a.Slot == expr.Stored && a.Index == storedIndex && *b == *other
	}
	return slices.ContainsFunc(condition.ListConjuncts(), func(e *expr.Expr) bool {
		return e.Opcode == expr.OpEqual && (isPair(e.Args[0].Column, e.Args[1].Column) || isPair(e.Args[1].Column, e.Args[0].Column))
	})
}

func (t *table) addHiddenColumns() {
	width := len(t.stream.Attributes)
	for _, index := range t.keyIndexes {
		index.storedColumns = nil
		for range len(index.columns) + 1 {
			index.storedColumns, width = append(index.storedColumns, width), width+1
		}
		t.layout.AddColumnIndex(index.storedColumns)
	}
	if len(t.listSecondaryIndexes()) > 0 {
		t.insertedColumns = store.ListLeadingColumns(width + len(t.stream.Attributes) + 1)[width:]
		t.hashCodeColumn = width + len(t.insertedColumns)
		width = t.hashCodeColumn + 1
		t.layout.AddColumnIndex(t.insertedColumns)
	}
	t.rowBuffer = make(value.Row, width)
}

func (t *table) getPrimaryIndex() *keyIndex {
	if !t.hasPrimaryKey {
		return nil
	}
	return t.keyIndexes[0]
}

func (t *table) listSecondaryIndexes() []*keyIndex {
	if t.hasPrimaryKey {
		return t.keyIndexes[1:]
	}
	return t.keyIndexes
}

// isIndexed reports whether index contains entry.
func (t *table) isIndexed(index *keyIndex, entry *store.Entry) bool {
	return !t.keepsStaleKeys || entry.Event.Row[index.storedColumns[len(index.columns)]].Bool()
}

// isVisible reports whether a scan of the table finds entry.
func (t *table) isVisible(entry *store.Entry) bool {
	return !t.keepsStaleKeys || t.isIndexed(t.keyIndexes[0], entry)
}

// throwOnNullKey throws if a sorted index cannot accept row.
func (t *table) throwOnNullKey(row value.Row, indexes ...*keyIndex) {
	for _, index := range indexes {
		if t.rejectsNullKeys && index.isSorted && row[index.columns[0]].IsNull() {
			deviation.NullKey.ThrowException("the index on " + t.stream.Name + "." + t.stream.Attributes[index.columns[0]].Name + " got a null")
		}
	}
}
