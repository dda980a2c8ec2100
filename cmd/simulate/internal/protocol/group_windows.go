package protocol

import (
	"os"
	"os/exec"
	"strconv"
)

// setProcessGroup is a no-op: Windows finds descendants by parent process ID.
func setProcessGroup(*exec.Cmd) {}

// killProcessGroup kills leader and its descendants. It is a no-op after leader has exited, because its process ID may have been reused.
func killProcessGroup(leader *os.Process) {
	_ = leader.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	})
}
