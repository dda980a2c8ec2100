package datepattern

import (
	_ "embed"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for systems without a time zone database

	"github.com/windowsim/windowsim/sim/expr/internal/javatext"
)

// zoneNames has one line for each English zone name that Java 25 parses, with the name, a tab and the zone's identifier.
// The names are those of the Unicode CLDR, and are sorted without regard to case.
//
//go:embed zone_names.tsv
var zoneNames string

type namedZone struct {
	name         string
	loadLocation func() (*time.Location, error)
}

var listNamedZones = sync.OnceValue(func() (zones []namedZone) {
	for line := range strings.Lines(zoneNames) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), "\t")
		zones = append(zones, namedZone{name, sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation(id) })})
	}
	return zones
})

// zone is a location, or a fixed offset if location is nil. The zero zone is UTC.
type zone struct {
	location    *time.Location
	minutesEast int32
}

// cutZone consumes +0530, +05:30, GMT+05, GMT+530 or a name: the first of them after which the text starts with following.
func cutZone(text, following string) (z zone, rest string, ok bool) {
	offset, isGMT := strings.CutPrefix(text, "GMT")
	if z, rest, ok = cutOffset(offset, isGMT); ok && strings.HasPrefix(rest, following) {
		return z, rest, true
	}
	for _, named := range listNamedZones() {
		if rest, ok = strings.CutPrefix(text, named.name); !ok || !strings.HasPrefix(rest, following) {
			continue
		}
		if isGMT { // GMT, or a name such as GMT+03:30
			z, _, _ = cutOffset(named.name[len("GMT"):], false)
			return z, rest, true
		}
		location, err := named.loadLocation()
		return zone{location: location}, rest, err == nil
	}
	return zone{}, text, false
}

// cutISOOffset consumes Z or +05:30.
func cutISOOffset(text string) (z zone, rest string, ok bool) {
	if rest, isUTC := strings.CutPrefix(text, "Z"); isUTC {
		return z, rest, true
	}
	z, rest, ok = cutOffset(text, false)
	return z, rest, ok && len(text)-len(rest) == len("+00:00")
}

// cutOffset consumes a sign and digits. An offset that is out of range means UTC.
func cutOffset(text string, isAfterGMT bool) (z zone, rest string, ok bool) {
	if !strings.HasPrefix(text, "+") && !strings.HasPrefix(text, "-") {
		return z, text, false
	}
	var minutes int32
	hours, rest, ok := cutNumber(text[1:], 2, 2)
	if !ok {
		return z, text, false
	}
	if !isAfterGMT {
		minutes, rest, ok = cutNumber(strings.TrimPrefix(rest, ":"), 2, 2)
	} else if digit, after, hasDigit := cutNumber(rest, 1, 1); hasDigit {
		hours, minutes, rest = hours/10, hours%10*10+digit, after
	}
	if hours < 24 && minutes < 60 {
		z.minutesEast = hours*60 + minutes
	}
	if text[0] == '-' {
		z.minutesEast = -z.minutesEast
	}
	return z, rest, ok && javatext.IsASCII(text[:len(text)-len(rest)])
}

// convertToUTC converts a local time in milliseconds. Near a transition, it uses the new offset
// if the resulting instant has that offset, and otherwise the old one.
func (z zone) convertToUTC(local int64) int64 {
	if z.location == nil {
		return local - int64(z.minutesEast)*60_000
	}
	getOffset := func(instant int64) int64 {
		_, seconds := time.UnixMilli(instant).In(z.location).Zone()
		return int64(seconds) * 1000
	}
	if offset := getOffset(local + MillisPerDay); getOffset(local-offset) == offset {
		return local - offset
	}
	return local - getOffset(local-MillisPerDay)
}
