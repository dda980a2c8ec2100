package expr

// Nullability declares when the result of a call can be null.
type Nullability uint8

// The nullabilities.
const (
	NullIfAnyArgumentIsNull Nullability = iota
	NullIfAllArgumentsAreNull
	MayBeNull // even if no argument is null
	NeverNull
)

// ArgumentRole declares how a call uses an argument.
type ArgumentRole uint8

// The argument roles.
const (
	ArgumentValue         ArgumentRole = iota // no special role
	ArgumentDate                              // epoch milliseconds, or a string that is parsed as a date
	ArgumentDateFields                        // a date of which the call reads a field, such as the hour
	ArgumentComparand                         // a string that is compared with the other argument
	ArgumentSearchText                        // a string that is searched, or searched for
	ArgumentRegex                             // a regular expression that is matched against the other string
	ArgumentSeparator                         // a regular expression at which the first argument is split
	ArgumentSegmentIndex                      // the position of the result in the first argument
	ArgumentSegmentLength                     // the length of the result, in code points
	ArgumentDistinctKey                       // a value whose distinct occurrences are counted
	ArgumentVariableName                      // the name of an entry in the scenario's vars
)

// IsDate reports whether the argument is a date.
func (r ArgumentRole) IsDate() bool { return r == ArgumentDate || r == ArgumentDateFields }

// ResultRole declares how the result of a call relates to its arguments.
type ResultRole uint8

// The result roles.
const (
	ResultValue      ResultRole = iota // comparable with the arguments of a compatible type
	ResultOpaque                       // not comparable with any argument, even of the same type
	ResultConversion                   // the argument in another type
	ResultLength                       // the length of the argument
	ResultTimestamp                    // epoch milliseconds
	ResultCount                        // a number of rows or values
	ResultSum                          // the sum of the argument over several rows
)

// GetNullability returns the declared nullability of a call or an aggregate.
// For other nodes it returns NullIfAnyArgumentIsNull. It ignores that a bool call returns false in place of null,
// and that an aggregate can be empty.
func (e *Expr) GetNullability() Nullability {
	switch {
	case e.Function != nil:
		return e.Function.nullability
	case e.IsAggregate() && e.Aggregate.Function.IsCount():
		return NeverNull
	}
	return NullIfAnyArgumentIsNull
}

// GetArgumentRole returns the role of Args[index] in a call or an aggregate, and ArgumentValue for other nodes.
func (e *Expr) GetArgumentRole(index int) ArgumentRole {
	switch {
	case e.Function != nil:
		return e.Function.parameters.getParameter(index).role
	case e.IsAggregate() && e.Aggregate.Function.CountsDistinct:
		return ArgumentDistinctKey
	}
	return ArgumentValue
}

// IsConditionalArgument reports whether the value of Args[0] determines if Args[index] is evaluated.
func (e *Expr) IsConditionalArgument(index int) bool {
	return e.Opcode.IsLogical() && index == 1 || e.Function != nil && e.Function.parameters.getParameter(index).hasFlag(conditional)
}

// GetResultRole returns the role of the result of a call or an aggregate, and ResultValue for other nodes.
func (e *Expr) GetResultRole() ResultRole {
	switch {
	case e.Function != nil:
		return e.Function.resultRole
	case e.IsAggregate() && e.Aggregate.Function.IsCount():
		return ResultCount
	case e.IsAggregate() && e.Aggregate.Function.IsSum:
		return ResultSum
	}
	return ResultValue
}

// sampler derives a valid string argument from an instant.
type sampler func(instant int64) string

// FormatSampleArgument returns a string that call can parse as Args[index]: instant in the call's
// date pattern, or a number. It returns false if the call does not parse that argument.
func FormatSampleArgument(call *Expr, index int, instant int64) (sample string, ok bool) {
	if formatSample := call.samplers[index]; formatSample != nil {
		return formatSample(instant), true
	}
	return "", false
}
