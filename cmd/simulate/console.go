package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/fatih/color"

	"github.com/windowsim/windowsim/sim/source"
)

// getSignalExitStatus returns the exit status that a shell reports for a process terminated by s.
func getSignalExitStatus(s syscall.Signal) exitStatus { return 128 + exitStatus(s) }

// shutdownTimeout is the time that a command has, after a signal, to stop its engine and remove temporary files.
const shutdownTimeout = 2 * time.Second

// console holds the standard streams and the context of a command.
type console struct {
	// ctx is cancelled by a signal or by a write error on out. Its cause then determines
	// the exit status, so a command only needs to return promptly.
	ctx      context.Context
	in       io.Reader
	out, err io.Writer
	// color is true if out is a terminal with color enabled.
	color bool
}

func openConsole() *console {
	ctx, cancel := context.WithCancelCause(context.Background())
	// By default, SIGPIPE would terminate the process before it has stopped its engine.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(interrupts, s)
		}
	}
	go func() {
		status := getSignalExitStatus((<-interrupts).(syscall.Signal))
		cancel(status)
		time.Sleep(shutdownTimeout)
		os.Exit(int(status))
	}()
	return &console{ctx: ctx, in: os.Stdin, out: cancellingWriter{color.Output, cancel}, err: os.Stderr, color: !color.NoColor}
}

func (c *console) printError(err error) { fmt.Fprintln(c.err, source.FormatError(err)) }

// resolveExitStatus prints err unless it is an exitStatus, and returns the exit status.
func (c *console) resolveExitStatus(err error) exitStatus {
	if c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	if status, isExitStatus := errors.AsType[exitStatus](err); isExitStatus || err == nil {
		return status
	}
	c.printError(err)
	return exitInvalidInput
}

// cancellingWriter cancels the command on a write error, so that it cannot exit with 0 after losing output.
type cancellingWriter struct {
	io.Writer
	cancel context.CancelCauseFunc
}

func (w cancellingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		w.cancel(getSignalExitStatus(syscall.SIGPIPE))
	} else if err != nil {
		w.cancel(err)
	}
	return n, err
}
