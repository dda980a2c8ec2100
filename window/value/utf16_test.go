package value_test

import (
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/windowsim/windowsim/window/value"
)

func TestCompareRowsUTF16ComparesCodeUnits(t *testing.T) {
	texts := []string{"", "a", "é", "\uD7FF", "\uE000", "\uFFFF", "\U00010000", "\U0010FFFF", "a\uFF21", "a\U0001F600", "\U0001F600a"}
	for _, a := range texts {
		for _, b := range texts {
			expected := slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
			x, y := value.Row{value.OfString(a)}, value.Row{value.OfString(b)}
			ascending, descending := value.Order{{}}.CompareRowsUTF16(x, y), value.Order{{Descending: true}}.CompareRowsUTF16(x, y)
			if ascending != expected || descending != -expected {
				t.Errorf("%+q and %+q: expected %d ascending and %d descending, got %d and %d", a, b, expected, -expected, ascending, descending)
			}
		}
	}
}
