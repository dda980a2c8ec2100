package deviation

// Exception is the panic value of a variant at the point where Siddhi throws, or starts an endless loop.
// The runtime recovers it where Siddhi catches: at the stream that delivered the chunk, or at the timer.
type Exception struct {
	Deviation *Deviation
	// Message names the cause: "SORT got a null key".
	Message string
	IsHang  bool
}

// ThrowException abandons the current chunk as a Java exception does. The run continues, and reports a fault.
func (d *Deviation) ThrowException(message string) { panic(&Exception{Deviation: d, Message: message}) }

// ReportHang ends the run with a fault.
func (d *Deviation) ReportHang(message string) {
	panic(&Exception{Deviation: d, Message: message, IsHang: true})
}
