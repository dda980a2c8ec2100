package eventlog

import (
	"fmt"
	"io"
	"slices"
)

// findMultilineLayout is findLayout for an array of objects, or for pretty-printed objects.
func findMultilineLayout(c *blockSplitter, in *Input, attributes *nameIndex) (*layout, error) {
	p, err := c.readBlock(nil)
	if err != nil {
		return nil, err
	}
	start := skipJSONDelimiters(p.data, 0)
	if start == len(p.data) {
		return nil, io.EOF
	}
	c.unreadBlock(p, 0)
	c.state = outsideArray
	return createJSONLayout(c, &p, start, in, attributes)
}

// createJSONLayout infers the time's key from the first object. Cells are in attribute order, then the time, then any date, then any timestamp.
func createJSONLayout(c *blockSplitter, p *textBlock, start int, in *Input, attributes *nameIndex) (*layout, error) {
	width := len(in.Stream.Attributes)
	c.blockSize = min(c.blockSize, 1+8*c.blockSize/width) // even a short object produces a row of width values
	h, first := &header{textBlock: p, start: start}, &sampleRecord{textBlock: p}
	text := jsonText{p.data, c.isMultiline}
	_, f := text.scanObject(start, func(key, value cell) *parseError {
		name, err := key.unescapeText(p.data)
		h.names, h.offsets = append(h.names, string(name)), append(h.offsets, int(key.from))
		first.addValue(value)
		return newParseError(key, err)
	})
	if f != nil {
		return nil, f.toSourceError(p)
	}
	columns, _ := h.matchColumns(attributes, width)
	timeColumn, err := h.findTimeColumn(in, columns)
	switch {
	case err != nil:
		return nil, err
	case timeColumn == noIndex:
		return nil, h.newNoTimeColumnError(in)
	}
	l := &layout{
		in: in, columns: columns, timeColumn: timeColumn, dateColumn: noIndex, attributes: attributes,
		isMultiline: c.isMultiline, firstObject: p.getPosition(start), unusedKeys: h.listUnused(in, columns, timeColumn),
	}
	if err := l.findTimestampColumn(h); err != nil {
		return nil, err
	}
	if err := l.inspectTime(h, first, columns); err != nil {
		return nil, err
	}
	for i := range columns {
		columns[i] = i
	}
	l.timeColumn, l.timeKey, l.dateKey = width, indexNames(l.timeName), indexNames()
	if l.dateColumn != noIndex {
		l.dateColumn, l.dateKey = width+1, indexNames(l.dateName)
	}
	if l.timestampKey = indexNames(); l.hasTimestamps {
		l.timestampColumn, l.timestampKey = max(l.timeColumn, l.dateColumn)+1, indexNames(h.names[l.timestampColumn])
	}
	return l, nil
}

// jsonKey is a key, raw and unescaped, and the cells that it fills.
type jsonKey struct {
	raw, name       string
	attribute, time match
	// isUnused is true for a key that fills no cell and is not declared unrelated.
	isUnused bool
	// nearMisses contains the indexes of the attributes whose names the key matches or resembles.
	nearMisses []int
}

// maxCachedKeys bounds a decoder's keyCache.
const maxCachedKeys = 4096

// keyCache avoids most map lookups, because an object usually has the keys of the previous one.
type keyCache struct {
	recent []*jsonKey
	byRaw  map[string]*jsonKey
}

// resolveKey returns the jsonKey for c, which is the nth key of its object.
func (d *decoder) resolveKey(n int, c cell) (*jsonKey, error) {
	m, raw := &d.keys, d.block.data[c.from:c.to]
	if n < len(m.recent) && m.recent[n].raw == string(raw) {
		return m.recent[n], nil
	}
	key, err := d.lookupKey(c)
	if err != nil {
		return nil, err
	}
	if n < len(m.recent) {
		m.recent[n] = key
	} else if n < maxCachedKeys {
		m.recent = append(m.recent, key)
	}
	return key, nil
}

func (d *decoder) lookupKey(c cell) (*jsonKey, error) {
	m, raw := &d.keys, d.block.data[c.from:c.to]
	if key := m.byRaw[string(raw)]; key != nil {
		return key, nil
	}
	name, err := c.unescapeText(d.block.data)
	if err != nil {
		return nil, err
	}
	if m.byRaw == nil || len(m.byRaw) == maxCachedKeys {
		m.byRaw = map[string]*jsonKey{}
	}
	key := &jsonKey{raw: string(raw), name: string(name)}
	key.attribute = d.attributes.findMatch(key.name)
	key.time = match{d.timeColumn, d.timeKey.findMatch(key.name).quality}
	if key.time.quality == noMatch {
		key.time = match{d.dateColumn, d.dateKey.findMatch(key.name).quality}
	}
	if key.time.quality == noMatch {
		key.time = match{d.timestampColumn, d.timestampKey.findMatch(key.name).quality}
	}
	if key.attribute.quality != noMatch {
		key.nearMisses = []int{key.attribute.index}
	} else {
		key.nearMisses = d.in.listNearMisses(key.name)
		key.isUnused = key.time.quality == noMatch && !slices.Contains(d.in.Unrelated, key.name)
	}
	m.byRaw[key.raw] = key
	return key, nil
}

// splitJSON stores the cells of the record at pos in grid, unless the line is blank.
func (d *decoder) splitJSON(pos int, grid []cell) (recordCount, end int, f *parseError) {
	data, cells := d.block.data, grid[:d.width]
	text := jsonText{data, d.isMultiline}
	if d.isMultiline {
		pos = skipJSONDelimiters(data, pos)
	}
	if pos = text.skipBlanks(pos); pos == len(data) || isLineEnd(data[pos]) {
		return 0, pos, nil
	}
	clear(cells)
	for i := d.timeColumn; i < len(cells); i++ {
		cells[i] = cell{from: int32(pos), to: int32(pos)}
	}
	n, hasSuspectKey := 0, false
	end, f = text.scanObject(pos, func(keyCell, c cell) *parseError {
		key, err := d.resolveKey(n, keyCell)
		if n++; err != nil {
			return newParseError(keyCell, err)
		}
		if key.attribute.quality != noMatch {
			d.block.hasKey[key.attribute.index] = true
		} else if key.isUnused && (c.syntax == jsonNested || key.nearMisses != nil) {
			hasSuspectKey = true
		}
		if !assignCell(cells, key.attribute, c) || !assignCell(cells, key.time, c) {
			return newParseError(keyCell, fmt.Errorf("two keys are named %.60q", key.raw))
		}
		return nil
	})
	if f == nil && hasSuspectKey {
		f = d.checkAbsentKeys(pos, cells)
	}
	if f != nil {
		return 0, end, f
	}
	return 1, end, nil
}

// assignCell stores c if its key is the best match so far. It returns false if two keys match equally well.
func assignCell(cells []cell, m match, c cell) bool {
	if m.quality == noMatch {
		return true
	}
	before := cells[m.index].quality
	if m.quality > before {
		c.quality = m.quality
		cells[m.index] = c
	}
	return m.quality != before
}
