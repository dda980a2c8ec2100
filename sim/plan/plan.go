// Package plan resolves a parsed app: it binds names, checks types and compiles expressions.
// A plan is immutable, so any number of runs can share it.
//
// Only [App] and [Stream], which a custom engine receives, are stable API.
package plan

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// App is the part of a worker that is upstream of the requested streams.
type App struct {
	Syntax *query.App
	Vars   map[string]string
	// Streams contains the declared streams in source order, then the implicit streams. The index is Stream.ID.
	Streams []*Stream
	// Queries contains the reachable queries in source order, including those in partitions. The index is Query.ID.
	Queries []*Query
	// Partitions contains the partitions that have a reachable query, in source order.
	Partitions []*Partition
	// Requested contains the streams of Options.Requested in the same order, without duplicates.
	Requested []*Stream
	// Playback is nil without @app:playback.
	Playback *Playback

	graph         graph
	inputs        []*Stream
	streamsByName map[string]*Stream
}

// StreamKind distinguishes the entities that share the stream namespace.
type StreamKind uint8

// The stream kinds.
const (
	PlainStream StreamKind = iota
	Table
	NamedWindow
	Trigger
	IncrementalAggregation
)

// Stream is a stream, a table, a named window, a trigger or an incremental aggregation.
type Stream struct {
	ID         int
	Name       string // includes the # prefix of an inner stream
	Pos        source.Pos
	Kind       StreamKind
	Attributes value.Attributes

	IsSource, IsSink, IsImplicit bool
	// IsReachable is true if the stream is requested or upstream of a requested one. Only then are Key, Window and Schedule resolved.
	IsReachable bool
	// IsWritten is true if the stream is the target of a reachable query.
	IsWritten bool
	// IsOutput is true if the stream can emit rows: it is a trigger or a named window, or a reachable query inserts or updates its rows.
	IsOutput bool
	// Partition is set for an inner stream.
	Partition *Partition
	// FirstPartition is the first partition, reachable or not, that has a key for the stream and reads it, or nil.
	FirstPartition *query.Partition

	// Key is a table's primary key. If KeyIsGenerated, the key is _key, and a null key conflicts with no other row.
	Key            []int
	KeyIsGenerated bool
	// IndexedColumns lists the attributes that the table's @Index annotations name.
	IndexedColumns []int
	// Window and OutputKinds are set for a named window.
	Window      *Window
	OutputKinds window.Kind
	// Schedule is set for a trigger.
	Schedule *TriggerSchedule
	// Aggregation is set for an incremental aggregation, which a scenario cannot refer to.
	Aggregation *Aggregation

	// mistypedColumns lists the attributes with [expr.Column.IsMistyped].
	mistypedColumns []int
}

// TriggerSchedule specifies when a trigger fires: on the Cron schedule, every IntervalMillis, or once at the start if both are zero.
type TriggerSchedule struct {
	Cron           window.Schedule
	IntervalMillis int64
}

// Query is one resolved query.
type Query struct {
	ID     int
	Syntax *query.Query
	// Label is the name from @info or @name, or "".
	Label     string
	Partition *Partition

	// Inputs lists the streams in FROM and JOIN. The source row is their attributes, in this order.
	Inputs []*Input
	// Source combines the inputs into the events that the select stage receives.
	Source Source

	GroupBy    []int // indexes in the source row
	Aggregates []*expr.Aggregate
	Select     []*expr.Expr
	Output     value.Attributes
	Having     *expr.Expr
	OrderBy    value.Order
	Offset     int64
	Limit      int64 // NoLimit if omitted
	Rate       *query.Rate

	EventKinds window.Kind
	Target     *Stream
	// Change is nil for an INSERT.
	Change *TableChange

	reads []*Stream
}

// NoLimit is the Limit of a query without the clause.
const NoLimit int64 = -1

// TableChange is a DELETE, an UPDATE or an UPDATE OR INSERT. Its expressions read the Output and Stored slots.
type TableChange struct {
	Kind query.ActionKind
	On   *expr.Expr
	// Set is populated for every update: without a SET clause, it copies each output attribute.
	Set []Assignment
}

// Assignment sets the table attribute at Index. Value already has that attribute's type.
type Assignment struct {
	Index int
	Value *expr.Expr
}

// Partition runs its queries once per key.
type Partition struct {
	Syntax  *query.Partition
	Keys    []PartitionKey
	Queries []*Query
	// Purge is nil unless @purge is enabled.
	Purge *Purge
}

// PartitionKey partitions one stream, by Value or by Ranges.
type PartitionKey struct {
	Stream *Stream
	Value  *expr.Expr
	Ranges []Range
}

// Range is a labelled condition.
type Range struct {
	Condition *expr.Expr
	Label     string
}
