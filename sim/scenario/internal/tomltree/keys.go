package tomltree

import (
	"math"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/windowsim/windowsim/sim/source"
)

const (
	// noKey is the key offset of an array element.
	noKey = math.MaxUint32
	// minIndexedKeyCount is the number of keys at which a table is indexed.
	minIndexedKeyCount = 16
)

// readKeyValue adds a key-value pair to table, and returns its end offset.
func (b *treeBuilder) readKeyValue(table *record, n *unstable.Node) (end int, err error) {
	key := n.Value().Next()
	for ; key.Next() != nil; key = key.Next() {
		inner, isNew := b.findOrAddChild(table, key, Dotted)
		if !isNew && inner.form != Dotted {
			return 0, b.newRedefinitionError(key, inner)
		}
		table = inner
	}
	r, isNew := b.findOrAddChild(table, key, Inline)
	if !isNew {
		return 0, b.newRedefinitionError(key, r)
	}
	r.entryFrom = b.toFileOffset(int(n.Raw.Offset))
	return b.readValue(r, n.Value(), getEndOffset(key))
}

// readHeader starts the section of a [table] or an [[array of tables]].
func (b *treeBuilder) readHeader(n *unstable.Node) error {
	table, key := b.getRecord(0), n.Child()
	from := strings.LastIndexByte(b.file.Text[:b.toFileOffset(int(key.Raw.Offset))], '[')
	for ; key.Next() != nil; key = key.Next() {
		if table, _ = b.findOrAddChild(table, key, Implied); table.form == Inline {
			return b.newRedefinitionError(key, table)
		}
		if table.kind == Array {
			table = b.getRecord(table.firstChild)
		}
	}
	to := b.toFileOffset(b.findNextBracket(getEndOffset(key)) + 1)
	r, isNew := b.findOrAddChild(table, key, Implied)
	switch {
	case n.Kind == unstable.ArrayTable && (isNew || r.kind == Array && r.form == Header):
		r.kind, r.form = Array, Header
		r = b.addChild(r, record{kind: Table, keyFrom: noKey})
		from, to = from-1, to+1
	case n.Kind == unstable.ArrayTable || r.form != Implied:
		return b.newRedefinitionError(key, r)
	}
	r.form, r.entryFrom, r.from, r.to = Header, uint32(from), uint32(from), to
	b.section = r
	return nil
}

// findOrAddChild returns the value of key in table. If there is none, it adds an empty table of the given form.
func (b *treeBuilder) findOrAddChild(table *record, key *unstable.Node, form Form) (r *record, isNew bool) {
	if r = b.findChild(table, key.Data); r != nil {
		return r, false
	}
	from, to := b.toFileOffset(int(key.Raw.Offset)), b.toFileOffset(getEndOffset(key))
	r = b.addChild(table, record{kind: Table, form: form, keyFrom: from, entryFrom: from, from: from, to: to})
	if length := len(key.Data); length == int(to-from) && length <= math.MaxUint16 {
		r.keyLength = uint16(length)
	} else {
		b.decoded[from] = string(key.Data)
	}
	if index := b.indexes[table]; index != nil {
		index[Node{b.document, r}.GetKey()] = r
	}
	return r, true
}

func (b *treeBuilder) findChild(table *record, key []byte) *record {
	if index := b.indexes[table]; index != nil {
		return index[string(key)]
	}
	keyCount := 0
	for child := range (Node{b.document, table}).IterateChildren() {
		if child.GetKey() == string(key) {
			return child.record
		}
		keyCount++
	}
	if keyCount >= minIndexedKeyCount {
		b.buildIndex(table)
	}
	return nil
}

func (b *treeBuilder) buildIndex(table *record) {
	if b.indexes == nil {
		b.indexes = map[*record]map[string]*record{}
	}
	b.indexes[table] = map[string]*record{}
	for child := range (Node{b.document, table}).IterateChildren() {
		b.indexes[table][child.GetKey()] = child.record
	}
}

func (b *treeBuilder) newRedefinitionError(key *unstable.Node, earlier *record) error {
	return source.Errorf(b.file.GetPosition(int(b.toFileOffset(int(key.Raw.Offset)))), "invalid TOML: %.100s is already defined, on line %d",
		key.Data, b.file.GetPosition(int(earlier.keyFrom)).Line())
}
