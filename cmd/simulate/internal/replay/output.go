package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/cmd/simulate/internal/atomicfile"
	"github.com/windowsim/windowsim/sim/plan"
)

// totalBufferSize is the number of bytes that the buffers of all destinations share.
const totalBufferSize = 256 << 10

// output routes the rows of each requested stream to its destination.
type output struct {
	routes       []route // by stream ID
	destinations []*destination
	bufferSize   int
	// err is the first write error.
	err error

	files []*atomicfile.File
	// createdDirectory is the output directory, if this replay created it.
	createdDirectory string
}

type route struct {
	encoder     encoder
	destination *destination
}

type destination struct {
	io.Writer
	buffer []byte
}

func openOutput(job *Job) (*output, error) {
	o := &output{routes: make([]route, len(job.App.Streams))}
	if job.OutputDirectory == "" {
		o.addDestination(job.Output, job.Format, job.App.Requested, true)
	} else if err := o.createFiles(job); err != nil {
		o.abortFiles()
		return nil, err
	}
	o.bufferSize = max(4<<10, totalBufferSize/max(1, len(o.destinations)))
	return o, nil
}

func (o *output) addDestination(w io.Writer, format Format, streams []*plan.Stream, isShared bool) {
	header, encoders := format.createEncoders(streams, isShared)
	to := &destination{Writer: w, buffer: header}
	o.destinations = append(o.destinations, to)
	for i, stream := range streams {
		o.routes[stream.ID] = route{encoders[i], to}
	}
}

func (o *output) createFiles(job *Job) error {
	paths, err := job.ListOutputPaths()
	if err != nil {
		return err
	}
	if _, err := os.Stat(job.OutputDirectory); errors.Is(err, fs.ErrNotExist) {
		o.createdDirectory = job.OutputDirectory
	}
	if err := os.MkdirAll(job.OutputDirectory, 0o777); err != nil {
		return err
	}
	for i, path := range paths {
		file, err := atomicfile.CreateFile(path)
		if err != nil {
			return err
		}
		o.files = append(o.files, file)
		o.addDestination(file, job.Format, job.App.Requested[i:i+1], false)
	}
	return nil
}

// ListOutputPaths returns the file in OutputDirectory of each requested stream. It returns an error
// if, on any operating system, a path could leave the directory or two paths could be the same file.
func (job *Job) ListOutputPaths() ([]string, error) {
	var paths []string
	streamByFileName := map[string]string{}
	for _, stream := range job.App.Requested {
		name := stream.Name + "." + string(job.Format)
		path, foldedName := filepath.Join(job.OutputDirectory, name), strings.ToLower(strings.ToUpper(name))
		switch {
		case strings.ContainsAny(name, `/\:`) || strings.ContainsFunc(name, unicode.IsControl) || !filepath.IsLocal(name):
			return nil, fmt.Errorf("the stream %q is not a valid file name for --out; exclude it with --stream, or write to standard output", stream.Name)
		case streamByFileName[foldedName] != "":
			return nil, fmt.Errorf("the streams %s and %s differ only in letter case, and would share a file on some systems; choose one with --stream",
				streamByFileName[foldedName], stream.Name)
		}
		streamByFileName[foldedName] = stream.Name
		paths = append(paths, path)
	}
	return paths, nil
}

func (o *output) writeBatch(batch *outputBatch) {
	values := batch.values
	for _, row := range batch.headers {
		r, width := &o.routes[row.stream.ID], len(row.stream.Attributes)
		r.destination.buffer, values = r.encoder.appendRow(r.destination.buffer, row.at, values[:width]), values[width:]
		if len(r.destination.buffer) >= o.bufferSize {
			o.flushDestination(r.destination)
		}
	}
}

func (o *output) flushDestination(d *destination) {
	if o.err == nil && len(d.buffer) > 0 {
		_, o.err = d.Write(d.buffer)
	}
	d.buffer = d.buffer[:0]
}

func (o *output) flushDestinations() {
	for _, d := range o.destinations {
		o.flushDestination(d)
	}
}

// abortFiles removes the uncommitted files. It is safe to call concurrently with the other methods.
func (o *output) abortFiles() {
	for _, file := range o.files {
		file.Abort()
	}
	if o.createdDirectory != "" {
		_ = os.Remove(o.createdDirectory) // fails if the directory is not empty
	}
}
