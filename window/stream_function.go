package window

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// StreamFunction declares a stage that precedes the window of an input: S#namespace:name(…).
// The runtime implements it as an operator, so Type.New is nil.
type StreamFunction struct {
	Type
	// AppendedAttributes follow the attributes of the input in each row that the function emits.
	AppendedAttributes value.Attributes
	// IsValidAsWindow is true if a query may also write the call after WINDOW.
	IsValidAsWindow bool
	// HasSilentTimer is true if the function has a timer that changes its state and emits nothing.
	HasSilentTimer bool
	// HasSharedTimer, if set, reports whether Siddhi starts one timer for all partition instances.
	HasSharedTimer func(*Args) bool
}

var registeredStreamFunctions = []*StreamFunction{Deduplicate, KSlack, Throttler}

// ListStreamFunctions returns all stream functions, in the order of the manual.
func ListStreamFunctions() []*StreamFunction { return slices.Clone(registeredStreamFunctions) }

// LookupStreamFunction returns the stream function with this qualified name, in any letter case, or nil.
func LookupStreamFunction(name string) *StreamFunction {
	for _, f := range registeredStreamFunctions {
		if strings.EqualFold(name, f.Name) {
			return f
		}
	}
	return nil
}

// ReorderTickMillis is the interval at which [KSlack] tests its timeout.
const ReorderTickMillis = 1000

// The parameters of the stream functions.
var (
	deduplicationKeyParameter = &Parameter{Name: "key", Expectation: "an expression", IsKey: true}
	reorderTimeParameter      = &Parameter{Name: "time", Expectation: "a long expression", IsKey: true, AttributeType: value.Long}

	reorderTimeoutParameter = newDurationParameter("timeout", 0, func(args *Args, millis int64) { args.Timeout, args.Reorder.HasTimeout = millis, true })
	maxSlackParameter       = newDurationParameter("max", 0, func(args *Args, millis int64) { args.Reorder.MaxSlack, args.Reorder.HasMaxSlack = millis, true })
	discardParameter        = newFlagParameter("discard", func(args *Args, flag bool) { args.Reorder.DiscardsLateEvents = flag })
)

// ReorderArgs holds the arguments that only [KSlack] has.
type ReorderArgs struct {
	MaxSlack                                    int64
	HasMaxSlack, HasTimeout, DiscardsLateEvents bool
}

// Deduplicate drops an event whose key has passed within a period.
var Deduplicate = &StreamFunction{
	Name: "unique:deduplicate", ClassicName: "unique:deduplicate", IsValidAsWindow: true, HasSilentTimer: true,
	Signatures:    [][]*Parameter{{deduplicationKeyParameter, periodParameter}},
	GetProperties: func(args *Args) Properties { return Properties{Timings: []Timing{getPeriodTiming(args)}} },
}

// KSlack sorts events by a time expression, within the greatest delay that it has observed.
var KSlack = &StreamFunction{
	Name: "reorder:kslack", ClassicName: "reorder:kslack",
	Signatures: [][]*Parameter{
		{reorderTimeParameter},
		{reorderTimeParameter, reorderTimeoutParameter},
		{reorderTimeParameter, discardParameter},
		{reorderTimeParameter, reorderTimeoutParameter, maxSlackParameter},
		{reorderTimeParameter, reorderTimeoutParameter, discardParameter},
		{reorderTimeParameter, reorderTimeoutParameter, maxSlackParameter, discardParameter},
	},
	GetProperties: func(args *Args) Properties {
		properties := Properties{DefersCurrent: true, UsesClock: args.Reorder.HasTimeout}
		if args.Reorder.HasTimeout {
			properties.Timings = []Timing{{Millis: args.Timeout}, {Millis: ReorderTickMillis}}
		}
		if args.Reorder.HasMaxSlack {
			properties.Timings = append(properties.Timings, Timing{Millis: args.Reorder.MaxSlack})
		}
		return properties
	},
	HasSharedTimer: func(args *Args) bool { return args.Reorder.HasTimeout },
}

// Throttler emits each event on arrival with the end of its period, and expires it at that instant.
var Throttler = &StreamFunction{
	Name: "throttler:timeBatch", ClassicName: "throttler:timeBatch",
	Signatures:         [][]*Parameter{{periodParameter}, {periodParameter, startParameter}},
	AppendedAttributes: value.Attributes{{Name: "expiryTimeStamp", Type: value.Long}},
	GetProperties: func(args *Args) Properties {
		return Properties{EmitsExpired: true, UsesClock: true, Timings: []Timing{getPeriodTiming(args)}}
	},
}
