package query

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

// syntaxTreeOptions compare syntax trees, ignoring positions and differences in spelling.
var syntaxTreeOptions = cmp.Options{
	cmpopts.IgnoreTypes(source.Pos{}, source.Excerpt{}),
	cmpopts.IgnoreFields(Call{}, "Serial"),
	cmpopts.IgnoreFields(Action{}, "HasExplicitEventKinds"),
	cmpopts.EquateEmpty(),
	cmp.Comparer(func(a, b value.Value) bool { return a.Type() == b.Type() && a.String() == b.String() }),
}

func TestFormatAppRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := treeGenerator{t}.generateApp()
		text := FormatApp(expected)
		got, err := Parse(newExcerpt(text), nil)
		if err != nil {
			t.Fatalf("%s\nin:\n%s", source.FormatError(err), text)
		}
		if diff := cmp.Diff(expected, got, syntaxTreeOptions); diff != "" {
			t.Fatalf("%s\nround trip differs (-expected +got):\n%s", text, diff)
		}
	})
}

func TestFormatExprRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := treeGenerator{t}.generateExpr(5)
		got, err := ParseExpr(newExcerpt(FormatExpr(expected)))
		if diff := cmp.Diff(expected, got, syntaxTreeOptions); err != nil || diff != "" {
			t.Fatalf("%s: %v\n%s", FormatExpr(expected), err, diff)
		}
	})
}

// FuzzParse expects an error with a position, or an app whose formatted source is a fixed point of parsing and formatting.
func FuzzParse(f *testing.F) {
	for _, c := range statementCases {
		f.Add(prelude + c.input)
	}
	for _, c := range invalidApps {
		f.Add(prelude + c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		app, err := Parse(newExcerpt(text), map[string]string{"v": "a + 1"})
		if err != nil {
			if sourceError, ok := errors.AsType[*source.Error](err); !ok || sourceError.Pos.Line() == 0 {
				t.Fatalf("expected an error with a position, got %v", err)
			}
			return
		}
		classic := FormatApp(app)
		if _, hasVariable := findPlaceholder(classic, 0); hasVariable {
			return
		}
		if reformatted := FormatApp(mustParse(t, classic+formattedPrelude)); reformatted != classic+formattedPrelude {
			t.Fatalf("expected\n%s\ngot\n%s", classic, reformatted)
		}
	})
}

// treeGenerator generates syntax trees that classic Siddhi can express.
type treeGenerator struct{ *rapid.T }

func pickOne[T any](g treeGenerator, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(g.T, "choice")
}

func generateList[T any](g treeGenerator, minCount int, generate func() T) (items []T) {
	for range minCount + pickOne(g, 0, 1, 2) {
		items = append(items, generate())
	}
	return items
}

func generateOptional[T any](g treeGenerator, generate func() T) (item T) {
	if g.generateBool() {
		return generate()
	}
	return item
}

func (g treeGenerator) generateBool() bool { return pickOne(g, false, true) }

func (g treeGenerator) generateName() Name {
	return Name{Text: pickOne(g, "a", "T", "from", "NOT", "true", "every", "sec", "or", "window", "local", "a b", "1", "é'--")}
}

