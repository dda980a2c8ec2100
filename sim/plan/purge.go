package plan

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// Purge is an enabled @purge annotation of a partition.
type Purge struct {
	// Syntax has the settings as classic syntax requires them: with string values.
	Syntax                     query.Annotation
	IntervalMillis, IdleMillis int64
}

const (
	defaultPurgeIntervalMillis = 5 * 60 * 1000
	purgeExample               = "@purge(enable = 'true', interval = '1 sec', idle.period = '15 sec')"
)

// resolvePurge returns nil if there is no @purge, or if it is disabled.
func resolvePurge(annotations []query.Annotation) (purge *Purge, err error) {
	isFound := false
	for _, annotation := range annotations {
		if !annotation.HasName("purge") {
			continue
		}
		if isFound {
			return nil, source.Errorf(annotation.Pos, "the partition has @purge twice")
		}
		isFound = true
		if purge, err = bindPurgeSettings(annotation); err != nil {
			return nil, err
		}
	}
	return purge, nil
}

func bindPurgeSettings(annotation query.Annotation) (*Purge, error) {
	purge := &Purge{Syntax: query.Annotation{Pos: annotation.Pos, Name: "purge"}, IntervalMillis: defaultPurgeIntervalMillis}
	isEnabled, hasKey := false, map[string]bool{}
	for _, setting := range annotation.Settings {
		key, text := strings.ToLower(setting.Key), ""
		if setting.Value != nil {
			text = string(setting.Value.Value.AppendText(nil))
		}
		var err error
		switch {
		case hasKey[key]:
			err = source.Errorf(setting.Pos, "@purge has the key %s twice", key)
		case key == "enable":
			if isEnabled = strings.EqualFold(text, "true"); !isEnabled && !strings.EqualFold(text, "false") {
				err = source.Errorf(setting.Pos, "@purge enable: expected 'true' or 'false', got %.60q", text)
			}
		case key == "interval":
			purge.IntervalMillis, err = parsePurgeDuration(setting, text)
		case key == "idle.period":
			purge.IdleMillis, err = parsePurgeDuration(setting, text)
		default:
			err = source.Errorf(setting.Pos, "@purge: expected the key enable, interval or idle.period, got %.60q", setting.Key).WithFix("write %s", purgeExample)
		}
		if err != nil {
			return nil, err
		}
		hasKey[key] = true
		purge.Syntax.Settings = append(purge.Syntax.Settings, query.Setting{Key: key, Value: &query.Literal{Value: value.OfString(text)}})
	}
	for _, key := range []string{"enable", "idle.period"} {
		if !hasKey[key] {
			return nil, source.Errorf(annotation.Pos, "@purge requires the key %s", key).WithFix("write %s", purgeExample)
		}
	}
	if !isEnabled {
		return nil, nil
	}
	return purge, nil
}

// purgeDurationPattern matches a number and a unit. Like Siddhi, it ignores the text from a second number on.
var purgeDurationPattern = regexp.MustCompile(`(?i)^(\d+)\s*(sec|seconds?|min|minutes?|h|hours?|days?|months?|years?)\s*(?:\d|$)`)

func parsePurgeDuration(setting query.Setting, text string) (int64, error) {
	if match := purgeDurationPattern.FindStringSubmatch(text); match != nil {
		unit := match[2]
		if strings.EqualFold(unit, "h") {
			unit = "hour"
		}
		if count, err := strconv.ParseInt(match[1], 10, 32); err == nil {
			duration := &query.Literal{Value: value.OfString(strconv.FormatInt(count, 10) + " " + unit)}
			if millis, ok := query.ParseDurationSetting(query.Setting{Value: duration}); ok && millis > 0 {
				return min(millis, maxPurgeMillis), nil
			}
		}
	}
	return 0, source.Errorf(setting.Pos, "@purge %s: expected a positive integer and a unit, such as '15 sec', got %.60q", setting.Key, text).
		WithFix("the units are sec, min, hour, day, month and year")
}

// maxPurgeMillis exceeds the range of the clock, and keeps sums of durations from overflowing.
const maxPurgeMillis = 1 << 60
