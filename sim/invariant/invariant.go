package invariant

import (
	"errors"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// Invariant is a compiled invariant. It is immutable, so any number of monitors can share it.
type Invariant struct {
	Declaration
	// Streams contains the streams whose rows the invariant reads.
	Streams []*plan.Stream

	condition  *expr.Expr
	aggregates []streamAggregate
	// reportedTerms contains the attributes or aggregates whose values a violation reports.
	reportedTerms []*expr.Expr
}

// GetCondition returns the compiled condition.
func (inv *Invariant) GetCondition() *expr.Expr { return inv.condition }

// streamAggregate is an aggregate over all rows of one stream.
type streamAggregate struct {
	*expr.Aggregate
	stream *plan.Stream
}

// CompileFor resolves the invariant's names in app, which must have been resolved for [Parsed.ListStreamNames].
func (p *Parsed) CompileFor(app *plan.App, tolerance float64) (*Invariant, error) {
	inv := &Invariant{Declaration: p.declaration}
	for _, name := range p.streams {
		stream := app.FindStream(name.Text)
		if stream == nil {
			return nil, newUnknownStreamError(app, name)
		}
		inv.Streams = append(inv.Streams, stream)
	}
	scope := &expr.Scope{
		ResolveAttribute: func(ref *query.AttributeRef) (expr.Column, error) { return p.resolveColumn(app, ref) },
		ResolveTable: func(name query.Name) (expr.Table, error) {
			return expr.Table{}, source.Errorf(name.Pos, "an invariant cannot search a table with IN").
				WithFix("assert the table's content in a step, with table.%s", name.Text)
		},
		Aggregates: new([]*expr.Aggregate),
		Vars:       app.Vars,
		Lenient:    true,
		Tolerance:  tolerance,
	}
	var err error
	if inv.condition, err = expr.CompileCondition(p.condition, scope); err != nil {
		if unsupported, ok := errors.AsType[*source.UnsupportedError](err); ok {
			return nil, source.Errorf(unsupported.Pos, "%s", unsupported.Message)
		}
		return nil, err
	}
	p.collectTerms(app, inv)
	return inv, nil
}

func newUnknownStreamError(app *plan.App, name query.Name) error {
	var knownNames []string
	for _, s := range app.Streams {
		knownNames = append(knownNames, s.Name)
	}
	return source.Errorf(name.Pos, "unknown stream %s", name.Text).WithSuggestion(name.Text, knownNames)
}

func (p *Parsed) resolveColumn(app *plan.App, ref *query.AttributeRef) (expr.Column, error) {
	if p.rowReferences[ref] {
		// Any attribute can be used to count the rows, because count includes nulls.
		return expr.Column{Type: app.FindStream(ref.Name.Text).Attributes[0].Type}, nil
	}
	name := ref.Qualifier
	if each := p.declaration.Each; name.Text == "" {
		name = each
	} else if each.Text != "" && name.Text != each.Text {
		return expr.Column{}, source.Errorf(name.Pos,
			"expected an attribute of %s, the stream in each, got one of %s", each.Text, name.Text)
	}
	if ref.Indexed {
		return expr.Column{}, source.Errorf(ref.GetStart(), "an index such as [0] is only valid in a pattern")
	}
	attributes := app.FindStream(name.Text).Attributes
	i := attributes.FindIndex(ref.Name.Text)
	if i < 0 {
		return expr.Column{}, source.Errorf(ref.Name.Pos, "unknown attribute %s in %s", ref.Name.Text, name.Text).
			WithSuggestion(ref.Name.Text, attributes.ListNames())
	}
	return expr.Column{Index: i, Type: attributes[i].Type}, nil
}

func (p *Parsed) collectTerms(app *plan.App, inv *Invariant) {
	isListed := map[string]bool{}
	inv.condition.VisitNodes(func(e *expr.Expr) {
		if call, ok := e.Syntax.(*query.Call); ok && e.Aggregate != nil {
			inv.aggregates = append(inv.aggregates, streamAggregate{e.Aggregate, app.FindStream(p.aggregateStreams[call].Text)})
		} else if e.Column == nil || p.declaration.Each.Text == "" {
			return
		}
		if text := query.FormatExpr(e.Syntax); !isListed[text] {
			isListed[text], inv.reportedTerms = true, append(inv.reportedTerms, e)
		}
	})
}
