package source

import (
	"fmt"
	"strings"
)

// FormatCount formats count with the singular or plural of noun: 1 row, 2 rows, 2 mismatches.
func FormatCount[N int | int32 | int64](count N, noun string) string {
	switch {
	case count == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		return fmt.Sprintf("%d %ses", count, noun)
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
