//go:build !unix

package main

import "os"

// getPeakMemory returns 0, because the operating system does not report it for an exited process.
func getPeakMemory(*os.ProcessState) int64 { return 0 }
