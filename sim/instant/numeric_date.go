package instant

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

var (
	getYearLastPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,2})[/.-](\d{1,2})[/.-](\d{2,4})\b`) })
	getCompactPattern  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T_ -]?(\d\d)(\d\d)(?:(\d\d)[.,]?(\d*))?)?(Z|[+-][\d:]+)?$`)
	})
)

// NeedsDateOrder reports whether text starts with a date such as 01/02/2026, which is ambiguous without [Parser.DateOrder].
func NeedsDateOrder(text []byte) bool { return getYearLastPattern().Match(text) }

// reorderDate rewrites a date that satisfies [NeedsDateOrder] as year-month-day, unless order is empty.
// A two-digit year is from 1969 to 2068, as in POSIX.
func reorderDate(text []byte, order string) (reordered []byte, ok bool) {
	if order == "" {
		return nil, false
	}
	fields := getYearLastPattern().FindSubmatch(text)
	if fields == nil {
		return nil, false
	}
	getField := func(letter byte) []byte { return fields[1+strings.IndexByte(order, letter)] }
	year, century := getField('y'), ""
	if len(year) == 2 {
		if century = "20"; string(year) >= "69" {
			century = "19"
		}
	}
	return fmt.Appendf(nil, "%s%s-%s-%s%s", century, year, getField('m'), getField('d'), text[len(fields[0]):]), true
}

// HasCompactSyntax reports whether text has the syntax of [Parser.ParseCompact]. Its fields may be out of range.
func HasCompactSyntax(text string) bool { return getCompactPattern().MatchString(text) }

// ParseCompact parses a lenient date without separators: 20260102, 20260102090010500 or 20260102T090010Z.
func (p *Parser) ParseCompact(text []byte) (at int64, ok bool) {
	fields := getCompactPattern().FindStringSubmatch(string(text))
	if fields == nil || len(fields[7])%3 != 0 && !bytes.ContainsAny(text, ".,") {
		return 0, false
	}
	return p.ParseISO(fmt.Appendf(nil, "%s-%s-%sT%s:%s:%s.%s0%s", fields[1], fields[2], fields[3],
		cmp.Or(fields[4], "00"), cmp.Or(fields[5], "00"), cmp.Or(fields[6], "00"), fields[7], fields[8]))
}
