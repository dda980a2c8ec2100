package value

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"strings"
	"unsafe"
)

// Map is a hash map keyed by rows of scalar values, compared as by [Equal].
// All keys of one Map must have the same length and types, except for nulls.
// The zero Map is empty and holds no memory. A lookup does not allocate.
//
// The group lookup is the largest cost per event. Most keys fit in one word,
// which makes this open-addressing table faster than a built-in map of strings.
type Map[T any] struct {
	slots     []slot[T] // a power of two long, and at most half full
	usedCount int
	// nullEntry is the entry for the empty key, or for a single null.
	nullEntry    T
	hasNullEntry bool
}

type slot[T any] struct {
	mapKey
	entry T
}

// mapKey is a key that fits in word, or a long string and its hash. The zero mapKey marks a free slot.
type mapKey struct {
	word uint64
	text string
}

const (
	// inlineMarker is the text of a key that fits in word. Every long string is longer.
	inlineMarker = "-"
	// packedKeySize is the size of the stack buffer for a composite key.
	packedKeySize = 128
)

// seed prevents crafted collisions. A Map has no iteration, so the seed affects no output.
var (
	seed     = maphash.MakeSeed()
	wordSeed = maphash.String(seed, "")
)

func newMapKey(v Value) mapKey {
	if v.Type() != String {
		return mapKey{uint64(v.GetRank()), inlineMarker}
	}
	// A short string is loaded in overlapping parts, and its length disambiguates them.
	switch s, n := v.getString(), int(v.bits); {
	case n >= 8:
		return mapKey{maphash.String(seed, s), s}
	case n >= 4:
		return mapKey{v.bits<<56 | loadUint32(s) | loadUint32(s[n-4:])<<(8*(n-4)&63), inlineMarker}
	case n > 0:
		return mapKey{v.bits<<56 | uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16, inlineMarker}
	}
	return mapKey{0, inlineMarker}
}

func loadUint32(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s[:4]))) }

// newPackedKey returns a key that references buffer.
func newPackedKey(key Row, buffer []byte) mapKey {
	packed := key.AppendKey(buffer[:0])
	return newMapKey(OfString(unsafe.String(unsafe.SliceData(packed), len(packed))))
}

func isNullKey(key Row) bool { return len(key) == 0 || len(key) == 1 && key[0].IsNull() }

func (m *Map[T]) getHomeIndex(word uint64) int {
	high, low := bits.Mul64(word^wordSeed, 0x9E3779B97F4A7C15)
	return int(((high ^ low) * 0xD6E8FEB86659FD93) >> 32 & uint64(len(m.slots)-1))
}

// findSlot returns the index of the key's slot, or of the free slot for it.
func (m *Map[T]) findSlot(k mapKey) int {
	i := m.getHomeIndex(k.word)
	for s := &m.slots[i]; s.text != "" && !s.isEqual(k); s = &m.slots[i] {
		i = (i + 1) & (len(m.slots) - 1)
	}
	return i
}

func (k *mapKey) isEqual(other mapKey) bool {
	return k.word == other.word && (len(k.text)|len(other.text) == len(inlineMarker) || k.text == other.text)
}

func (m *Map[T]) findRow(key Row) int {
	if len(key) == 1 {
		return m.findSlot(newMapKey(key[0]))
	}
	var buffer [packedKeySize]byte
	return m.findSlot(newPackedKey(key, buffer[:]))
}

// Get finds the entry for key.
func (m *Map[T]) Get(key Row) (entry T, found bool) {
	var s *slot[T]
	switch {
	case isNullKey(key):
		return m.nullEntry, m.hasNullEntry
	case m.usedCount == 0:
		return entry, false
	case len(key) == 1: // findRow, inlined for a key in its home slot
		k := newMapKey(key[0])
		if s = &m.slots[m.getHomeIndex(k.word)]; s.word != k.word || len(s.text) != len(inlineMarker) || len(k.text) != len(inlineMarker) {
			s = &m.slots[m.findSlot(k)]
		}
	default:
		s = &m.slots[m.findRow(key)]
	}
	return s.entry, s.text != ""
}

// Set stores entry under key. It does not retain the key slice.
func (m *Map[T]) Set(key Row, entry T) {
	if isNullKey(key) {
		m.nullEntry, m.hasNullEntry = entry, true
		return
	}
	if m.needsGrowth() {
		m.growSlots()
	}
	s := &m.slots[m.findRow(key)]
	s.entry = entry
	if s.text != "" {
		return
	}
	m.usedCount++
	if len(key) == 1 {
		s.mapKey = newMapKey(key[0])
		return
	}
	var buffer [packedKeySize]byte
	k := newPackedKey(key, buffer[:])
	s.word, s.text = k.word, strings.Clone(k.text)
}

// needsGrowth keeps a medium table sparse, because each collision costs a branch misprediction.
// Tiny tables are too numerous for that, and in huge ones cache misses cost more.
func (m *Map[T]) needsGrowth() bool {
	if n := len(m.slots); n >= 16 && n <= 1<<13 {
		return 8*m.usedCount >= n
	}
	return 2*m.usedCount >= len(m.slots)
}

func (m *Map[T]) growSlots() {
	old := m.slots
	m.slots = make([]slot[T], max(2, 2*len(old)))
	for _, s := range old {
		if s.text != "" {
			m.slots[m.findSlot(s.mapKey)] = s
		}
	}
}

// Delete removes the entry for key, if there is one.
func (m *Map[T]) Delete(key Row) {
	if isNullKey(key) {
		var none T
		m.nullEntry, m.hasNullEntry = none, false
		return
	}
	if m.usedCount == 0 {
		return
	}
	if i := m.findRow(key); m.slots[i].text != "" {
		m.usedCount--
		m.freeSlot(i)
	}
}

// freeSlot implements backward-shift deletion.
func (m *Map[T]) freeSlot(gap int) {
	mask := len(m.slots) - 1
	for i := (gap + 1) & mask; m.slots[i].text != ""; i = (i + 1) & mask {
		if (i-m.getHomeIndex(m.slots[i].word))&mask >= (i-gap)&mask {
			m.slots[gap], gap = m.slots[i], i
		}
	}
	m.slots[gap] = slot[T]{}
}

// Len counts the entries.
func (m *Map[T]) Len() int {
	if m.hasNullEntry {
		return m.usedCount + 1
	}
	return m.usedCount
}
