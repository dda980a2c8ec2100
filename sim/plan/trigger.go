package plan

import (
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

const triggerUsage = "write WITH (interval = 5 sec), WITH (expression = 'start') or WITH (expression = '0 0/5 * * * ?')"

func resolveTriggerSchedule(d *definition) (*TriggerSchedule, error) {
	switch {
	case len(d.timingSettings) == 0:
		return nil, source.Errorf(d.name.Pos, "the trigger %s has neither interval nor expression", d.name.Text).WithFix(triggerUsage)
	case len(d.timingSettings) > 1:
		return nil, source.Errorf(d.timingSettings[1].Pos, "a trigger requires exactly one of interval and expression").WithFix(triggerUsage)
	case strings.EqualFold(d.timingSettings[0].Key, "interval"):
		return resolveIntervalSchedule(d.timingSettings[0].Value)
	}
	return resolveExpressionSchedule(d.timingSettings[0].Value)
}

func resolveIntervalSchedule(interval *query.Literal) (*TriggerSchedule, error) {
	if v := interval.Value; !v.Type().IsInteger() || v.Int() <= 0 {
		return nil, source.Errorf(interval.Pos, "trigger interval: expected a positive duration or number of milliseconds, got %s", v).
			WithFix(triggerUsage)
	}
	return &TriggerSchedule{IntervalMillis: interval.Value.Int()}, nil
}

func resolveExpressionSchedule(expression *query.Literal) (*TriggerSchedule, error) {
	v := expression.Value
	if v.Type() != value.String {
		return nil, source.Errorf(expression.Pos, "trigger expression: expected 'start' or a cron expression, got %s", v).
			WithFix(triggerUsage)
	}
	if strings.EqualFold(v.Str(), "start") {
		return &TriggerSchedule{}, nil
	}
	schedule, err := window.ParseCron(v.Str())
	if err != nil {
		return nil, source.Errorf(expression.Pos, "%v", err).WithFix(triggerUsage)
	}
	return &TriggerSchedule{Cron: schedule}, nil
}