func (g treeGenerator) generateString() string {
	return pickOne(g, "", "it's", `say "x"`, `"both" '`, "two\nlines", `\`, "-- /*", "`", `"""`)
}

func (g treeGenerator) generateLiteral() *Literal {
	if millis := rapid.Int64Min(0).Draw(g.T, "ms"); pickOne(g, 0, 1, 2, 3, 4) == 4 {
		return &Literal{Value: value.OfLong(millis), Duration: true}
	}
	return &Literal{Value: pickOne(g,
		value.OfInt(rapid.Int32().Draw(g.T, "int")), value.OfLong(rapid.Int64().Draw(g.T, "long")),
		value.OfFloat(rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32).Draw(g.T, "float")),
		value.OfDouble(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(g.T, "double")),
		value.OfBool(g.generateBool()), value.OfString(g.generateString()))}
}

func (g treeGenerator) generateRef() *AttributeRef {
	ref := &AttributeRef{Qualifier: generateOptional(g, g.generateName), Name: g.generateName(), Indexed: pickOne(g, false, false, true)}
	if ref.Indexed {
		ref.Index = EventIndex{FromEnd: g.generateBool(), Offset: pickOne[int64](g, 0, 1, math.MaxInt64)}
	}
	return ref
}

func (g treeGenerator) generateCall(depth int) *Call {
	return &Call{Namespace: generateOptional(g, g.generateName).Text, Name: g.generateName().Text, Args: generateList(g, 0, func() Expr { return g.generateExpr(depth - 1) })}
}

func (g treeGenerator) generateExpr(depth int) Expr {
	switch rapid.IntRange(0, min(7, 1+6*max(depth, 0))).Draw(g.T, "form") {
	case 0:
		return g.generateRef()
	case 1:
		return g.generateLiteral()
	case 2:
		return g.generateCall(depth)
	case 3:
		return &Not{Operand: g.generateExpr(depth - 1)}
	case 4:
		return &IsNull{Operand: g.generateExpr(depth - 1)}
	case 5:
		return &In{Condition: g.generateExpr(depth - 1), Table: g.generateName()}
	}
	op := pickOne(g, Or, And, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Add, Subtract, Multiply, Divide, Remainder)
	return &Binary{Op: op, Left: g.generateExpr(depth - 1), Right: g.generateExpr(depth - 1)}
}

func (g treeGenerator) generateShallowExpr() Expr { return g.generateExpr(1) }

func (g treeGenerator) generateEventKinds() window.Kind {
	return pickOne(g, window.Current, window.Expired, window.All)
}

func (g treeGenerator) generateWindow() *Call {
	t := pickOne(g, window.ListTypes()...)
	return &Call{Namespace: t.GetNamespace(), Name: strings.TrimPrefix(t.ClassicName, t.GetNamespace()+":"), Args: generateList(g, 0, g.generateShallowExpr)}
}

func (g treeGenerator) generateInput() *Input {
	filter := func() Stage { return Stage{Filter: g.generateShallowExpr()} }
	in := &Input{Stream: StreamName{Name: g.generateName(), Inner: g.generateBool()}, Before: generateList(g, 0, filter), Alias: generateOptional(g, g.generateName)}
	if g.generateBool() {
		in.Window, in.After = g.generateWindow(), generateList(g, 0, filter)
	}
	return in
}

func (g treeGenerator) generatePattern(depth int) *Pattern {
	pattern := &Pattern{Within: generateOptional(g, g.generateDuration)}
	pattern.Terms = generateList(g, 1, func() *PatternTerm { return g.generatePatternTerm(depth) })
	pattern.Terms[0].Link = ""
	return pattern
}

func (g treeGenerator) generateDuration() *Literal {
	return &Literal{Value: value.OfLong(rapid.Int64Min(0).Draw(g.T, "ms")), Duration: true}
}

func (g treeGenerator) generatePatternTerm(depth int) *PatternTerm {
	term := &PatternTerm{Link: pickOne(g, FollowedBy, SequenceLink, AndLink, OrLink), Every: g.generateBool()}
	term.Count = pickOne(g, nil,
		&Count{Min: pickOne(g, OmittedBound, 0, 2), Max: pickOne(g, OmittedBound, 0, 2)},
		&Count{Max: OmittedBound, Symbol: "*"}, &Count{Min: 1, Max: OmittedBound, Symbol: "+"}, &Count{Max: 1, Symbol: "?"})
	if depth > 0 && g.generateBool() {
		term.Group = g.generatePattern(depth - 1)
		return term
	}
	term.Input = g.generateInput()
	term.Input.Window, term.Input.After = nil, nil
	if term.IsAbsence = g.generateBool(); term.IsAbsence {
		term.For = generateOptional(g, g.generateDuration)
	}
	return term
}

func (g treeGenerator) generateQuery() *Query {
	q := &Query{
		From: g.generateInput(),
		SelectItems: generateList(g, 0, func() SelectItem {
			return SelectItem{Expr: g.generateShallowExpr(), Alias: generateOptional(g, g.generateName)}
		}),
		GroupBy: generateList(g, 0, g.generateRef),
		Having:  generateOptional(g, g.generateShallowExpr),
		OrderBy: generateList(g, 0, func() SortKey { return SortKey{Ref: g.generateRef(), Descending: g.generateBool()} }),
		Limit:   pickOne(g, nil, &Literal{Value: value.OfInt(3)}),
		Offset:  pickOne(g, nil, &Literal{Value: value.OfLong(1)}),
		Rate:    pickOne(g, nil, &Rate{Mode: RateSnapshot, Every: 1500}, &Rate{Mode: pickOne(g, RateAll, RateFirst, RateLast), Every: 5, ByEvents: g.generateBool()}),
		Action:  Action{Kind: pickOne(g, Insert, Delete, Update, Upsert), Target: StreamName{Name: g.generateName()}, EventKinds: g.generateEventKinds()},
	}
	if pickOne(g, false, false, true) {
		q.From, q.Pattern = nil, g.generatePattern(2)
		q.Pattern.Terms[0].Every = q.Pattern.Terms[0].Every || len(q.Pattern.Terms) == 1 // one bare stream is not a pattern
	} else if g.generateBool() {
		q.Join = &Join{Right: g.generateInput(), LeftOuter: g.generateBool(), RightOuter: g.generateBool(), On: generateOptional(g, g.generateShallowExpr)}
		q.From.Unidirectional, q.Join.Right.Unidirectional = g.generateBool(), g.generateBool()
	}
	if q.Action.Kind != Insert {
		q.Action.On = generateOptional(g, g.generateShallowExpr)
		q.Action.Set = generateList(g, 0, func() Assignment {
			return Assignment{Target: &AttributeRef{Qualifier: g.generateName(), Name: g.generateName()}, Value: g.generateShallowExpr()}
		})
	}
	return q
}

func (g treeGenerator) generatePartitionKey() PartitionKey {
	if g.generateBool() {
		return PartitionKey{Stream: g.generateName(), Value: g.generateShallowExpr()}
	}
	return PartitionKey{Stream: g.generateName(), Ranges: generateList(g, 1, func() Range { return Range{Condition: g.generateShallowExpr(), Label: g.generateString()} })}
}

func (g treeGenerator) generateDefinition() Statement {
	columns := generateList(g, 1, func() Column {
		return Column{Name: g.generateName(), Type: pickOne(g, value.Int, value.String, value.Object)}
	})
	annotation := Annotation{Name: g.generateName().Text, Settings: generateList(g, 0, func() Setting { return Setting{Key: pickOne(g, "", "a.b", "a b", "true"), Value: g.generateLiteral()} })}
	return pickOne[Statement](g,
		&Relation{Annotations: []Annotation{annotation}, Kind: pickOne(g, Stream, Table), Name: g.generateName(), Columns: columns},
		&NamedWindow{Name: g.generateName(), Columns: columns, Window: g.generateWindow(), Output: g.generateEventKinds()},
		&Trigger{Name: g.generateName(), Settings: []Setting{{Key: "expression", Value: &Literal{Value: value.OfString(g.generateString())}}}})
}

func (g treeGenerator) generateApp() *App {
	return &App{Statements: append(generateList(g, 1, g.generateDefinition), generateList(g, 1, func() Statement {
		if g.generateBool() {
			return &Partition{Keys: generateList(g, 1, g.generatePartitionKey), Queries: generateList(g, 0, g.generateQuery)}
		}
		return g.generateQuery()
	})...)}
}
