package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

const (
	// maxTitleLines is the number of non-empty lines that are searched for the header.
	maxTitleLines = 1000
	maxColumns    = 100_000
	separators    = ",\t;|"
)

// layout describes a log's records. The decoders share it.
type layout struct {
	in *Input
	// columns contains each attribute's cell index in a record, or noIndex if the attribute has only a default.
	columns    []int
	timeColumn int
	timeName   string
	// dateColumn is noIndex unless the time column contains times of day.
	dateColumn int
	dateName   string
	// timestampColumn is meaningful only if hasTimestamps is true.
	hasTimestamps   bool
	timestampColumn int
	// isPostgreSQL is true if the first time has the format of a timestamptz.
	isPostgreSQL bool

	// dialect is nil for JSON, which has the remaining fields instead.
	dialect *dialect

	attributes, timeKey, dateKey, timestampKey *nameIndex
	isMultiline                                bool
	// firstObject is the position of the first record, and unusedKeys its keys that match no attribute.
	firstObject source.Pos
	unusedKeys  []string
}

func (l *layout) isSeparatedBy(separator byte) bool {
	return l.dialect != nil && l.dialect.separator == separator
}

// findLayout reads up to the first record, and configures the splitter for the records.
func findLayout(c *blockSplitter, in *Input) (*layout, error) {
	s := headerSearch{in: in, attributes: indexNames(in.Stream.Attributes.ListNames()...)}
	if err := c.skipLines(in.HeaderLine - 1); err != nil {
		return nil, err
	}
	if c.isMultiline = c.detectMultilineJSON(); c.isMultiline {
		return findMultilineLayout(c, in, s.attributes)
	}
	for size := 0; s.lineCount < maxTitleLines; {
		p, err := c.readBlock(nil)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if found, err := s.searchBlock(&p, c); found != nil || err != nil {
			return found, err
		}
		if size += len(p.data); size > c.maxRecordSize {
			return nil, source.Errorf(p.getPosition(0), "there is no header within the limit of %s on a record", source.FormatByteSize(c.maxRecordSize))
		}
	}
	return nil, s.createNoHeaderError()
}

// headerSearch searches for the first line that names the stream's attributes and the time.
type headerSearch struct {
	in         *Input
	attributes *nameIndex

	lineCount int
	firstLine source.Pos
	title     []titleLine
	// bestMatchErr is the error of the line that names the most attributes.
	bestMatchErr   error
	bestMatchCount int
}

func (s *headerSearch) searchBlock(p *textBlock, c *blockSplitter) (*layout, error) {
	for start, end := 0, 0; start < len(p.data) && s.lineCount < maxTitleLines; start = end + 1 {
		start = skipByteOrderMarks(p.data, start)
		end = findLineEnd(p.data, start)
		line := bytes.TrimSpace(p.data[start:end])
		if len(line) == 0 {
			continue
		}
		if s.lineCount++; s.lineCount == 1 {
			s.firstLine = p.getPosition(start)
		}
		if s.lineCount == 1 && line[0] == '{' {
			c.unreadBlock(*p, start)
			return createJSONLayout(c, p, start, s.in, s.attributes)
		}
		for _, separator := range []byte(separators) {
			found, h, err := s.tryHeader(p, start, &dialect{separator: separator, escape: s.in.Escape})
			if err != nil {
				return nil, err
			}
			if found != nil {
				return found, s.acceptHeader(found, h, c)
			}
		}
		if prefix, _, isJSON := bytes.Cut(line, []byte(`{"`)); isJSON && line[len(line)-1] == '}' || string(line) == "[" {
			s.recordMismatch(1, s.newJSONPrefixError(p.getPosition(start), prefix))
		}
		if s.title = append(s.title, titleLine{p, start, line}); s.in.HeaderLine > 0 {
			return nil, s.createNoHeaderError()
		}
	}
	return nil, nil
}

func (s *headerSearch) newJSONPrefixError(pos source.Pos, prefix []byte) error {
	if len(prefix) == 0 {
		return source.Errorf(s.firstLine, "expected a JSON object, got %.20q", s.firstLine.File.Text).
			WithFix("remove the lines above the first record, or skip them with %s", s.in.formatOptionName("--header-line", "header_line"))
	}
	return source.Errorf(pos, "expected a JSON object at the start of the line, got %.40q", prefix).
		WithFix("remove the prefix, such as the timestamp or key that kafka-console-consumer prints, and put the time inside the object")
}

// acceptHeader checks the lines around a matching header, and configures the splitter for the records.
func (s *headerSearch) acceptHeader(l *layout, h *header, c *blockSplitter) error {
	p := h.textBlock
	if err := s.checkTitle(l, p.getPosition(h.start)); err != nil {
		return err
	}
	if f := l.findStrayQuote(p.data, h.start, h.end, true); f != nil {
		return f.toSourceError(p)
	}
	if len(s.title) > 0 {
		l.dialect.title = map[string]bool{}
	}
	for _, line := range s.title {
		l.dialect.title[string(line.text)] = true
	}
	if c.unreadBlock(*p, h.end); l.dialect.hasQuoting() {
		c.dialect = l.dialect
	}
	return l.inspectCSV(c, h)
}

