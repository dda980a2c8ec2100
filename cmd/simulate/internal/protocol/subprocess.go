package protocol

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// gracePeriod is the time that a process has to exit before it is killed. It also bounds the draining of its pipes.
const gracePeriod = time.Second

// subprocess is one running instance of the engine command.
type subprocess struct {
	cmd       *exec.Cmd
	stdin     io.WriteCloser
	stdout    *os.File
	responses *bufio.Reader
	// exited is closed when the process has exited. stderr must not be read before that.
	exited chan struct{}
	stderr tailBuffer
}

func startSubprocess(command string) (*subprocess, error) {
	args, err := shellquote.Split(command)
	if err != nil {
		return nil, fmt.Errorf("cannot split %q into arguments: %w", command, err)
	}
	if len(args) == 0 {
		return nil, errors.New("the command is empty")
	}
	c := &subprocess{cmd: exec.Command(args[0], args[1:]...), exited: make(chan struct{})}
	// Wait would close a StdoutPipe, and lose the response of a process that exits immediately after writing it.
	stdout, stdoutWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutWriter.Close()
	c.stdout, c.responses = stdout, newLineReader(stdout)
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.WaitDelay = stdoutWriter, &c.stderr, gracePeriod/4
	setProcessGroup(c.cmd)
	if c.stdin, err = c.cmd.StdinPipe(); err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		stdout.Close()
		return nil, err
	}
	go func() {
		_ = c.cmd.Wait()                // describeExit reports the exit status
		killProcessGroup(c.cmd.Process) // descendants could keep the pipes open
		close(c.exited)
	}()
	return c, nil
}

// sendRequest writes asynchronously, because the process may never read. A write error surfaces as a missing response.
func (c *subprocess) sendRequest(request [][]byte) {
	go func() {
		for _, chunk := range request {
			_, _ = c.stdin.Write(chunk)
		}
	}()
}

func (c *subprocess) waitForExit() bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(gracePeriod):
		return false
	}
}

// describeExit returns the reason why the process's standard output reached EOF.
func (c *subprocess) describeExit() string {
	if c.waitForExit() {
		return fmt.Sprintf("exited (%s)", c.cmd.ProcessState)
	}
	return "closed its standard output"
}

// stopGracefully closes standard input, and waits for gracePeriod before it kills the process.
func (c *subprocess) stopGracefully() {
	c.stdin.Close()
	c.waitForExit()
	c.killAndWait()
}

// killAndWait blocks until the process has exited.
func (c *subprocess) killAndWait() {
	select {
	case <-c.exited:
	default:
		killProcessGroup(c.cmd.Process)
		_ = c.cmd.Process.Kill() // in case it has left its group
		<-c.exited
	}
	c.stdout.Close()
}

// stderrTailBytes is the number of trailing bytes of standard error that are retained.
const stderrTailBytes = 2 << 10

// tailBuffer retains the last tailSize bytes written to it.
type tailBuffer struct {
	data        []byte
	isTruncated bool
}

func (t *tailBuffer) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if excessBytes := len(t.data) - stderrTailBytes; excessBytes > 0 {
		t.data, t.isTruncated = append(t.data[:0], t.data[excessBytes:]...), true
	}
	return len(p), nil
}

// formatSuffix returns the retained lines as a suffix for an error message.
func (t *tailBuffer) formatSuffix() string {
	text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(string(t.data)))
	if text == "" {
		return ""
	}
	if t.isTruncated {
		text = "…" + strings.ToValidUTF8(text, "")
	}
	return "\nengine standard error:" + prefixLines("\n"+text)
}

// prefixLines prefixes each line after the first, so that a CI system cannot interpret engine output as a workflow command.
func prefixLines(text string) string { return strings.ReplaceAll(text, "\n", "\n| ") }
