package plan

import (
	"errors"
	"slices"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// Options selects the part of an app to resolve.
type Options struct {
	// Requested names the streams that the caller checks or reads. Only their upstream queries must be valid and supported.
	Requested []string
	// Given names the streams that receive only external input. The queries that write them are excluded.
	Given []string
}

// resolver is the state of one ResolveApp call.
type resolver struct {
	*SymbolTable
	app     *App
	isGiven map[*symbol]bool
	// affectedStreams maps each reachable symbol to the nearest requested stream: itself, or one downstream.
	affectedStreams map[*symbol]string
	streams         map[*symbol]*Stream
	partitions      map[*partitionBlock]*Partition
	// layouts is keyed by the address of the first attribute, because SELECT * shares its input's attribute slice.
	layouts map[*value.Attribute]*rowLayout
}

// ResolveApp validates and compiles the part of the app that is upstream of options.Requested.
func (o *SymbolTable) ResolveApp(options Options) (*App, error) {
	for _, name := range slices.Concat(options.Requested, options.Given) {
		if !o.HasName(name) {
			return nil, source.Errorf(source.Pos{}, "the app has no stream or table %s", name).WithSuggestion(name, o.ListNames())
		}
	}
	r := &resolver{
		SymbolTable: o, app: &App{Syntax: o.syntax, Vars: o.vars, streamsByName: map[string]*Stream{}},
		isGiven: map[*symbol]bool{}, affectedStreams: map[*symbol]string{}, streams: map[*symbol]*Stream{},
		partitions: map[*partitionBlock]*Partition{}, layouts: map[*value.Attribute]*rowLayout{},
	}
	for _, name := range options.Given {
		r.isGiven[o.symbols[symbolKey{name: name}]] = true
	}
	r.markReachable(options.Requested)
	if err := r.declareStreams(); err != nil {
		return nil, err
	}
	for _, s := range o.statements {
		if err := r.resolveStatement(s); err != nil {
			return nil, err
		}
	}
	r.collectBoundaryStreams(options.Requested)
	r.app.markOutputs()
	r.app.markFirstPartitions()
	r.app.Playback = resolvePlayback(o.syntax.Annotations)
	r.app.graph = buildGraph(r.app)
	r.addAggregationInputs()
	return r.app, nil
}

// markReachable fills affectedStreams by a breadth-first search upstream from all requested names.
func (r *resolver) markReachable(requested []string) {
	var pending []*symbol
	enqueue := func(name string, symbols ...*symbol) {
		for _, sym := range symbols {
			if !r.isReachable(sym) {
				r.affectedStreams[sym], pending = name, append(pending, sym)
			}
		}
	}
	for _, name := range requested {
		enqueue(name, r.symbols[symbolKey{name: name}])
	}
	for ; len(pending) > 0; pending = pending[1:] {
		sym := pending[0]
		enqueue(r.affectedStreams[sym], sym.dependencies...)
		if r.isGiven[sym] {
			continue
		}
		for _, writer := range sym.writers {
			enqueue(r.affectedStreams[sym], writer.reads...)
			if writer.block != nil {
				enqueue(r.affectedStreams[sym], &writer.block.keySymbol)
			}
		}
	}
}

func (r *resolver) isReachable(sym *symbol) bool {
	_, isReachable := r.affectedStreams[sym]
	return isReachable
}

func (r *resolver) resolveStatement(s *statement) error {
	switch {
	case r.isGiven[s.target]:
		return r.inferGivenStream(s.target)
	case r.isReachable(s.target):
		return r.wrapUnsupportedError(r.resolveQuery(s), s.target)
	}
	return nil
}

// wrapUnsupportedError adds the requested stream that sym affects to a *source.UnsupportedError. It returns other errors unchanged.
func (r *resolver) wrapUnsupportedError(err error, sym *symbol) error {
	unsupported, ok := errors.AsType[*source.UnsupportedError](err)
	if !ok {
		return err
	}
	return &UnsupportedError{UnsupportedError: unsupported, AffectedStream: r.affectedStreams[sym]}
}

// collectBoundaryStreams sets the app's requested streams and input streams.
func (r *resolver) collectBoundaryStreams(requested []string) {
	isListed := map[string]bool{}
	for _, name := range requested {
		if !isListed[name] {
			isListed[name] = true
			r.app.Requested = append(r.app.Requested, r.app.FindStream(name))
		}
	}
	for _, sym := range r.publicSymbols {
		if r.isGiven[sym] || sym.isInput() {
			r.app.inputs = append(r.app.inputs, r.streams[sym])
		}
	}
}
