package plan

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// UnsupportedError reports an unsupported construct upstream of the requested stream AffectedStream.
type UnsupportedError struct {
	*source.UnsupportedError
	AffectedStream string
}

func (e *UnsupportedError) Error() string { return e.Unwrap().Error() }

// Unwrap returns a *source.Error with a fix for the scenario's author.
func (e *UnsupportedError) Unwrap() error {
	return source.Errorf(e.Pos, "%s, and %s depends on this one; exclude %[2]s from check", e.Message, e.AffectedStream).WithFix("%s", e.Fix)
}

// checkSourceSupported rejects the constructs in FROM that make the input's attributes unknown, except allowedFunctions.
func checkSourceSupported(q *query.Query, allowedFunctions ...string) error {
	if nested := q.Pattern.FindNestedQuery(); nested != nil {
		return &source.UnsupportedError{
			Pos: nested.Pos, Message: "queries nested in FROM are not supported",
			Fix: "or insert the inner query into a stream, and read that",
		}
	}
	for _, in := range q.ListInputs() {
		for _, stage := range slices.Concat(in.Before, in.After) {
			if f := stage.Function; f != nil && lookupStreamFunction(f) == nil && !slices.Contains(allowedFunctions, strings.ToLower(f.GetQualifiedName())) {
				return newStreamFunctionError(stage.Pos, f.GetQualifiedName())
			}
		}
	}
	return nil
}

func newStreamFunctionError(pos source.Pos, name string) error {
	unsupported := &source.UnsupportedError{Pos: pos, Message: "stream functions such as #" + name + " are not supported"}
	var names []string
	for _, f := range window.ListStreamFunctions() {
		names = append(names, f.Name)
	}
	unsupported.Fix = "the supported stream functions are " + strings.Join(names, ", ")
	if window.Lookup(name) != nil {
		unsupported.Fix = "for the window, write #window." + name + "(…)"
	}
	return unsupported
}

// checkWindowSupported rejects the windows that exist only in production, so that they are not reported as misspelled.
func checkWindowSupported(call *query.Call) error {
	hasNamespace := func(t *window.Type) bool { return strings.EqualFold(t.GetNamespace(), call.Namespace) }
	if !slices.ContainsFunc(window.ListTypes(), hasNamespace) {
		return &source.UnsupportedError{Pos: call.Pos, Message: call.GetQualifiedName() + " windows are not supported"}
	}
	return nil
}

// checkJoinSupported rejects the constructs that are unsupported in a join.
func (b *queryBuilder) checkJoinSupported() error {
	q := b.Syntax
	if q.Rate != nil && q.Rate.Mode == query.RateSnapshot {
		return &source.UnsupportedError{
			Pos: q.Rate.Pos, Message: "joins with OUTPUT SNAPSHOT are not supported",
			Fix: "or insert the join into a stream, and apply OUTPUT SNAPSHOT to that stream",
		}
	}
	for _, in := range b.Inputs {
		if err := checkJoinSideSupported(in, b.statement.block != nil); err != nil {
			return err
		}
	}
	return b.checkNullTestsSupported()
}

// checkJoinedKeys rejects a frequency window without a key in a join, where Siddhi has no attributes to form the key from.
func (b *queryBuilder) checkJoinedKeys() error {
	for _, in := range b.Inputs {
		if w := in.GetWindow(); b.Syntax.Join != nil && w != nil && w.Properties.CountsKeys && !w.Args.HasKey {
			return &source.UnsupportedError{
				Pos: w.Syntax.Pos, Message: w.Type.Name + " windows without a key are not supported in a join",
				Fix: "or pass a string attribute as the last argument",
			}
		}
	}
	return nil
}

func checkJoinSideSupported(in *Input, isPartitioned bool) error {
	kind, filters, location := in.Stream.Kind, in.Syntax.After, "after a window"
	if kind == NamedWindow && isPartitioned {
		return &source.UnsupportedError{Pos: in.Syntax.Stream.Pos, Message: "joins with a named window are not supported inside a partition"}
	}
	if kind == NamedWindow || kind == Table {
		filters, location = in.Syntax.Before, "on a "+kind.String()
	}
	if kind == IncrementalAggregation {
		filters, location = in.Syntax.Before, "on an aggregation"
	}
	if len(filters) > 0 {
		return &source.UnsupportedError{
			Pos: filters[0].Pos, Message: "filters " + location + " are not supported in a join",
			Fix: "or move the condition into ON",
		}
	}
	return nil
}

// checkNullTestsSupported rejects an IS NULL whose operand is an entire side of the join.
func (b *queryBuilder) checkNullTestsSupported() error {
	isSide := func(name string) bool {
		return b.schema.findQualifierIndex(name) >= 0 && !b.schema.hasAttribute(name) &&
			!slices.ContainsFunc(b.Syntax.SelectItems, func(item query.SelectItem) bool { return item.Alias.Text == name })
	}
	for _, test := range query.FindNodes[*query.IsNull](b.Syntax.ListExpressions()...) {
		if ref, ok := test.Operand.(*query.AttributeRef); ok && ref.Qualifier.Text == "" && isSide(ref.Name.Text) {
			return &source.UnsupportedError{
				Pos: ref.GetStart(), Message: "IS NULL tests on a whole side of a join are not supported",
				Fix: "or test an attribute of " + ref.Name.Text + " that is never null",
			}
		}
	}
	return nil
}
