package plan

import (
	"cmp"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// SymbolTable contains an app's validated definitions, and the names that each query reads and writes.
// It is immutable.
type SymbolTable struct {
	syntax *query.App
	vars   map[string]string

	symbols       map[symbolKey]*symbol
	publicSymbols []*symbol // the symbols that a scenario can refer to: the declared ones, then the implicit ones
	statements    []*statement
	scripts       map[string]bool
}

type symbolKey struct {
	name    string
	block   *partitionBlock // set for an inner stream
	isFault bool
}

// symbol is a name that the app defines, writes or reads.
type symbol struct {
	symbolKey
	definition  *definition        // nil unless the symbol is declared
	aggregation *query.Aggregation // set for an incremental aggregation
	uniqueIndex *query.Index       // the table's first unique index
	writers     []*statement
	isRead      bool
	// dependencies lists the symbols that it reads without a query, such as the tables in a named window's condition.
	dependencies []*symbol
}

// isInput reports whether s is a source, or a declared stream that has a reader and no writer.
func (s *symbol) isInput() bool {
	if s.definition == nil || s.definition.kind != PlainStream {
		return false
	}
	return s.definition.isSource || s.isRead && len(s.writers) == 0
}

// statement is a query with its index in source order and the symbols that it reads and writes.
type statement struct {
	index  int
	syntax *query.Query
	block  *partitionBlock // nil outside a partition
	reads  []*symbol
	target *symbol // nil for RETURN
}

// partitionBlock is an unresolved partition.
type partitionBlock struct {
	syntax          *query.Partition
	firstQueryIndex int
	// keySymbol depends on the symbols that the partition keys read. Their events create the partition instances,
	// so every query in the block depends on keySymbol.
	keySymbol symbol
}

// Load parses an app and resolves the part upstream of the requested streams, which default to [SymbolTable.ListDefaultChecks].
func Load(text source.Excerpt, vars map[string]string, requested ...string) (*App, error) {
	syntax, err := query.Parse(text, vars)
	if err != nil {
		return nil, err
	}
	symbolTable, err := BuildSymbolTable(syntax, vars)
	if err != nil {
		return nil, err
	}
	if len(requested) == 0 {
		requested = symbolTable.ListDefaultChecks()
	}
	return symbolTable.ResolveApp(Options{Requested: requested})
}

// BuildSymbolTable validates all definitions, and records the readers and writers of each name.
func BuildSymbolTable(syntax *query.App, vars map[string]string) (*SymbolTable, error) {
	o := &SymbolTable{syntax: syntax, vars: vars, symbols: map[symbolKey]*symbol{}, scripts: map[string]bool{}}
	for _, s := range syntax.Statements {
		if err := o.addDefinition(s); err != nil {
			return nil, err
		}
	}
	for _, s := range syntax.Statements {
		o.recordDependencies(s)
	}
	return o, nil
}

// ListNames returns the streams, tables, named windows and triggers: the declared ones, then the implicit ones.
func (o *SymbolTable) ListNames() []string {
	return o.filterNames(func(*symbol) bool { return true })
}

// HasName reports whether name is in [SymbolTable.ListNames].
func (o *SymbolTable) HasName(name string) bool {
	s := o.symbols[symbolKey{name: name}]
	return s != nil && s.aggregation == nil && (s.definition != nil || len(s.writers) > 0)
}

// ListDefaultChecks returns the sinks and the names that have a writer and no reader, in the order of [SymbolTable.ListNames].
func (o *SymbolTable) ListDefaultChecks() []string {
	return o.filterNames(func(s *symbol) bool {
		if d := s.definition; d != nil && (d.isSink || d.kind == Trigger) {
			return d.isSink
		}
		return len(s.writers) > 0 && !s.isRead
	})
}

func (o *SymbolTable) filterNames(predicate func(*symbol) bool) []string {
	var names []string
	for _, s := range o.publicSymbols {
		if predicate(s) {
			names = append(names, s.name)
		}
	}
	return names
}

// newSymbolKey treats a #Name outside a partition as an ordinary stream, so that it is checked by default and then rejected.
func newSymbolKey(name query.StreamName, block *partitionBlock) symbolKey {
	key := symbolKey{name: name.FormatWithPrefix(), isFault: name.Fault}
	if name.Inner {
		key.block = block
	}
	return key
}

func (k symbolKey) isInner() bool { return k.block != nil }

func (o *SymbolTable) internSymbol(key symbolKey) *symbol {
	s := o.symbols[key]
	if s == nil {
		s = &symbol{symbolKey: key}
		o.symbols[key] = s
	}
	return s
}

// recordDependencies records the symbols that s reads and writes.
func (o *SymbolTable) recordDependencies(s query.Statement) {
	switch s := s.(type) {
	case *query.Query:
		o.addQuery(s, nil)
	case *query.Relation:
		if s.Query != nil {
			o.addQuery(s.Query, nil)
		}
	case *query.NamedWindow:
		o.internSymbol(symbolKey{name: s.Name.Text}).dependencies = o.recordReads(s.ListReadNames(), nil)
	case *query.Index:
		table := o.internSymbol(symbolKey{name: s.Table.Text})
		if s.Unique {
			table.uniqueIndex = cmp.Or(table.uniqueIndex, s)
		}
	case *query.Function:
		o.scripts[strings.ToLower(s.Name.Text)] = true
	case *query.Aggregation:
		o.internSymbol(symbolKey{name: s.Name.Text}).dependencies = o.recordReads(s.Body.ListReadNames(), nil)
	case *query.Partition:
		b := &partitionBlock{syntax: s, firstQueryIndex: len(o.statements)}
		b.keySymbol.dependencies = o.recordReads(s.ListReadNames(), nil)
		for _, q := range s.Queries {
			o.addQuery(q, b)
		}
	}
}

func (o *SymbolTable) addQuery(q *query.Query, block *partitionBlock) {
	s := &statement{index: len(o.statements), syntax: q, block: block, reads: o.recordReads(q.ListReadNames(), block)}
	o.statements = append(o.statements, s)
	if q.Action.Kind == query.Return {
		return
	}
	t := o.internSymbol(newSymbolKey(q.Action.Target, block))
	if t.definition == nil && len(t.writers) == 0 && !t.isInner() && !t.isFault {
		o.publicSymbols = append(o.publicSymbols, t)
	}
	s.target, t.writers = t, append(t.writers, s)
}

// recordReads marks names as read, and returns their symbols without duplicates.
func (o *SymbolTable) recordReads(names []query.StreamName, block *partitionBlock) []*symbol {
	var symbols []*symbol
	seen := map[*symbol]bool{}
	for _, name := range names {
		if s := o.internSymbol(newSymbolKey(name, block)); !seen[s] {
			seen[s], s.isRead = true, true
			symbols = append(symbols, s)
		}
	}
	return symbols
}

func getQueryLabel(annotations []query.Annotation) string {
	for _, annotation := range annotations {
		for _, setting := range annotation.Settings {
			isLabel := annotation.HasName("name") || annotation.HasName("info") && strings.EqualFold(setting.Key, "name")
			if isLabel && setting.Value != nil {
				return setting.Value.Value.Text()
			}
		}
	}
	return ""
}
