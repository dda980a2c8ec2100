package window

import (
	"fmt"

	"github.com/windowsim/windowsim/window/value"
)

var (
	gapParameter     = newDurationParameter("gap", 1, func(args *Args, millis int64) { args.Period = millis })
	keyParameter     = newAttributeParameter("key", value.String, func(args *Args, index int) { args.Key, args.HasKey = index, true })
	latencyParameter = newDurationParameter("latency", 0, func(args *Args, millis int64) { args.Latency = millis })
)

var sessionType = Type{
	Name:        "SESSION",
	ClassicName: "session",
	Signatures: [][]*Parameter{
		{gapParameter},
		{gapParameter, keyParameter},
		{gapParameter, keyParameter, latencyParameter},
	},
	CheckArgs: func(args *Args) (*Parameter, error) {
		if args.Latency > args.Period {
			return latencyParameter, fmt.Errorf("latency must be at most the gap of %d ms, got %d", args.Period, args.Latency)
		}
		return nil, nil
	},
	GetProperties: func(args *Args) Properties {
		timings := []Timing{getPeriodTiming(args)}
		if args.Latency > 0 {
			timings = append(timings, Timing{Millis: AddDuration(args.Period, args.Latency)})
		}
		return Properties{EmitsExpired: true, ExpiresGroups: true, UsesClock: true, Timings: timings, SiddhiJoin: SiddhiJoin{Content: EmptyContent}}
	},
	ListDeviations: listSessionDeviations,
	FindRejection:  findSessionRejection,
	New:            newSession,
}
