package plan

import (
	"errors"
	"slices"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// declareStreams creates all declared streams, and resolves the definitions of the reachable ones.
func (r *resolver) declareStreams() error {
	for _, sym := range r.publicSymbols {
		if d := sym.definition; d != nil {
			r.addStream(sym, &Stream{Pos: d.name.Pos, Kind: d.kind, Attributes: d.attributes, IsSource: d.isSource, IsSink: d.isSink})
		}
	}
	for _, sym := range r.publicSymbols {
		if sym.definition != nil && r.isReachable(sym) {
			if err := r.resolveDefinition(sym); err != nil {
				return r.wrapUnsupportedError(err, sym)
			}
		}
	}
	return nil
}

func (r *resolver) addStream(sym *symbol, s *Stream) *Stream {
	s.ID, s.Name, s.IsReachable = len(r.app.Streams), sym.name, r.isReachable(sym)
	r.app.Streams, r.streams[sym] = append(r.app.Streams, s), s
	if !sym.isInner() && s.Aggregation == nil && (!s.IsImplicit || s.IsReachable || r.isGiven[sym]) {
		r.app.streamsByName[s.Name] = s
	}
	return s
}

func (r *resolver) addImplicitStream(firstWriter *statement, attributes value.Attributes) *Stream {
	s := &Stream{Pos: firstWriter.syntax.Action.Target.Pos, Attributes: attributes, IsImplicit: true}
	if firstWriter.target.isInner() {
		s.Partition = r.partitions[firstWriter.block]
	}
	return r.addStream(firstWriter.target, s)
}

func (r *resolver) resolveDefinition(sym *symbol) (err error) {
	s, d := r.streams[sym], sym.definition
	switch s.Kind {
	case Table:
		for _, name := range d.indexed {
			if column := s.Attributes.FindIndex(name.Text); column >= 0 && !slices.Contains(s.IndexedColumns, column) {
				s.IndexedColumns = append(s.IndexedColumns, column)
			}
		}
		err = r.resolvePrimaryKey(s, sym)
	case NamedWindow:
		s.OutputKinds = d.outputKinds
		s.Window, err = r.resolveWindow(d.window, r.newRowSchema(s, s.Name))
	case Trigger:
		s.Schedule, err = resolveTriggerSchedule(d)
	}
	return err
}

// generatedKeyName is the attribute that is the primary key of a table without a declared key.
const generatedKeyName = "_key"

func (r *resolver) resolvePrimaryKey(table *Stream, sym *symbol) error {
	names := sym.definition.primaryKey
	if len(names) == 0 && sym.uniqueIndex != nil {
		names = sym.uniqueIndex.Columns
	}
	if i := table.Attributes.FindIndex(generatedKeyName); len(names) == 0 && i >= 0 {
		names, table.KeyIsGenerated = []query.Name{sym.definition.columns[i].Name}, true
	}
	schema, isInKey := r.newRowSchema(table, table.Name), map[int]bool{}
	for _, name := range names {
		column, err := schema.resolveKeyColumn(&query.AttributeRef{Name: name}, "a primary key")
		if err != nil {
			return err
		}
		if !isInKey[column] {
			isInKey[column], table.Key = true, append(table.Key, column)
		}
	}
	return nil
}

// lookupSymbol returns the symbol for name, or an error if a reachable query cannot read or write it.
func (r *resolver) lookupSymbol(name query.StreamName, block *partitionBlock) (*symbol, error) {
	sym := r.symbols[newSymbolKey(name, block)]
	switch {
	case name.Fault:
		return nil, &source.UnsupportedError{Pos: name.Pos, Message: "fault streams are not supported"}
	case name.Inner && block == nil:
		return nil, source.Errorf(name.Pos, "%s is an inner stream, which exists only inside a partition", sym.name).
			WithFix("move the query into the partition, or use a stream without #")
	}
	return sym, nil
}

// resolveInputStream returns the stream that name refers to in the query at readerIndex.
func (r *resolver) resolveInputStream(name query.StreamName, block *partitionBlock, readerIndex int) (*Stream, error) {
	sym, err := r.lookupSymbol(name, block)
	if err != nil {
		return nil, err
	}
	if sym.aggregation != nil {
		return r.resolveAggregation(sym)
	}
	if sym.definition != nil {
		return r.streams[sym], nil
	}
	if len(sym.writers) == 0 {
		return nil, newUnknownNameError("stream", query.Name{Pos: name.Pos, Text: sym.name}, r.listVisibleNames(block, readerIndex))
	}
	if first := sym.writers[0]; first.index >= readerIndex {
		return nil, newReadBeforeWriteError(name.Pos, sym)
	}
	return r.inferStream(sym)
}

// newUnknownNameError reports an unknown stream or table, and lists knownNames.
func newUnknownNameError(kind string, name query.Name, knownNames []string) error {
	err := source.Errorf(name.Pos, "unknown %s %s", kind, name.Text).WithSuggestion(name.Text, knownNames)
	if len(knownNames) == 0 {
		return err.WithFix("the app declares no %s", kind)
	}
	return err.WithFix("the app has %s", joinTruncated(knownNames))
}

func newReadBeforeWriteError(pos source.Pos, sym *symbol) error {
	err := source.Errorf(pos, "%s is read before it exists: it is not declared, and the first query that writes it is at %s",
		sym.name, sym.writers[0].syntax.Pos)
	if sym.isInner() {
		return err.WithFix("put a query that writes it before this one")
	}
	return err.WithFix("declare %s, or put a query that writes it before this one", sym.name)
}

// listVisibleNames returns the names that are in scope in the query at readerIndex.
func (r *resolver) listVisibleNames(block *partitionBlock, readerIndex int) []string {
	names := r.ListNames()
	if block != nil {
		for _, s := range r.statements[block.firstQueryIndex:readerIndex] {
			if s.target != nil && s.target.isInner() {
				names = append(names, s.target.name)
			}
		}
	}
	return names
}

// resolveTable returns the table that an IN or a table change refers to.
func (r *resolver) resolveTable(name query.Name, usage string) (*Stream, error) {
	sym := r.symbols[symbolKey{name: name.Text}]
	if sym != nil && sym.aggregation != nil {
		return nil, source.Errorf(name.Pos, "%s is an aggregation, but %s requires a table", name.Text, usage)
	}
	switch s := r.streams[sym]; {
	case s == nil:
		tables := r.filterNames(func(s *symbol) bool { return s.definition != nil && s.definition.kind == Table })
		return nil, newUnknownNameError("table", name, tables)
	case s.Kind != Table:
		return nil, source.Errorf(name.Pos, "%s is a %s, but %s requires a table", name.Text, s.Kind, usage)
	default:
		return s, nil
	}
}

// inferGivenStream infers the attributes of a stream in Options.Given, unless it is declared.
func (r *resolver) inferGivenStream(sym *symbol) error {
	_, err := r.inferStream(sym)
	if unsupported, ok := errors.AsType[*source.UnsupportedError](err); ok {
		return source.Errorf(unsupported.Pos, "%s, so the attributes of the given stream %s are unknown", unsupported.Message, sym.name).
			WithFix("declare %s in the app", sym.name)
	}
	return err
}

// inferStream returns the stream of sym. If its first writer is unreachable, only that query's select list is resolved.
func (r *resolver) inferStream(sym *symbol) (*Stream, error) {
	if s := r.streams[sym]; s != nil {
		return s, nil
	}
	firstWriter := sym.writers[0]
	if action := firstWriter.syntax.Action; action.Kind != query.Insert {
		return r.resolveTable(action.Target.Name, "a table change")
	}
	// Of the stream functions, only #log is known to add no attribute.
	if err := checkSourceSupported(firstWriter.syntax, "log"); err != nil {
		return nil, err
	}
	b, err := r.newQueryBuilder(firstWriter)
	if err == nil {
		err = b.resolveSelectList()
	}
	if err != nil {
		return nil, err
	}
	return r.addImplicitStream(firstWriter, b.Output), nil
}
