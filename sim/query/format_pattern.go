package query

import "strconv"

// FormatPattern formats a pattern in classic Siddhi syntax.
func FormatPattern(pattern *Pattern) string {
	w := printer{reservedWords: classicKeywords}
	w.writePattern(pattern)
	return w.String()
}

func (w *printer) writePattern(pattern *Pattern) {
	for _, term := range pattern.Terms {
		if term.Link == SequenceLink {
			w.writeStrings(", ")
		} else if term.Link != "" {
			w.writeStrings(" ", string(term.Link), " ")
		}
		w.writePatternTerm(term)
	}
	if pattern.Within != nil {
		w.writeClause(" within ", pattern.Within)
	}
}

func (w *printer) writePatternTerm(term *PatternTerm) {
	if term.Every {
		w.writeStrings("every ")
	}
	if term.Group != nil {
		w.writeStrings("(")
		w.writePattern(term.Group)
		w.writeStrings(")")
	} else {
		w.writePatternOperand(term)
	}
	if term.Count != nil {
		w.writeStrings(term.Count.String())
	}
}

func (w *printer) writePatternOperand(term *PatternTerm) {
	if term.IsAbsence {
		w.writeStrings("not ")
	}
	if alias := term.Input.Alias.Text; alias != "" {
		w.writeName(alias)
		w.writeStrings("=")
	}
	w.writeStreamName(term.Input.Stream)
	w.writeStages(term.Input.Before)
	if term.For != nil {
		w.writeClause(" for ", term.For)
	}
}

// String returns the count in source syntax.
func (c *Count) String() string {
	formatBound := func(bound int64) string {
		if bound == OmittedBound {
			return ""
		}
		return strconv.FormatInt(bound, 10)
	}
	switch {
	case c.Symbol != "":
		return c.Symbol
	case c.Min == c.Max && c.Min != OmittedBound:
		return "<" + formatBound(c.Min) + ">"
	}
	return "<" + formatBound(c.Min) + ":" + formatBound(c.Max) + ">"
}

// String returns the index in source syntax, with its brackets.
func (i EventIndex) String() string {
	switch offset := strconv.FormatInt(i.Offset, 10); {
	case !i.FromEnd:
		return "[" + offset + "]"
	case i.Offset > 0:
		return "[last - " + offset + "]"
	}
	return "[last]"
}
