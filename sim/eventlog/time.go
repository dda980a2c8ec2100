package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// timeUnit is a length of numerator/denominator milliseconds.
type timeUnit struct{ numerator, denominator int64 }

func lookupTimeUnit(name string) (unit timeUnit, ok bool) {
	switch name {
	case "s":
		return timeUnit{1000, 1}, true
	case "", "ms":
		return timeUnit{1, 1}, true
	case "us":
		return timeUnit{1, 1e3}, true
	case "ns":
		return timeUnit{1, 1e6}, true
	default:
		return unit, false
	}
}

// CheckTimeUnit returns an error unless name is valid for [Input.TimeUnit].
func CheckTimeUnit(name string) error {
	if _, ok := lookupTimeUnit(name); !ok {
		return fmt.Errorf("expected the time unit s, ms, us or ns, got %.60q", name)
	}
	return nil
}

// timeParser parses the cells of the time column.
type timeParser struct {
	in   *Input
	unit timeUnit
	// An integer needs no conversion if it is at most maxPlainCount, and not from minEpochSeconds to maxAmbiguousCount.
	maxPlainCount, maxAmbiguousCount int64
	instant.Parser
}

func newTimeParser(in *Input) timeParser {
	unit, _ := lookupTimeUnit(in.TimeUnit)
	c := timeParser{in: in, unit: unit, maxPlainCount: -1}
	c.Parser = instant.Parser{Mode: instant.Lenient, DateOrder: in.DateOrder, AllowCompact: in.DateOrder == "ymd" && in.TimeUnit == ""}
	if in.TimeUnit == "ms" {
		c.maxPlainCount = window.MaxInstant
	} else if in.TimeUnit == "" && !c.AllowCompact {
		c.maxPlainCount, c.maxAmbiguousCount = maxEpochMilliseconds, maxEpochSeconds
	}
	return c
}

// isInstant reports whether a non-negative count is an instant without conversion.
func (c *timeParser) isInstant(count int64) bool {
	return count <= c.maxPlainCount && (count > c.maxAmbiguousCount || count < minEpochSeconds)
}

func (c *timeParser) bytesRead(text []byte) (at int64, err error) {
	at, ok := parseDigits(text)
	ok = ok && c.in.TimeUnit != ""
	switch {
	case ok && c.unit.denominator > 1:
		at /= c.unit.denominator
	case ok:
		at = min(at, window.MaxInstant+1) * c.unit.numerator
	default:
		if at, ok = c.ParseISO(text); !ok {
			at, err = c.parseGeneralTime(bytes.TrimSpace(text))
		}
	}
	if err == nil && !window.IsInstant(at) {
		return 0, source.Errorf(source.Pos{}, "%.60s is outside the years 1 to 9999", text)
	}
	return at, err
}

var (
	getDecimalPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[+-]?\d{1,30}([.,]\d{0,30})?([eE][+-]?\d{1,2})?$`) })
	getRoundedPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d[.,]\d{1,5}E\+(09|1\d)$`) })
)

func (c *timeParser) parseGeneralTime(text []byte) (int64, error) {
	if at, ok := c.parseFractionalSeconds(text); ok {
		return at, nil
	}
	if at, err := c.ParseDateTime(text); err == nil {
		return at, nil
	}
	switch {
	case len(text) == 0:
		return 0, errors.New("the row has no time")
	case getRoundedPattern().Match(text):
		return 0, source.Errorf(source.Pos{}, "%s has been rounded by a spreadsheet", text).WithFix("export the column with all its digits")
	case getDecimalPattern().Match(text):
		if err := c.in.checkTimeNumber(string(text)); err != nil {
			return 0, err
		}
		return c.parseDecimal(strings.Replace(string(text), ",", ".", 1))
	case c.in.DateOrder == "" && instant.NeedsDateOrder(text):
		return 0, c.in.newDateOrderError(text)
	default:
		return 0, source.Errorf(source.Pos{}, "expected a time, got %.60q", text).
			WithFix("write epoch milliseconds, RFC 3339 or 2026-01-02 09:00:10.5")
	}
}

// parseFractionalSeconds is the fast path for 1767344410.5, the only decimal format that is common in logs.
func (c *timeParser) parseFractionalSeconds(text []byte) (int64, bool) {
	integerPart, _, _ := bytes.Cut(text, []byte("."))
	seconds, ok := parseDigits(integerPart)
	ms, rest := instant.CutFraction(text[len(integerPart):])
	return min(seconds, window.MaxInstant)*1000 + ms, ok && len(rest) == 0 && c.unit.numerator == 1000
}

// parseDecimal uses exact arithmetic, because a float would shift some instants by a millisecond.
func (c *timeParser) parseDecimal(text string) (int64, error) {
	count, _ := new(big.Rat).SetString(text)
	count.Mul(count, big.NewRat(c.unit.numerator, c.unit.denominator))
	if ms := new(big.Int).Div(count.Num(), count.Denom()); ms.IsInt64() {
		return ms.Int64(), nil
	}
	return math.MaxInt64, nil
}
