package eventlog

import (
	"encoding/binary"
	"hash/maphash"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

const (
	cacheSlotBits   = 14
	cacheSlotCount  = 1 << cacheSlotBits
	maxCachedLength = 64
)

var errNotUTF8 = &source.Error{Message: "the string is not valid UTF-8", Fix: "save the log as UTF-8"}

// stringCache interns strings, which share no memory with a block. A repeated string, such as a key,
// needs no allocation. The table is cleared when it is half full.
type stringCache struct {
	slots     *[cacheSlotCount]cacheSlot
	usedCount int
	seed      maphash.Seed
}

type cacheSlot struct {
	// hash is the string itself if it has at most eight bytes, and otherwise its hash.
	hash uint64
	text string
}

// internColumn converts a column's cells from row on, and returns the first row that is empty, escaped or invalid.
func (c *stringCache) internColumn(col *column, row, rowCount int) int {
	for ; row < rowCount; row++ {
		current := col.getCell(row)
		if current.from == current.to || current.syntax >= doubledQuotes {
			break
		}
		v, err := c.internString(col.data[current.from:current.to])
		if err != nil {
			break
		}
		col.setValue(row, v)
	}
	return row
}

func (c *stringCache) internString(text []byte) (value.Value, error) {
	if len(text) == 0 || len(text) > maxCachedLength {
		return newStringValue(text)
	}
	if c.slots == nil {
		c.slots, c.seed = new([cacheSlotCount]cacheSlot), maphash.MakeSeed()
	}
	hash := c.computeHash(text)
	const hashMultiplier = 0x9e3779b97f4a7c15
	for i := (hash ^ hash>>29) * hashMultiplier >> (64 - cacheSlotBits); ; i++ {
		slot := &c.slots[i%cacheSlotCount]
		if slot.hash == hash && len(slot.text) == len(text) && (len(text) <= 8 || slot.text == string(text)) {
			return value.OfString(slot.text), nil
		}
		if slot.text == "" {
			return c.insertString(slot, hash, text)
		}
	}
}

func (c *stringCache) computeHash(text []byte) uint64 {
	if len(text) > 8 {
		return maphash.Bytes(c.seed, text)
	}
	if cap(text) < 8 {
		text = append(make([]byte, 0, 8), text...)
	}
	return binary.LittleEndian.Uint64(text[:8]) << (64 - 8*len(text))
}

func (c *stringCache) insertString(slot *cacheSlot, hash uint64, text []byte) (value.Value, error) {
	v, err := newStringValue(text)
	*slot = cacheSlot{hash, v.Str()}
	if c.usedCount++; c.usedCount == cacheSlotCount/2 {
		clear(c.slots[:])
		c.usedCount = 0
	}
	return v, err
}

func newStringValue(text []byte) (value.Value, error) {
	if !utf8.Valid(text) {
		return value.Value{}, errNotUTF8
	}
	return value.OfString(string(text)), nil
}
