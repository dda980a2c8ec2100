package update

import (
	"bytes"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/windowsim/windowsim/cmd/simulate/internal/atomicfile"
	"github.com/windowsim/windowsim/sim/source"
)

// replaceFile atomically replaces the content of file with text, and preserves its byte order mark.
func replaceFile(file *source.File, text string) error {
	if info, err := os.Stat(file.Name); err == nil && !info.Mode().IsRegular() {
		return source.Errorf(file.GetPosition(0), "not updated: it is not a regular file")
	}
	stored, err := os.ReadFile(file.Name)
	if err != nil {
		return err
	}
	// It may already contain the new text, because two links can refer to one file.
	if current, err := source.DecodeFile(file.Name, stored); err != nil || current.Text != file.Text && current.Text != text {
		return source.Errorf(file.GetPosition(0), "not updated: the file changed while its scenario ran")
	}
	data, err := getEncoding(stored).NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(file.Name, data)
}

func getEncoding(stored []byte) encoding.Encoding {
	for mark, marked := range map[string]encoding.Encoding{
		"\xEF\xBB\xBF": unicode.UTF8BOM,
		"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(stored, []byte(mark)) {
			return marked
		}
	}
	return encoding.Nop
}
