package operator

import (
	"strings"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// applyVariants replaces the steps of the select stage that the query's variants change.
func (c *compiledSelector) applyVariants(q *compiledQuery) {
	variants := &q.selectVariants
	isEnabled := variants.enabled.Contains
	if isEnabled(deviation.RunningHaving) || variants.needsInlineAggregates() {
		c.collectCandidates = newPerEventCollector(q, &c.compiledGroups).collectCandidates
	}
	if isEnabled(deviation.RunningHaving) {
		c.finalHaving = nil
	}
	if isEnabled(deviation.ExpiredLimit) {
		c.unlimitedKinds = window.Expired
	}
	if isEnabled(deviation.UTF16Order) {
		c.compareRows = q.OrderBy.CompareRowsUTF16
	}
	if isEnabled(deviation.SplitOrder) {
		c.compareRows = nil // a reset follows each event, so no run has two rows
	}
	if q.isFirstMiscounted && receivesEmptyChunks(q) {
		c.offset, c.unlimitedKinds = 0, window.All // the row stands for the empty chunk, on which the limiter throws
	}
	if c.passesResets = q.isFirstMiscounted && !q.IsGrouped(); q.isStaleSnapshot {
		c.configureStaleSnapshot(q)
	}
	c.sortsBetweenResets = sortsBetweenResets(q)
	c.hasTextKeys = isEnabled(deviation.TextKey)
}

// keyDelimiter follows each value in the text that Siddhi uses as a group key.
const keyDelimiter = ":-:"

// normalizeTextKey is the variant of text-key. It modifies key, so that keys with the same text become equal.
func normalizeTextKey(key value.Row) value.Row {
	isAmbiguous := false
	for i, v := range key {
		switch text := v.Str(); {
		case text == "null":
			key[i] = value.Value{}
		case len(key) > 1 && (text == "-" || strings.Contains(text, ":-") || strings.Contains(text, "-:")):
			isAmbiguous = true // the value can form a delimiter, alone or with an adjacent one
		}
	}
	if isAmbiguous {
		var text []byte
		for _, v := range key {
			text = append(v.AppendText(text), keyDelimiter...)
		}
		clear(key)
		key[0], key[1] = value.OfString(string(text)), value.OfList(nil) // no attribute of a key is a list
	}
	return key
}
