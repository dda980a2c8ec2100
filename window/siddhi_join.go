package window

// SiddhiJoin declares how Siddhi's joins treat a window. The zero value is the documented behaviour.
// The runtime implements these deviations, because they depend on the queries around the window.
type SiddhiJoin struct {
	// Content is what a join searches.
	Content JoinContent
	// OmitsResets is true if the window can emit an implicit reset, which does not clear the aggregates of a join.
	OmitsResets bool
	// ExpiresOnDemand is true if the window emits no expired event unless the INSERT or OUTPUT clause lists that kind.
	ExpiresOnDemand bool
	// ContentWithoutExpiry replaces Content while a window with ExpiresOnDemand emits no expired event.
	ContentWithoutExpiry JoinContent
	// KeepsSearchedTimestamps is true if an event that a join has searched expires with its original timestamp.
	KeepsSearchedTimestamps bool
	// HasHashOrder is true if a join finds the events in the order of a hash table.
	HasHashOrder bool
	// ThrowsOnSearch is true if a search throws an exception while the window has the variant of join-content.
	ThrowsOnSearch bool
	// ObservesSearches is true if a variant of the window calls [Content.ConsumeSearch].
	ObservesSearches bool
}

// JoinContent identifies the events of a window that a join searches.
type JoinContent uint8

// The values of JoinContent.
const (
	// DocumentedContent is the content that [Properties.JoinsPendingEvents] describes.
	DocumentedContent JoinContent = iota
	// EmptyContent has no event.
	EmptyContent
	// UnsearchableContent makes a join treat the window's output as a stream without a window.
	// An app that searches such a named window does not load.
	UnsearchableContent
	// OpenBatchContent is the events that are not current yet.
	// An event that a join has searched becomes current with its original timestamp, and never expires.
	OpenBatchContent
	// AllBatchesContent is every event that has been current.
	AllBatchesContent
	// UnsortedContent is only partly in Args.Order. The window implements [LazySorter].
	UnsortedContent
)

// LazySorter is a window whose content Siddhi sorts only when an event has to expire.
type LazySorter interface {
	// GetSortedCount returns the number of arrivals, from the first, whose events are sorted. The others follow in arrival order.
	GetSortedCount() int64
}

// accumulatingJoin describes the batch windows that clear their content only when they emit it as expired.
var accumulatingJoin = SiddhiJoin{ExpiresOnDemand: true, ContentWithoutExpiry: AllBatchesContent, KeepsSearchedTimestamps: true}
