package datepattern

import "time"

// MillisPerDay is the length of a day in UTC.
const MillisPerDay = 24 * 60 * 60 * 1000

// Calendar converts between dates and days since the epoch. The year 0 is 1 BC.
type Calendar uint8

// The calendars.
const (
	Gregorian Calendar = iota
	// Hybrid is Java's calendar: Julian before 15 October 1582, and Gregorian from then on.
	Hybrid
)

const (
	firstGregorianDay = -141427
	// julianEpochDay is 1 March of the Julian year 0.
	julianEpochDay = -719470
)

func divideFloor(a, b int64) (quotient, remainder int64) {
	if quotient, remainder = a/b, a%b; remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

// countDays returns the days since the epoch. A month or day that is out of range carries.
func (c Calendar) countDays(year, month, day int64) int64 {
	carry, monthsSinceMarch := divideFloor(month-3, 12)
	year += carry
	days := 365*year + (153*monthsSinceMarch+2)/5 + day - 1 + year>>2 + julianEpochDay
	centuries, _ := divideFloor(year, 100)
	if gregorianDays := days + 2 - centuries + centuries>>2; c == Gregorian || gregorianDays >= firstGregorianDay {
		return gregorianDays
	}
	return days
}

// getDate is the inverse of countDays.
func (c Calendar) getDate(days int64) (year, month, day int64) {
	if c == Gregorian || days >= firstGregorianDay {
		y, m, d := time.Unix(days*(MillisPerDay/1000), 0).UTC().Date()
		return int64(y), int64(m), int64(d)
	}
	year, quarterDays := divideFloor(4*(days-julianEpochDay)+3, 4*365+1)
	monthsSinceMarch := (5*(quarterDays/4) + 2) / 153
	carry, month := divideFloor(monthsSinceMarch+2, 12)
	return year + carry, month + 1, quarterDays/4 - (153*monthsSinceMarch+2)/5 + 1
}

// AddMonths clamps the day to the end of a shorter month.
func (c Calendar) AddMonths(instant, count int64) int64 {
	days, millis := divideFloor(instant, MillisPerDay)
	year, month, day := c.getDate(days)
	lastDay := c.countDays(year, month+count+1, 1) - 1
	return min(c.countDays(year, month+count, day), lastDay)*MillisPerDay + millis
}

// getWeekday returns 0 for a Sunday.
func getWeekday(days int64) int64 {
	_, weekday := divideFloor(days+int64(time.Thursday), 7)
	return weekday
}

// DateTime is an instant in UTC, split into the fields of a calendar.
type DateTime struct {
	calendar                       Calendar
	days, millis, year, month, day int64
}

// SplitInstant splits epoch milliseconds into fields.
func (c Calendar) SplitInstant(instant int64) DateTime {
	t := DateTime{calendar: c}
	t.days, t.millis = divideFloor(instant, MillisPerDay)
	t.year, t.month, t.day = c.getDate(t.days)
	return t
}

// GetField returns the field that a pattern letter denotes. For a name, it returns the index of the name.
func (t *DateTime) GetField(letter byte) int64 {
	hour := t.millis / 3_600_000
	switch letter {
	case 'G':
		return min(max(t.year, 0), 1)
	case 'y':
		return max(t.year, 1-t.year)
	case 'M':
		return t.month
	case 'd':
		return t.day
	case 'D':
		return t.days - t.calendar.countDays(t.year, 1, 1) + 1
	case 'E':
		return getWeekday(t.days)
	case 'w': // a week belongs to the year of its Saturday
		saturday := t.days + int64(time.Saturday) - getWeekday(t.days)
		year, _, _ := t.calendar.getDate(saturday)
		return (saturday-t.calendar.countDays(year, 1, 1))/7 + 1
	case 'a':
		return hour / 12
	case 'H':
		return hour
	case 'k':
		return (hour+23)%24 + 1
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'm':
		return t.millis / 60_000 % 60
	case 's':
		return t.millis / 1000 % 60
	}
	return t.millis % 1000
}
