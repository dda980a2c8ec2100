package instant

import "time"

// isoDateLayouts are the dates that ParseISO accepts.
var isoDateLayouts = [...]string{time.DateOnly, "2006/01/02"}

// ParseISO is the fast path of lenient mode, for 2026-01-02T09:00:10.5+01:00.
// A space can replace the T, and the fraction and the offset are optional.
func (p *Parser) ParseISO(text []byte) (at int64, ok bool) {
	if len(text) < len(time.DateTime) || text[dateLength] != 'T' && text[dateLength] != ' ' {
		return 0, false
	}
	if string(text[:dateLength]) != p.cachedDate && !p.cacheDate(string(text[:dateLength])) {
		return 0, false
	}
	text = text[dateLength+1:]
	hour, minute, second := parseTwoDigits(text), parseTwoDigits(text[3:]), parseTwoDigits(text[6:])
	millis, zone := CutFraction(text[len(time.TimeOnly):])
	offsetMinutes, ok := parseZoneOffset(zone)
	ok = ok && text[2] == ':' && text[5] == ':' && hour < 24 && minute < 60 && second < 60
	return p.cachedMidnight + ((hour*60+minute-offsetMinutes)*60+second)*1000 + millis, ok
}

func (p *Parser) cacheDate(date string) (isValid bool) {
	for _, layout := range isoDateLayouts {
		if midnight, err := time.ParseInLocation(layout, date, time.UTC); err == nil {
			p.cachedDate, p.cachedMidnight = date, midnight.UnixMilli()
			return true
		}
	}
	return false
}

// parseTwoDigits returns 100 if text does not start with two digits.
func parseTwoDigits(text []byte) int64 {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return 100
	}
	return int64(tens*10 + ones)
}

// CutFraction parses a leading fraction of a second, if any, and truncates it to milliseconds.
func CutFraction(text []byte) (millis int64, rest []byte) {
	if len(text) < 2 || text[0] != '.' && text[0] != ',' {
		return 0, text
	}
	i := 1
	for weight := int64(100); i < len(text) && text[i]-'0' <= 9; i++ {
		millis += int64(text[i]-'0') * weight
		weight /= 10
	}
	return millis, text[i:]
}

// parseZoneOffset parses an empty string, Z, UTC, +01, +0100 or +01:00.
func parseZoneOffset(zone []byte) (minutes int64, ok bool) {
	if len(zone) > 0 && zone[0] == ' ' {
		zone = zone[1:]
	}
	switch string(zone) {
	case "", "Z", "UTC", "GMT":
		return 0, true
	}
	switch {
	case len(zone) == len("+01:00") && zone[3] == ':', len(zone) == len("+0100"):
		minutes = parseTwoDigits(zone[len(zone)-2:])
	case len(zone) != len("+01"):
		return 0, false
	}
	hours := parseTwoDigits(zone[1:])
	ok = hours < 24 && minutes < 60
	if zone[0] == '-' {
		return -hours*60 - minutes, ok
	}
	return hours*60 + minutes, ok && zone[0] == '+'
}
