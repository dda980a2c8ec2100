package protocol

import "encoding/json/jsontext"

// These types are the JSON schema of a request's "plan", which the manual documents for engine authors.
// With omitzero, a nil slice is omitted and an empty slice is written as [].

type planDescription struct {
	Streams    []streamDescription    `json:"streams"`
	Queries    []queryDescription     `json:"queries"`
	Partitions []partitionDescription `json:"partitions"`
}

type streamDescription struct {
	Name         string                  `json:"name"`
	Kind         string                  `json:"kind"`
	Attributes   []attributeDescription  `json:"attributes"`
	Key          []string                `json:"key,omitzero"`
	GeneratedKey bool                    `json:"generatedKey,omitzero"`
	Window       *windowDescription      `json:"window,omitzero"`
	Aggregation  *aggregationDescription `json:"aggregation,omitzero"`
	Events       string                  `json:"events,omitzero"`
	Interval     jsontext.Value          `json:"interval,omitzero"`
	Expression   jsontext.Value          `json:"expression,omitzero"`
	Partition    *int                    `json:"partition,omitzero"`
}

type attributeDescription struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type windowDescription struct {
	Name      string          `json:"name"`
	Classic   string          `json:"classic"`
	Arguments windowArguments `json:"arguments"`
}

type windowArguments struct {
	Keys           []sortKeyDescription `json:"keys,omitzero"`
	Condition      *exprDescription     `json:"condition,omitzero"`
	KeyExpressions []*exprDescription   `json:"keyExpressions,omitzero"`
	// Scalars maps each other parameter name to a constant or an attribute name.
	Scalars map[string]jsontext.Value `json:",embed"`
}

type sortKeyDescription struct {
	Name       string `json:"name"`
	Descending bool   `json:"descending"`
}

type partitionDescription struct {
	Keys  []partitionKeyDescription `json:"keys"`
	Purge *purgeDescription         `json:"purge,omitzero"`
}

type purgeDescription struct {
	Interval   int64 `json:"interval"`
	IdlePeriod int64 `json:"idlePeriod"`
}

type partitionKeyDescription struct {
	Stream string             `json:"stream"`
	Value  *exprDescription   `json:"value,omitzero"`
	Ranges []rangeDescription `json:"ranges,omitzero"`
}

type rangeDescription struct {
	Label     string           `json:"label"`
	Condition *exprDescription `json:"condition"`
}

type queryDescription struct {
	From      []inputDescription     `json:"from"`
	Pattern   *patternDescription    `json:"pattern,omitzero"`
	On        *exprDescription       `json:"on,omitzero"`
	Within    []*exprDescription     `json:"within,omitzero"`
	Per       *exprDescription       `json:"per,omitzero"`
	GroupBy   []groupKeyDescription  `json:"groupBy"`
	Select    []namedExprDescription `json:"select"`
	Having    *exprDescription       `json:"having,omitzero"`
	OrderBy   []sortKeyDescription   `json:"orderBy,omitempty"`
	Offset    int64                  `json:"offset,omitzero"`
	Limit     *int64                 `json:"limit,omitzero"`
	Output    *rateDescription       `json:"output,omitzero"`
	Action    string                 `json:"action"`
	Events    string                 `json:"events"`
	Target    string                 `json:"target"`
	Match     *exprDescription       `json:"match,omitzero"`
	Set       []namedExprDescription `json:"set,omitzero"`
	Partition *int                   `json:"partition,omitzero"`
}

type inputDescription struct {
	Stream   string               `json:"stream"`
	Before   []*exprDescription   `json:"before,omitempty"`
	Function *functionDescription `json:"function,omitzero"`
	Window   *windowDescription   `json:"window,omitzero"`
	After    []*exprDescription   `json:"after,omitempty"`
	// Triggers and Outer are set only in a join.
	Triggers *bool `json:"triggers,omitzero"`
	Outer    *bool `json:"outer,omitzero"`
}

type groupKeyDescription struct {
	Name  string `json:"name"`
	Index int    `json:"index"`
}

type rateDescription struct {
	Mode     string `json:"mode"`
	Every    int64  `json:"every"`
	ByEvents bool   `json:"byEvents"`
}

// exprDescription lists its steps in postfix order. As a tree, a long
// chain of operators would exceed the nesting limit of JSON parsers.
type exprDescription struct {
	Type  string            `json:"type"`
	Text  string            `json:"text,omitzero"`
	Steps []stepDescription `json:"steps"`
}

type namedExprDescription struct {
	Name string           `json:"name"`
	Expr *exprDescription `json:",embed"`
}

// stepDescription pops Args values from a stack and pushes one value of Type.
type stepDescription struct {
	Type      string         `json:"type"`
	Constant  jsontext.Value `json:"constant,omitzero"`
	Row       string         `json:"row,omitzero"`
	Index     *int           `json:"index,omitzero"`
	Operator  string         `json:"operator,omitzero"`
	Function  string         `json:"function,omitzero"`
	Aggregate string         `json:"aggregate,omitzero"`
	Args      int            `json:"args,omitzero"`
	Table     string         `json:"table,omitzero"`
}
