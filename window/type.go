package window

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/deviation"
)

var registeredTypes = []*Type{
	&tumblingTimeType,
	&tumblingLengthType,
	&tumblingType,
	&tumblingExternalTimeType,
	&tumblingExpressionType,
	&cronType,
	&slidingTimeType,
	&slidingLengthType,
	&slidingTimeLengthType,
	&slidingExternalTimeType,
	&slidingExpressionType,
	&sessionType,
	&sortType,
	&delayType,
	&frequentType,
	&lossyFrequentType,
	&uniqueEverType,
	&uniqueFirstType,
	&uniqueSlidingTimeType,
	&uniqueSlidingLengthType,
	&uniqueTumblingLengthType,
	&uniqueTumblingFirstType,
	&uniqueTumblingTimeType,
	&uniqueTumblingFirstTimeType,
	&uniqueTumblingTimeLengthType,
	&uniqueTumblingExternalTimeType,
}

// ListTypes returns all window types, in the order of the manual.
func ListTypes() []*Type { return slices.Clone(registeredTypes) }

// Lookup returns the window type with this qualified name, in either dialect and any letter case, or nil.
func Lookup(name string) *Type {
	for _, t := range registeredTypes {
		if strings.EqualFold(name, t.Name) || strings.EqualFold(name, t.ClassicName) {
			return t
		}
	}
	return nil
}

// Type declares a window: its names, its parameters, its properties and its constructor.
type Type struct {
	// Both names of an extension's window start with its namespace and a colon: unique:EVER and unique:ever.
	Name        string // TUMBLING_TIME
	ClassicName string // timeBatch
	// Signatures lists the accepted parameter lists.
	Signatures [][]*Parameter
	// CheckArgs, if set, rejects an invalid combination of arguments, and returns the parameter that is wrong.
	CheckArgs func(*Args) (*Parameter, error)
	// GetProperties describes the window's behaviour with valid arguments.
	GetProperties func(*Args) Properties
	// ListDeviations, if set, returns the variants that the window implements and that can change rows in this context.
	ListDeviations func(*Args, *Context) []*deviation.Deviation
	// FindRejection, if set, returns a reason if Siddhi does not load the window, and otherwise nil.
	FindRejection func(*Args, *Context) *Rejection
	// New creates a window from valid arguments, which it shares and does not modify.
	New func(*Args, Setup) Window
}

// GetNamespace returns the namespace of an extension's window, or "" for a built-in window.
func (t *Type) GetNamespace() string {
	return t.Name[:max(0, strings.IndexByte(t.Name, ':'))]
}

// FormatUsage returns the signatures on one line: TUMBLING_LENGTH(n) or TUMBLING_LENGTH(n, current).
func (t *Type) FormatUsage() string {
	var calls []string
	for _, signature := range t.Signatures {
		if call := formatSignature(t.Name, signature); !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	last := len(calls) - 1
	if last == 0 {
		return calls[0]
	}
	return strings.Join(calls[:last], ", ") + " or " + calls[last]
}