// tryHeader parses one line as a header in dialect d. It returns a nil layout and error if the line is not the header.
func (s *headerSearch) tryHeader(p *textBlock, start int, d *dialect) (found *layout, h *header, err error) {
	h = d.parseHeader(p, start)
	columns, duplicate := h.matchColumns(s.attributes, len(s.in.Stream.Attributes))
	var missing []string
	matchCount := 0
	for i, column := range columns {
		if column != noIndex {
			matchCount++
		} else if !s.in.hasDefault(i) {
			missing = append(missing, s.in.Stream.Attributes[i].Name)
		}
	}
	timeColumn, err := h.findTimeColumn(s.in, columns)
	if len(missing) > 0 {
		if timeColumn != noIndex && d.minCellCount > 1 {
			matchCount = max(matchCount, 1)
		}
		if matchCount > s.bestMatchCount {
			missingErr := source.Errorf(p.getPosition(start), "the header has no column for %.200s", strings.Join(missing, ", "))
			s.recordMismatch(matchCount, s.in.addAbsentFix(missingErr, missing[0], h.listUnused(s.in, columns, timeColumn)))
		}
		return nil, h, nil
	}
	switch {
	case timeColumn == noIndex:
		if matchCount > s.bestMatchCount {
			s.recordMismatch(matchCount, h.newNoTimeColumnError(s.in))
		}
		return nil, h, nil
	case err != nil:
		return nil, h, err
	case duplicate != noIndex:
		return nil, h, h.newDuplicateColumnError(duplicate)
	}
	found = &layout{in: s.in, columns: columns, timeColumn: timeColumn, timeName: h.names[timeColumn], dateColumn: noIndex, dialect: d}
	if err := found.findTimestampColumn(h); err != nil {
		return nil, h, err
	}
	return found, h, found.checkDefaultedColumns(h)
}

// checkDefaultedColumns returns an error if a default would hide a misspelt column.
func (l *layout) checkDefaultedColumns(h *header) error {
	unused := h.listUnused(l.in, l.columns, l.timeColumn)
	for i, attribute := range l.in.Stream.Attributes {
		if l.columns[i] != noIndex {
			continue
		}
		if column := slices.IndexFunc(unused, func(name string) bool { return isNearMiss(name, attribute.Name) }); column >= 0 {
			return source.Errorf(h.textBlock.getPosition(h.offsets[column]), "the header has no column for %s, but has %q, which probably means %[1]s", attribute.Name, unused[column]).
				WithFix("rename the column; %s", l.in.formatUnrelatedFix(unused[column]))
		}
	}
	return nil
}

func (s *headerSearch) recordMismatch(matchCount int, err error) {
	if matchCount > s.bestMatchCount {
		s.bestMatchCount, s.bestMatchErr = matchCount, err
	}
}

// addAbsentFix adds the fix for an attribute that the log lacks, given the log's unused column names.
func (in *Input) addAbsentFix(err *source.Error, attribute string, unused []string) error {
	fix := fmt.Sprintf("if the log has no such column, set a default with %s", in.formatDefaultOption(attribute))
	nearestName, isFound := source.FindNearestName(attribute, unused)
	if i := slices.IndexFunc(unused, func(name string) bool {
		return len(attribute) >= 3 && strings.Contains(normalizedMatch.normalizeName(name), normalizedMatch.normalizeName(attribute))
	}); i >= 0 {
		nearestName, isFound = unused[i], true
	}
	if isFound && nearestName != "" {
		return err.WithFix("if %.100s is meant, rename it to %s; %s", nearestName, attribute, fix)
	}
	return err.WithFix("%s", fix)
}

// createNoHeaderError explains why no header was found. JSON Lines needs none, so for an empty one it returns io.EOF.
func (s *headerSearch) createNoHeaderError() error {
	extension := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(s.in.Path), ".gz"), ".zst"))
	switch {
	case s.bestMatchErr != nil:
		return s.bestMatchErr
	case s.lineCount == 0 && (s.in.Path == StandardInput || strings.Contains(extension, "json")):
		return io.EOF
	case s.lineCount == 0:
		return source.Errorf(source.NewFile(s.in.getDisplayName(), "").GetPosition(0), "the log is empty: expected a header")
	case strings.Contains(s.firstLine.File.Text, "\x00"):
		return source.Errorf(source.NewFile(s.in.getDisplayName(), "").GetPosition(0), "the log is not text").
			WithFix("save it as CSV, TSV or JSON in UTF-8, plain or compressed with gzip or zstd")
	default:
		return source.Errorf(s.firstLine, "no header: no line near the top names the attributes of %s",
			describeStream(s.in)).WithFix("separate the names by commas, tabs, semicolons or bars")
	}
}
