package instant

import "strings"

// MillisPerDay is the length of a day in milliseconds.
const MillisPerDay = 24 * 60 * 60 * 1000

// Unit is a time unit of the query language.
type Unit struct {
	Millis int64
	// Names are the accepted spellings. The first is the canonical one.
	Names []string
}

// Units lists the time units of the query language in descending order of Millis. Callers must not modify it.
var Units = [...]Unit{
	{365 * MillisPerDay, []string{"year", "years"}},
	{30 * MillisPerDay, []string{"month", "months"}},
	{7 * MillisPerDay, []string{"week", "weeks"}},
	{MillisPerDay, []string{"day", "days"}},
	{60 * 60 * 1000, []string{"hour", "hours"}},
	{60 * 1000, []string{"min", "minute", "minutes"}},
	{1000, []string{"sec", "second", "seconds"}},
	{1, []string{"millisec", "millisecond", "milliseconds"}},
}

// LookupUnitMillis returns the length in milliseconds of the unit with the given case-insensitive name, such as "Minutes".
func LookupUnitMillis(name string) (millis int64, ok bool) {
	for _, unit := range &Units {
		for _, unitName := range unit.Names {
			// The length comparison rejects non-ASCII characters that fold to ASCII, such as the Kelvin sign.
			if len(name) == len(unitName) && strings.EqualFold(name, unitName) {
				return unit.Millis, true
			}
		}
	}
	return 0, false
}
