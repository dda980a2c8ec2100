package conformance

import (
	"iter"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/window"
)

// inputCursor iterates over the sends independently of the engine, which can read them all before it emits a row.
type inputCursor struct {
	send input.Send // At is window.Never after the last send
	next func() (input.Send, error, bool)
}

func (c *comparison) startInputCursor() (stop func()) {
	c.inputs.next, stop = iter.Pull2(c.job.Sends)
	c.recordError(c.inputs.readNextSend())
	return stop
}

func (sc *inputCursor) readNextSend() error {
	send, err, ok := sc.next()
	if sc.send = send; !ok || err != nil {
		sc.send.At = window.Never
	}
	return err
}
