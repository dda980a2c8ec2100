package replay

import (
	"errors"
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// Load resolves the queries upstream of streams or, if streams is empty, of those that a scenario checks by default.
func Load(text source.Excerpt, vars map[string]string, streams []string) (*plan.App, error) {
	app, err := plan.Load(text, vars, streams...)
	if missing, ok := errors.AsType[*query.MissingVarError](err); ok {
		return nil, missing.Err.WithFix("set it with --var %s=VALUE", missing.Name)
	}
	if unsupported, ok := errors.AsType[*plan.UnsupportedError](err); ok {
		return nil, source.Errorf(unsupported.Pos, "%s, and this one feeds %s; choose other streams with --stream", unsupported.Message, unsupported.AffectedStream).
			WithFix("%s", unsupported.Fix)
	}
	if err == nil && len(app.Requested) == 0 {
		return nil, source.Errorf(text.Locate(0), "the app has no sink, and no stream or table that is written and not read").
			WithFix("choose the streams to write with --stream")
	}
	return app, err
}

// FindTarget returns the stream or table that receives a log's rows.
func FindTarget(app *plan.App, name string) (*plan.Stream, error) {
	stream := app.FindStream(name)
	if stream != nil && stream.Kind == plan.Trigger {
		return nil, fmt.Errorf("%s is a trigger, which receives events only from the clock", name)
	}
	if stream != nil {
		return stream, nil
	}
	var inputs []string
	for _, in := range app.ListInputStreams() {
		inputs = append(inputs, in.Name)
	}
	err := source.Errorf(source.Pos{}, "the app declares no stream or table %s", name).WithSuggestion(name, inputs)
	if len(inputs) == 0 {
		return nil, err
	}
	return nil, err.WithFix("its inputs are %.300s", strings.Join(inputs, ", "))
}
