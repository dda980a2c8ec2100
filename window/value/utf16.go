package value

// CompareRowsUTF16 is [Order.CompareRows] with strings ordered by UTF-16 code unit, as in Java.
func (o Order) CompareRowsUTF16(a, b Row) int {
	for i, key := range o {
		c := o[i:i+1].CompareRows(a, b)
		if c == 0 {
			continue
		}
		if x, y := a[key.Index], b[key.Index]; x.Type() == String && y.Type() == String && isReversedInUTF16(x.Str(), y.Str()) {
			return -c
		}
		return c
	}
	return 0
}

// isReversedInUTF16 reports whether the first code points that differ are one in U+E000 to U+FFFF and one above it.
// The second is a surrogate pair in UTF-16, which sorts before the first.
func isReversedInUTF16(a, b string) bool {
	const leadOfE000, leadOf10000 = 0xEE, 0xF0 // the first bytes in UTF-8
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			low, high := min(a[i], b[i]), max(a[i], b[i])
			return low >= leadOfE000 && low < leadOf10000 && high >= leadOf10000
		}
	}
	return false
}
