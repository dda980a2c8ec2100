package scenario

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/window/value"
)

// maxListWidth is the line width above which a list is formatted with one row per line.
const maxListWidth = 80

// formatTOML formats the rows as the value of a key on a line that starts with indent.
func (r Rows) formatTOML(indent string) string {
	texts := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		texts[i] = row.FormatTOML(r.Stream.Attributes)
	}
	if len(texts) == 1 && !r.Rows[0].isAmbiguousWithList() {
		return texts[0]
	}
	if line := formatArray(texts); len(line) <= maxListWidth || len(texts) == 1 {
		return line
	}
	inner := "\n" + indent + "  "
	return "[" + inner + strings.Join(texts, ","+inner) + ",\n" + indent + "]"
}

// isAmbiguousWithList reports whether the row, without an enclosing list, would be parsed as a list of rows.
func (r Row) isAmbiguousWithList() bool {
	return !r.IsPartial() && !slices.ContainsFunc(r.Values, func(v value.Value) bool { return v.Type() != value.Object })
}

// FormatTOML formats the row as an array, or as a table if it omits attributes.
func (r Row) FormatTOML(attributes value.Attributes) string {
	var cells []string
	isPartial := r.IsPartial()
	for index, attribute := range attributes {
		switch {
		case !isPartial:
			cells = append(cells, r.FormatCellTOML(attributes, index))
		case !r.OmitsAttribute(index):
			cells = append(cells, formatKeyValue(attribute.Name, r.FormatCellTOML(attributes, index)))
		}
	}
	if !isPartial {
		return formatArray(cells)
	}
	return formatInlineTable(cells)
}

// FormatCellTOML formats the value at index.
func (r Row) FormatCellTOML(attributes value.Attributes, index int) string {
	switch {
	case r.GetModifier(index).Now:
		return `"now"`
	case attributes[index].Type == value.Object:
		return formatObject(r.Values[index])
	default:
		return formatValue(r.Values[index])
	}
}

// formatObject widens a float to a double, because no attribute type rounds it again when it is read.
func formatObject(v value.Value) string {
	if v.Type() == value.Float {
		v = value.OfDouble(v.Float())
	}
	return formatValue(v)
}

func formatValue(v value.Value) string {
	switch v.Type() {
	case value.Null:
		return "{}"
	case value.String:
		return tomltree.QuoteString(v.Str())
	case value.Float, value.Double:
		return formatFloat(v)
	case value.Object:
		items := mapToStrings(v.GetItems(), formatObject)
		if v.GetKeys() == nil {
			return formatArray(items)
		}
		for i, key := range v.GetKeys() {
			items[i] = formatKeyValue(key, items[i])
		}
		return formatInlineTable(items)
	default:
		return v.Text()
	}
}

func formatFloat(v value.Value) string {
	switch f := v.Float(); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case v.Type() == value.Float:
		// A float is parsed as a double first, and double rounding can produce a different float.
		if read, _ := strconv.ParseFloat(v.Text(), 64); float32(read) != float32(f) {
			v = value.OfDouble(f)
		}
	}
	return strings.ToLower(v.Text())
}

func formatKeyValue(key, text string) string    { return tomltree.QuoteKey(key) + " = " + text }
func formatArray(items []string) string         { return "[" + strings.Join(items, ", ") + "]" }
func formatInlineTable(entries []string) string { return "{ " + strings.Join(entries, ", ") + " }" }

func mapToStrings[T any](items []T, format func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return texts
}
