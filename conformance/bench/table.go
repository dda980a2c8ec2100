package main

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// table contains the results, in Markdown for the manual.
type table struct{ rows, notes []string }

func (t *table) addNote(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// addResults adds a row for each program. The first is simulate, and the others are its peers.
func (t *table) addResults(workload string, programs []*program) {
	baseline := programs[0].getMedianUsage()
	for i, p := range programs {
		run, peak, ratio := p.getMedianUsage(), "", ""
		if run.peakBytes > 0 {
			peak = fmt.Sprintf("%d MiB", run.peakBytes>>20)
		}
		if i > 0 {
			workload, ratio = "", fmt.Sprintf("%.1fx", run.wallTime.Seconds()/baseline.wallTime.Seconds())
		}
		t.rows = append(t.rows, formatTableRow(workload, p.name, formatTime(run.wallTime), formatTime(run.cpuTime), peak, ratio))
	}
}

func formatTableRow(cells ...any) string {
	return fmt.Sprintf("| %-28s | %-8s | %9s | %9s | %11s | %11s |\n", cells...)
}

func formatTime(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func (t *table) writeMarkdown(out io.Writer) error {
	var text strings.Builder
	text.WriteString(formatTableRow("Work", "Program", "Wall time", "CPU time", "Peak memory", "Time / ours") +
		formatTableRow("---", "---", "---:", "---:", "---:", "---:") + strings.Join(t.rows, "") + "\n")
	for _, note := range t.notes {
		text.WriteString("- " + note + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}
