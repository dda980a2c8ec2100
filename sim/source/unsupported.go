package source

// UnsupportedError reports a construct that is parsed but cannot be simulated.
// It becomes an [Error] only if it is upstream of a checked stream.
type UnsupportedError struct {
	Pos Pos
	// Message is a complete clause, such as "fault streams are not supported".
	Message string
	// Fix is an optional supported alternative.
	Fix string
}

func (u *UnsupportedError) Error() string { return u.Pos.String() + ": " + u.Message }
