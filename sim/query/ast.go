// Package query parses and formats the query language, in the Macrometa and the classic Siddhi dialect.
// It checks syntax only: package plan resolves names and types. Its API is not stable.
package query

import (
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// App is a parsed worker.
type App struct {
	Annotations []Annotation // the @App: annotations
	Statements  []Statement
}

// Statement is a *Relation, *NamedWindow, *Index, *Trigger, *Function, *Aggregation, *Partition or *Query.
type Statement interface{ getHeader() *StatementHeader }

// StatementHeader contains the fields common to all statements: the position of the first keyword, and the annotations.
type StatementHeader struct {
	Pos         source.Pos
	Annotations []Annotation
}

func (h *StatementHeader) getHeader() *StatementHeader { return h }

// GetHeader returns a statement's position and annotations.
func GetHeader(s Statement) *StatementHeader { return s.getHeader() }

// Name is an identifier in its source spelling, without backticks. The zero Name represents an omitted one.
type Name struct {
	Pos  source.Pos
	Text string
}

// Annotation is an annotation: @Namespace:Name(Settings).
type Annotation struct {
	Pos             source.Pos
	Namespace, Name string
	Settings        []Setting
}

// HasName reports whether the annotation is @name, compared case-insensitively.
func (n Annotation) HasName(name string) bool {
	return n.Namespace == "" && equalFoldASCII(n.Name, name)
}

// Setting is one entry of an annotation or of WITH (…): a nested Annotation, or a value with an optional key.
type Setting struct {
	Pos        source.Pos
	Key        string
	Value      *Literal // an unquoted name is parsed as a string
	Annotation *Annotation
}

// Column declares an attribute.
type Column struct {
	Name Name
	Type value.Type
}

// RelationKind is the keyword that declares a relation.
type RelationKind uint8

// The kinds of relation. QUERY-WORKER is a Sink, and STORE a Table.
const (
	Stream RelationKind = iota
	Source
	Sink
	Table
)

// Relation defines a stream or a table.
type Relation struct {
	StatementHeader
	Kind    RelationKind
	Name    Name
	Columns []Column
	// Query is the AS SELECT … clause, represented as a query that inserts into this relation, or nil.
	Query *Query
}

// NamedWindow defines a window that queries share.
type NamedWindow struct {
	StatementHeader
	Name    Name
	Columns []Column
	Window  *Call
	Output  window.Kind // window.All if omitted
}

// Index defines an index on a table.
type Index struct {
	StatementHeader
	Name, Table Name
	Unique      bool
	Columns     []Name
}

// Trigger defines a stream whose events a timer generates.
type Trigger struct {
	StatementHeader
	Name Name
	// Settings is the WITH (…) list. AT EVERY d is parsed as interval = d, and AT 't' as expression = 't'.
	Settings []Setting
}

// ListTimingSettings returns the interval and expression settings. A valid trigger has exactly one.
func (t *Trigger) ListTimingSettings() (timing []Setting) {
	for _, s := range t.Settings {
		if isTimingKey(s.Key) {
			timing = append(timing, s)
		}
	}
	return timing
}

func isTimingKey(key string) bool {
	return equalFoldASCII(key, "interval") || equalFoldASCII(key, "expression")
}

// Function defines a script function.
type Function struct {
	StatementHeader
	Name Name
}

// Partition runs its queries once per key.
type Partition struct {
	StatementHeader
	Keys    []PartitionKey
	Queries []*Query
}

// PartitionKey is Value OF Stream, or Ranges OF Stream.
type PartitionKey struct {
	Stream Name
	Value  Expr
	Ranges []Range
}

// Range is Condition AS 'Label'.
type Range struct {
	Condition Expr
	Label     string
}

// Query is a query in any of the three clause orders.
type Query struct {
	StatementHeader
	// From is nil if Pattern is set.
	From    *Input
	Join    *Join
	Pattern *Pattern

	SelectPos   source.Pos   // of the *, or of the query if it has no SELECT
	SelectItems []SelectItem // nil selects all
	GroupBy     []*AttributeRef
	Having      Expr // HAVING or WHERE
	OrderBy     []SortKey
	Limit       *Literal
	Offset      *Literal
	Rate        *Rate
	Action      Action

	// DuplicateClauses lists the repeated clauses, which are an error only if the query is resolved.
	DuplicateClauses []DuplicateClause
}

// DuplicateClause is a repeated clause, identified by its upper-case keywords. WHERE and HAVING count as the same clause.
type DuplicateClause struct{ First, Second Name }

// StreamName is Name, #Name or !Name.
type StreamName struct {
	Name
	Inner, Fault bool
}

// FormatWithPrefix returns the name with its # or ! prefix.
func (s StreamName) FormatWithPrefix() string { return s.getPrefix() + s.Text }

func (s StreamName) getPrefix() string {
	switch {
	case s.Inner:
		return "#"
	case s.Fault:
		return "!"
	}
	return ""
}

// Input is the stream, stages and window of a FROM clause or of one side of a join.
type Input struct {
	Stream         StreamName
	Before, After  []Stage // relative to Window; if Window is nil, all stages are in Before
	Window         *Call
	Alias          Name
	Unidirectional bool
}

// Stage is a [Filter] or a #Function(…).
type Stage struct {
	Pos      source.Pos
	Filter   Expr
	Function *Call
}

// Join is the second input of a query, with the join type and condition.
type Join struct {
	Pos                   source.Pos
	Right                 *Input
	LeftOuter, RightOuter bool
	On                    Expr
	// Buckets is nil if the join has neither WITHIN nor PER.
	Buckets *BucketSelection
}

// SelectItem is one entry of a select list.
type SelectItem struct {
	Expr  Expr
	Alias Name
}

// SortKey is one key of ORDER BY.
type SortKey struct {
	Ref        *AttributeRef
	Descending bool
}

// RateMode selects the rows that a rate limiter emits.
type RateMode uint8

// The modes of OUTPUT.
const (
	RateAll RateMode = iota
	RateFirst
	RateLast
	RateSnapshot
)

var rateModeKeywords = [...]string{RateAll: "all", RateFirst: "first", RateLast: "last", RateSnapshot: "snapshot"}

func (m RateMode) String() string { return rateModeKeywords[m] }

// Rate is an OUTPUT … EVERY clause.
type Rate struct {
	Pos      source.Pos // the position of the interval
	Mode     RateMode
	Every    int64 // an event count if ByEvents, and otherwise milliseconds
	ByEvents bool
}

// ActionKind is the operation that a query applies to its target.
type ActionKind uint8

// The action kinds.
const (
	Insert ActionKind = iota
	Delete
	Update
	Upsert
	Return
)

func (v ActionKind) String() string {
	return [...]string{"insert", "delete", "update", "update or insert", "return"}[v]
}

// Action is the output clause of a query.
type Action struct {
	Pos        source.Pos
	Kind       ActionKind
	Target     StreamName
	EventKinds window.Kind // window.Current if omitted
	// HasExplicitEventKinds is true if the source contains CURRENT or EXPIRED.
	HasExplicitEventKinds bool
	Set                   []Assignment
	On                    Expr
}

// Assignment is one entry of SET.
type Assignment struct {
	Target *AttributeRef
	Value  Expr
}
