package instant

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/window"
)

// maxDurationMillis is the length of the clock's range.
const maxDurationMillis = window.MaxInstant - window.MinInstant

// shortUnits are the units that [Units] lacks, in descending order.
var shortUnits = [...]struct {
	name   string
	millis int64
}{{"d", MillisPerDay}, {"h", 3_600_000}, {"m", 60_000}, {"s", 1000}, {"ms", 1}}

// ParseDuration parses integers with units, such as 1m30s or 1 min 30 sec, and returns their sum in milliseconds.
func ParseDuration(text string) (int64, error) {
	rest := strings.TrimSpace(text)
	if rest == "0" {
		return 0, nil
	}
	var sum int64
	for {
		number, afterNumber := cutPrefixFunc(rest, isDigit)
		word, afterWord := cutPrefixFunc(strings.TrimSpace(afterNumber), unicode.IsLetter)
		unit, isKnown := lookupDurationUnit(word)
		if number == "" || !isKnown {
			return 0, fmt.Errorf("invalid duration %.60q; write integers with ms, s, m, h or d, such as 1500ms or 1m 30s", text)
		}
		count, err := strconv.ParseInt(number, 10, 64)
		if err != nil || count > (maxDurationMillis-sum)/unit {
			return 0, fmt.Errorf("%.60q is longer than the limit of the years 1 to 9999", text)
		}
		sum += count * unit
		if rest = strings.TrimSpace(afterWord); rest == "" {
			return sum, nil
		}
	}
}

func lookupDurationUnit(word string) (int64, bool) {
	for _, unit := range shortUnits {
		if strings.EqualFold(word, unit.name) {
			return unit.millis, true
		}
	}
	return LookupUnitMillis(word)
}

// FormatDuration formats a non-negative duration in a syntax that [ParseDuration] accepts: 1m 30s.
func FormatDuration(ms int64) string {
	if ms == 0 {
		return "0s"
	}
	var parts []string
	for _, unit := range shortUnits {
		if ms >= unit.millis {
			parts = append(parts, strconv.FormatInt(ms/unit.millis, 10)+unit.name)
			ms %= unit.millis
		}
	}
	return strings.Join(parts, " ")
}
