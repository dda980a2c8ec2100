// Package invariant compiles the conditions that a scenario asserts over an entire run, and checks them
// against its rows. Its API is not stable.
package invariant

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/aggregate"
)

// Declaration is an invariant as it is written in a scenario.
type Declaration struct {
	Pos  source.Pos
	Name string
	// Each names the stream for each row of which the condition must be true.
	// If it is empty, the condition is evaluated once, at the end of the run.
	Each  query.Name
	Holds source.Excerpt
}

// GetTitle returns the invariant's title in reports: its name, or else its condition.
func (d Declaration) GetTitle() string {
	if d.Name != "" {
		return d.Name
	}
	return strings.Join(strings.Fields(d.Holds.Text), " ")
}

// Parsed is an invariant whose names are not resolved yet.
type Parsed struct {
	declaration Declaration
	condition   query.Expr
	streams     []query.Name
	// aggregateStreams maps each aggregate call to the stream that it aggregates.
	aggregateStreams map[*query.Call]query.Name
	// rowReferences contains the references that denote entire rows, as in count(Sales).
	rowReferences map[*query.AttributeRef]bool
}

// Parse parses an invariant, and performs the checks that do not need the app.
func Parse(declaration Declaration) (*Parsed, error) {
	condition, err := query.ParseExpr(declaration.Holds)
	if err != nil {
		return nil, err
	}
	p := &Parsed{declaration: declaration, condition: condition, aggregateStreams: map[*query.Call]query.Name{}, rowReferences: map[*query.AttributeRef]bool{}}
	if declaration.Each.Text != "" {
		err = p.checkEach()
	} else {
		err = p.checkAggregates()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// ListStreamNames returns the distinct streams that the invariant names. The app must be resolved for them.
func (p *Parsed) ListStreamNames() []query.Name { return slices.Clone(p.streams) }

func (p *Parsed) checkEach() error {
	p.streams = []query.Name{p.declaration.Each}
	if calls := findAggregateCalls(p.condition); len(calls) > 0 {
		return source.Errorf(calls[0].Pos, "an invariant with each is evaluated per row, so it cannot use %s", calls[0].Name).
			WithFix("omit each to evaluate aggregates at the end, as in sum(%s.attribute)", p.declaration.Each.Text)
	}
	return nil
}

func (p *Parsed) checkAggregates() error {
	aggregated, named := map[*query.AttributeRef]bool{}, map[string]bool{}
	for _, call := range findAggregateCalls(p.condition) {
		refs := query.FindNodes[*query.AttributeRef](call)
		stream, err := p.findAggregatedStream(call, refs)
		if err != nil {
			return err
		}
		if p.aggregateStreams[call] = stream; !named[stream.Text] {
			named[stream.Text], p.streams = true, append(p.streams, stream)
		}
		for _, ref := range refs {
			aggregated[ref] = true
		}
	}
	for _, ref := range query.FindNodes[*query.AttributeRef](p.condition) {
		if !aggregated[ref] {
			return source.Errorf(ref.GetStart(),
				"%s is outside an aggregate, but this invariant is evaluated once, at the end", query.FormatExpr(ref)).
				WithFix(`add each = "Stream" to check every row, or use an aggregate such as max(Stream.%s)`, ref.Name.Text)
		}
	}
	if len(p.streams) == 0 {
		return source.Errorf(p.condition.GetStart(), "the invariant names no stream, so it checks nothing").
			WithFix(`use an aggregate such as count(Stream), or add each = "Stream"`)
	}
	return nil
}

// findAggregatedStream returns the single stream that the argument of call reads.
func (p *Parsed) findAggregatedStream(call *query.Call, refs []*query.AttributeRef) (query.Name, error) {
	const fix = "write count(Stream) to count rows, and Stream.attribute for a value"
	if len(refs) == 0 {
		return query.Name{}, source.Errorf(call.Pos, "%s names no stream", query.FormatExpr(call)).WithFix(fix)
	}
	if ref := refs[0]; aggregate.Lookup(call.Name).CountsRows && call.Args[0] == query.Expr(ref) && ref.Qualifier.Text == "" {
		p.rowReferences[ref] = true
		return ref.Name, nil
	}
	stream := refs[0].Qualifier
	for _, ref := range refs {
		switch ref.Qualifier.Text {
		case "":
			return stream, source.Errorf(ref.GetStart(), "the attribute %s has no stream qualifier", ref.Name.Text).WithFix(fix)
		case stream.Text:
		default:
			return stream, source.Errorf(ref.GetStart(),
				"expected an aggregate over one stream, got one over %s and %s", stream.Text, ref.Qualifier.Text).
				WithFix("use a separate aggregate for each stream")
		}
	}
	return stream, nil
}

func findAggregateCalls(e query.Expr) []*query.Call {
	return slices.DeleteFunc(query.FindNodes[*query.Call](e), func(call *query.Call) bool {
		return call.Namespace != "" || aggregate.Lookup(call.Name) == nil
	})
}
