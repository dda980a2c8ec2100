package operator

import (
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// compiledContent describes the rows of a window that joins search.
type compiledContent struct {
	// layout is nil if the content is always empty.
	layout *store.Layout
	// addsOnArrival is true if an event enters the content when it enters the window.
	addsOnArrival bool
	// applyOutput updates the content from the window's output, which a variant may modify.
	applyOutput func(*windowContent, *window.Output)
	// tracksSearches is true if applyOutput depends on which events a join has searched.
	tracksSearches bool
	// hasHashOrder is true if Siddhi finds the events in the order of a hash table.
	hasHashOrder bool
	// throwsOnSearch is a variant of join-content.
	throwsOnSearch bool
	// shared is set if all partition instances have one content.
	shared *windowContent
}

// windowContent is the content of one window instance.
type windowContent struct {
	rows   *store.Store
	sorter window.LazySorter // nil for any other window
	// unexpiringRows holds the current rows whose expired events are to be dropped.
	unexpiringRows map[*value.Value]struct{}
}

// compileContent selects what joins search in w. outputKinds is the kinds of the INSERT or OUTPUT clause that w feeds.
func compileContent(w *compiledWindow, outputKinds window.Kind, isTimestampObserved bool) *compiledContent {
	r, declared, pos := w.runtime, w.Properties.SiddhiJoin, w.Syntax.Pos
	content := &compiledContent{layout: &store.Layout{Order: w.Args.Order}, applyOutput: (*windowContent).applyCurrentAndExpired}
	content.layout.UsesUTF16Order = w.variants.Contains(deviation.UTF16Order)
	content.hasHashOrder = declared.HasHashOrder
	if w.Properties.MaintainsContent {
		content.delegateToWindow(w)
	} else if w.Properties.JoinsPendingEvents {
		content.addsOnArrival, content.applyOutput = true, (*windowContent).removeEmitted
	}
	selected, emitsExpired := window.DocumentedContent, outputKinds&window.Expired != 0
	switch {
	case !emitsExpired && declared.ContentWithoutExpiry != window.DocumentedContent && r.selectVariant(deviation.EndlessBatch, pos):
		selected = declared.ContentWithoutExpiry
	case declared.Content != window.DocumentedContent && r.selectVariant(deviation.JoinContent, pos):
		selected = declared.Content
	case emitsExpired && declared.KeepsSearchedTimestamps && isTimestampObserved && r.selectVariant(deviation.StaleStamp, pos):
		content.tracksSearches, content.applyOutput = true, (*windowContent).restoreSearchedTimestamps
	}
	switch selected {
	case window.EmptyContent:
		content.layout = nil
	case window.UnsearchableContent:
		if content.layout = nil; w.location.Stream != nil {
			r.rejectApp(deviation.JoinContent, pos, "a join cannot search the named window "+w.location.Stream.Name+" of type "+w.Type.Name)
		}
	case window.OpenBatchContent:
		content.addsOnArrival, content.tracksSearches, content.applyOutput = true, true, (*windowContent).closeSearchedBatch
	case window.AllBatchesContent:
		w.finalKind, content.applyOutput = 0, (*windowContent).addCurrent
	case window.UnsortedContent:
		content.applyOutput = (*windowContent).applyLazySort
	}
	return content
}

// delegateToWindow configures the content of a window that updates it through [window.Content].
func (c *compiledContent) delegateToWindow(w *compiledWindow) {
	c.applyOutput, c.tracksSearches = func(*windowContent, *window.Output) {}, w.Properties.SiddhiJoin.ObservesSearches
	c.throwsOnSearch = w.Properties.SiddhiJoin.ThrowsOnSearch && w.variants.Contains(deviation.JoinContent)
	if !w.Properties.EmitsExpired {
		w.finalKind = 0 // the content retains the current rows
	}
	if w.variants.Contains(deviation.SharedUniqueBatch) {
		c.shared = &windowContent{rows: store.NewWindowContent(c.layout)}
	}
}

// enableJoinContent makes the window of a join side maintain its content. It returns nil for a stream without a window.
func enableJoinContent(q *compiledQuery, spec *plan.Input) *compiledContent {
	w, outputKinds, isNamed := q.inputs[spec.Index].window, q.EventKinds, spec.Stream.Kind == plan.NamedWindow
	if isNamed {
		w, outputKinds = q.runtime.GetStream(spec.Stream).window.compiledWindow, spec.Stream.OutputKinds
	}
	if w == nil {
		return nil
	}
	if w.joinContent == nil {
		w.joinContent = compileContent(w, outputKinds, isNamed || isTimestampObserved(q))
	}
	return w.joinContent
}

// hasContent reports whether the window's instances maintain a content.
func (c *compiledContent) hasContent() bool { return c != nil && c.layout != nil }

// getContent returns the rows that a join sees.
func (o *windowOperator) getContent() *windowContent {
	if o.content == nil {
		if o.joinContent.shared != nil {
			return o.joinContent.shared
		}
		o.content = &windowContent{rows: store.NewWindowContent(o.joinContent.layout)}
		state := o.state
		if throwing, isWrapped := state.(*throwingWindow); isWrapped {
			state = throwing.Window
		}
		o.content.sorter, _ = state.(window.LazySorter)
	}
	return o.content
}

// applyCurrentAndExpired retains the events that are current and have not expired.
func (c *windowContent) applyCurrentAndExpired(output *window.Output) {
	var expiredEarly *value.Value // under early-expiry, a row expires just before it is current
	for i := range output.Events {
		switch event := &output.Events[i]; {
		case event.Kind == window.Expired && !c.rows.RemoveRow(event.Row):
			expiredEarly = &event.Row[0]
		case event.Kind == window.Current && &event.Row[0] != expiredEarly:
			c.rows.AddEvent(*event)
		}
	}
}

func (c *windowContent) applyLazySort(output *window.Output) {
	c.applyCurrentAndExpired(output)
	c.rows.SetSortedCount(c.sorter.GetSortedCount())
}

func (c *windowContent) removeEmitted(output *window.Output) {
	for _, event := range output.Events {
		c.rows.RemoveRow(event.Row)
	}
}

func (c *windowContent) addCurrent(output *window.Output) {
	for _, event := range output.Events {
		if event.Kind == window.Current {
			c.rows.AddEvent(event)
		}
	}
}

// restoreSearchedTimestamps is the variant of stale-stamp. Siddhi sets the expiry timestamps
// with the iterator that the last search left at the end of the content, so it reaches only newer events.
func (c *windowContent) restoreSearchedTimestamps(output *window.Output) {
	for i := range output.Events {
		if event := &output.Events[i]; event.Kind == window.Expired {
			if entry := c.rows.FindSearchedEntry(event.Row); entry != nil {
				event.Time = entry.Event.Time
			}
		}
	}
	c.applyCurrentAndExpired(output)
}

// closeSearchedBatch implements [window.OpenBatchContent].
func (c *windowContent) closeSearchedBatch(output *window.Output) {
	output.DeleteEvents(func(event *window.Event) bool {
		if event.Kind == window.Reset {
			return false
		}
		if _, isUnexpiring := c.unexpiringRows[&event.Row[0]]; isUnexpiring {
			delete(c.unexpiringRows, &event.Row[0])
			return true
		}
		if entry := c.rows.FindSearchedEntry(event.Row); entry != nil {
			if c.unexpiringRows == nil {
				c.unexpiringRows = map[*value.Value]struct{}{}
			}
			event.Time, c.unexpiringRows[&event.Row[0]] = entry.Event.Time, struct{}{}
		}
		c.rows.RemoveRow(event.Row)
		return false
	})
}
