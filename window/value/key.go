package value

import "encoding/binary"

// AppendKey appends bytes that are the same for two rows exactly when their values are [Equal].
func (r Row) AppendKey(dst []byte) []byte {
	for _, v := range r {
		t := v.Type()
		dst = append(dst, byte(t))
		switch t {
		case String:
			dst = appendWithLength(dst, v.Str())
		case Object:
			dst = binary.AppendUvarint(dst, uint64(len(v.GetKeys())))
			for _, key := range v.GetKeys() {
				dst = appendWithLength(dst, key)
			}
			dst = Row(v.GetItems()).AppendKey(binary.AppendUvarint(dst, uint64(len(v.GetItems()))))
		default:
			dst = binary.LittleEndian.AppendUint64(dst, uint64(v.GetRank()))
		}
	}
	return dst
}

func appendWithLength(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}
