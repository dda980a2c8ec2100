package eventlog

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/windowsim/windowsim/sim/source"
)

// logFile counts the bytes that are read from a log, before decompression.
type logFile struct {
	io.ReadCloser
	bytesRead int64
	// isPipe is true for a pipe or a terminal, where a read can block indefinitely.
	isPipe bool
}

func (f *logFile) Read(p []byte) (int, error) {
	n, err := f.ReadCloser.Read(p)
	f.bytesRead += int64(n)
	return n, err
}

func (r *Reader) openLog(in *Input) (*logFile, error) {
	if in.Path == StandardInput {
		if r.Stdin == nil {
			return nil, source.Errorf(in.Pos, "standard input cannot be read here").WithFix("name a file")
		}
		return &logFile{ReadCloser: io.NopCloser(r.Stdin), isPipe: true}, nil
	}
	f, err := os.Open(in.Path)
	if err != nil {
		return nil, source.Errorf(in.Pos, "%v", err)
	}
	info, err := f.Stat()
	isRegular := err == nil && info.Mode().IsRegular()
	return &logFile{ReadCloser: f, isPipe: !isRegular}, nil
}

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdSkippableMagic starts the output of pzstd.
	zstdSkippableMagic = "\x50\x2a\x4d\x18"
	// maxZstdWindow is the window size that the zstd command accepts by default.
	maxZstdWindow = 128 << 20
)

// decompressStream returns the content of a gzip or zstd stream, and any other stream unchanged.
func decompressStream(stored *bufio.Reader) (*bufio.Reader, error) {
	var content io.Reader
	var err error
	switch magic, _ := stored.Peek(len(zstdMagic)); {
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		content, err = gzip.NewReader(stored)
	case string(magic) == zstdMagic || string(magic) == zstdSkippableMagic:
		// With a concurrency of 1 the decoder starts no goroutine, and needs no Close.
		content, err = zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	default:
		return stored, nil
	}
	return bufio.NewReader(content), err
}

// openText returns the log's content as UTF-8.
func (f *logFile) openText() (io.Reader, error) {
	content, err := decompressStream(bufio.NewReaderSize(f, 64<<10))
	if err != nil {
		return nil, err
	}
	first, err := content.Peek(1)
	if err != nil || first[0] < utf8.RuneSelf {
		return content, err // no byte order mark, so avoid the transformer's two copies
	}
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop)), nil
}
